"""Agent sandboxes and command sandboxes have the same hardening, and recover from the same accidents."""
import os

import pytest

from container.conftest import CommandBox
from support.api import skerry
from support.world import docker, inspect, wait_for

SECRET = "TOKEN=hunter2\n"


@pytest.fixture(scope="module")
def box(new_box):
    made = new_box({".env": SECRET, "node_modules/host.js": "1"}, memory="1g", cpus=1.5)
    made.sh("echo kept >~/mark")
    yield made
    made.delete()


def test_no_privileges(box):
    assert box.sh("grep -E 'CapBnd|NoNewPrivs' /proc/self/status").split()[1::2] == ["0" * 16, "1"]
    container = inspect(box.container())
    host = container["HostConfig"]
    assert (host["Init"], host["Privileged"], host["PortBindings"] or {}) == (True, False, {})
    assert container["Config"]["Healthcheck"]["Test"] == ["NONE"]


def test_limits_or_a_word_that_the_engine_has_none(box):
    host = inspect(box.container())["HostConfig"]
    report = skerry(box.world, "doctor").stdout
    if "memory yes, CPUs yes, processes yes" in report:
        assert (host["Memory"], host["MemorySwap"], host["NanoCpus"], host["PidsLimit"]) == (
            1 << 30, 1 << 30, 1.5e9, 2048)
    else:
        assert "memory no, CPUs no, processes no" in report and "rootless" in report


def test_it_works_as_the_user(box):
    assert box.sh("whoami >/dev/null && touch made ~/writable && pwd && hostname && getent hosts sandbox").split() == [
        "/workspace", "sandbox", "127.0.0.1", "sandbox"]
    assert box.sh("id -u") == box.uid
    assert box.sh("getent passwd $(id -u) | cut -d : -f 6") == "/home/sandbox"
    assert (box.project / "made").stat().st_uid == os.getuid()


def test_it_has_this_computers_time_zone(box):
    assert box.sh("date -d @0 +%z; node -p 'new Date(0).getTimezoneOffset()'").split() == ["+0530", "-330"]


def test_tar_unpacks_what_somebody_else_owned(box):
    assert box.sh("cd $(mktemp -d) && touch a && tar -c --owner=4321 a | tar -x && stat -c %u a") == box.uid


def test_offline_has_only_a_loopback(box):
    assert [line.split(":")[0].strip() for line in box.sh("tail -n +3 /proc/net/dev").splitlines()] == ["lo"]
    assert box.resources("network") == []


def test_it_has_a_private_copy(box):
    assert [mount for mount in inspect(box.container())["Mounts"] if mount["Type"] == "bind"] == []
    assert box.sh("cat .env; ls node_modules").replace("TOKEN=", "").split() == ["host.js"]
    (box.project / "mine").write_text("from outside")
    box.sh("echo x >.env; touch node_modules/own.js; cp mine theirs")
    assert ((box.project / ".env").read_text(), os.listdir(box.project / "node_modules")) == (SECRET, ["host.js"])
    assert (box.project / "theirs").read_text() == "from outside"


def test_cp_fetches_what_stays_inside(box):
    done = box.cp("node_modules/own.js", box.world.home / f"{box.name}.js")
    assert (done.returncode, (box.world.home / f"{box.name}.js").is_file()) == (0, True), done.stderr


def test_a_stop_from_outside_keeps_the_container(box):
    before = box.container()
    docker("stop", "-t", "1", before)
    assert (box.use(), box.sh("cat ~/mark"), box.container()) == (200, "kept", before)


def test_a_killed_skerry_finds_the_container_again(box):
    before = box.container()
    box.service.kill()
    box.service.start()
    wait_for(lambda: box.use() == 200, "the engine")
    assert (box.sh("cat ~/mark"), box.container()) == ("kept", before)


def test_an_image_that_is_missing_changes_nothing(box):
    before = box.container()
    assert box.change(image="no-such-image:1") == 500
    assert box.container() == before and inspect(before)["State"]["Running"]
    assert box.change(image="node:24-trixie-slim") == 200
    assert (box.sh("cat ~/mark"), box.container()) == ("kept", before)


def test_a_container_that_cannot_be_made_leaves_the_old_one_and_its_home(box):
    """The engine refuses a file below another, which shows only once the old container has been stopped."""
    before = [box.resources(kind) for kind in ("container", "volume")]
    assert box.change(memory="2g", files=[{"path": "/etc/passwd/x", "content": "x", "sensitive": False}]) >= 400
    assert [box.resources(kind) for kind in ("container", "volume")] == before
    assert (box.change(memory="1g", files=[]), box.use()) == (200, 200)
    assert box.sh("cat ~/mark") == "kept"


def test_a_change_replaces_the_container_and_leaves_nothing_of_the_old(box):
    old = box.container()
    assert box.change(memory="1536m") == 200
    mounted = [mount["Name"] for mount in inspect(box.container())["Mounts"] if mount["Type"] == "volume"]
    assert box.container() != old and box.resources("volume") == sorted(mounted)
    assert box.sh("ls node_modules").split() == ["host.js", "own.js"]


def test_a_shared_folder_is_mounted_for_as_long_as_it_is_named(box):
    data = box.world.project(f"{box.name}-data", {"set": "rows"})
    box.sh("echo kept >~/mark")
    assert box.change(sharedFolders=[{"path": str(data), "writable": True}]) == 200
    assert box.sh(f"cp /shared/{data.name}/set /shared/{data.name}/new && touch ~/mark made && cat ~/mark") == "kept"
    assert (data / "new").stat().st_uid == os.getuid()
    assert box.change(sharedFolders=[]) == 200
    assert box.sh("test ! -e /shared && touch ~/mark made node_modules/own.js && id -u") == box.uid


def test_the_remains_of_a_replacement_that_crashed_are_removed(box):
    box.sh("echo again >~/mark")
    current = box.container()
    box.service.kill()
    labels = {**inspect(current)["Config"]["Labels"], "io.github.skerry.generation": "999999"}
    docker("create", "--network", "none", *(f"--label={name}={value}" for name, value in labels.items()),
           "node:24-trixie-slim")
    assert len(box.resources("container")) == 2
    box.service.start()
    wait_for(lambda: box.resources("container") == [current], "the half-made container to go")
    assert (box.use(), box.sh("cat ~/mark")) == (200, "again")


def test_a_removed_container_is_made_again(box):
    docker("rm", "-f", box.container())
    wait_for(lambda: box.use() == 200 and box.resources("container"), "a new container")
    assert "hunter2" not in box.sh("cat .env")


def test_an_open_network_outlasts_a_prune_and_goes_with_the_sandbox(new_box):
    box = new_box(network="open")
    container, [network] = box.container(), box.resources("network")
    docker("stop", "-t", "1", container)
    docker("network", "rm", network, check=False)  # Podman keeps one that a stopped container has.
    assert (box.use(), box.sh("grep -c eth0: /proc/net/dev"), box.container()) == (200, "1", container)
    box.delete()
    wait_for(lambda: [box.resources(kind) for kind in ("container", "volume", "network")] == [[], [], []], "all to go")
    assert box.project.is_dir()


def test_what_an_image_has_in_the_workspace_stays_out_of_the_copy(derive_image, service):
    """With a command sandbox alone, since building an agent's image needs the network."""
    image = derive_image("node:24-trixie-slim", "RUN mkdir /workspace && echo x >/workspace/from-the-image")
    box = CommandBox(service, {"mine": "1"}, image=image)
    assert (box.sh("touch made; ls").split(), sorted(os.listdir(box.project))) == (["made", "mine"], ["made", "mine"])
    box.delete()
