"""One Skerry with a disk, a keyring and a way to the engine that are its own to lose."""
import contextlib
import sqlite3
import subprocess

from faults import engine
from faults.idle_agent import idle_agent_image
from faults.keyring import Keyring
from support.api import Service
from support.model import Model
from support.world import World


class Disk:
    """A small tmpfs as Skerry's data folder, in the session's own mount namespace."""

    def __init__(self, folder):
        self.folder = folder
        self.ballast = folder / "ballast"
        folder.mkdir(parents=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs", folder], check=True)

    def fill(self, spare_pages):
        with open(self.ballast, "wb", buffering=0) as ballast:
            with contextlib.suppress(OSError):
                while True:
                    ballast.write(bytes(1 << 20))
            ballast.truncate(ballast.tell() - spare_pages * 4096)

    def empty(self):
        self.ballast.unlink()

    def close(self):
        subprocess.run(["umount", "--recursive", "--lazy", self.folder], check=True)


class Rig(contextlib.ExitStack):
    def __init__(self, restarts_engine):
        super().__init__()
        with contextlib.ExitStack() as parts:
            self.world = parts.enter_context(World())
            self.model = parts.enter_context(Model())
            self.disk = parts.enter_context(contextlib.closing(Disk(self.world.state)))
            self.keyring = Keyring(self.world)
            self.engine = engine.Restarted() if restarts_engine else engine.Forwarded(self.world)
            self.base_image = parts.enter_context(idle_agent_image(self.world))
            self.world.env.update(DOCKER_HOST=f"unix://{self.engine.address}",
                                  DBUS_SESSION_BUS_ADDRESS=self.keyring.address)
            self.service = parts.enter_context(Service(self.world))
            self.api = self.service.api
            self.push(parts.pop_all())

    def keep_layers(self, sandboxes):
        """Skerry deletes an image with its last sandbox, and building it again should cost nothing."""
        for sandbox in sandboxes:
            if sandbox["spec"]["image"] == self.base_image:
                tag = "-".join(["idle", *sandbox["spec"]["services"]])
                engine.call("POST", f"/images/{sandbox['image']}/tag?repo=lab-cache&tag={tag}")

    def parts(self, collection):
        return engine.listing(collection, label=f"io.github.skerry.state={self.world.state}")

    def containers(self, sandbox_id=None):
        return [container for container in self.parts("containers/json")
                if sandbox_id in (None, container["Labels"].get("sandobox.group"))]

    def ask_postgres(self, sandbox_id, sql):
        return "".join(engine.run_inside(container["Id"], "psql", "-h", "127.0.0.1", "-U", "sandbox", "-P", "pager=off",
                                         "-Atc", sql) for container in self.containers(sandbox_id)
                       if container["Labels"].get("io.github.skerry.service") == "postgres")

    def query(self, sql):
        address = f"file:{self.world.state}/skerry.db?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True, timeout=60)) as database:
            return database.execute(sql).fetchall()
