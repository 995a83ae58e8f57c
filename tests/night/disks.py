"""Small file systems and an engine of a test's own. They are mounted only in the session's mount namespace."""
import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.world import docker, wait_for

MB = 1000 * 1000


class Disk:
    """An ext4 in a sparse file, so it takes only as much room as is written."""

    def __init__(self, folder, megabytes):
        self.folder = folder
        folder.mkdir()
        with open(f"{folder}.img", "wb") as image:
            image.truncate(megabytes * MB)
        subprocess.run(["mkfs.ext4", "-q", "-m0", "-O^has_journal", image.name], check=True, stdout=subprocess.DEVNULL)
        subprocess.run(["mount", "-o", "loop,noinit_itable", image.name, folder], check=True)

    def free(self):
        return shutil.disk_usage(self.folder).free

    def leave(self, megabytes):
        """Reserves all but this much."""
        with open(self.folder / "ballast", "ab") as ballast:
            size = ballast.tell() + self.free() - megabytes * MB
            ballast.truncate(min(size, ballast.tell()))
            os.posix_fallocate(ballast.fileno(), 0, size)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)


@contextlib.contextmanager
def own_engine(world, folder, image):
    """Gives the address of a Docker with its storage in @folder, and with @image from the lab's. It has a network
    namespace of its own, since it would otherwise take the lab's bridge away."""
    run = Path(tempfile.mkdtemp())
    run.chmod(0o755)
    address = f"unix://{run}/docker.sock"
    daemon = world.spawn("unshare", "--net", "dockerd", "--host", address, "--data-root", folder, "--exec-root", run,
                         "--pidfile", run / "pid", "--bridge=none", "--iptables=false", "--log-level=error",
                         "--containerd-namespace", run.name.replace("_", "0"))
    try:
        wait_for(lambda: docker("-H", address, "version", "--format={{.Server.Version}}", check=False), "the engine")
        docker("pull", image)
        with subprocess.Popen(["docker", "save", image], stdout=subprocess.PIPE) as saving:
            docker("-H", address, "load", stdin=saving.stdout)
        yield address
    finally:
        for container in docker("-H", address, "ps", "-aq", check=False).split():
            docker("-H", address, "rm", "-f", container, check=False)
        daemon.terminate()
        daemon.wait(60)
