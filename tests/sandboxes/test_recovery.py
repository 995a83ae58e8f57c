"""What happens behind Skerry's back: other programs' containers, crashes, another engine, a restarted one."""
import json
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service
from support.lab import LAB, lab
from support.world import docker, inspect, wait_for


def status_of(api, name):
    return api.request("GET", f"/sandboxes/{name}")[1].get("status")


def leftovers(world):
    return [part for kind in ("container", "volume", "network") for part in world.made(kind)]


@pytest.mark.disruptive
def test_only_labelled_containers_are_taken_in(world):
    sandbox, project = str(uuid.uuid4()), world.project()
    run = ["run", "-d", "--init", "--network", "none"]
    sleep = ["node:24-trixie-slim", "sleep", "600"]
    bystander = docker(*run, *sleep)
    with Service(world) as service:
        api = service.api
        old = docker(*run, "--name", "Old_Box", "-l", "sandobox.manager=true", "-l", f"sandobox.id={sandbox}",
                     "-l", f"sandobox.project.mount={project}", *sleep)
        sidecar = docker(*run, "-l", "sandobox.manager=true", "-l", f"sandobox.group={sandbox}", "-v", "/data",
                         *sleep)
        volume = inspect(sidecar)["Mounts"][0]["Name"]
        try:
            wait_for(lambda: status_of(api, sandbox) == "running", "the container to be taken in")
            assert [(s["name"], s["id"], s["projectMount"]) for s in api.list()] == [("old_box", old, str(project))]
            api.stop(sandbox)
            assert not inspect(sidecar)["State"]["Running"]
            api.edit(sandbox, network="offline")
            assert (status_of(api, sandbox), docker("ps", "-aq", "--filter", f"id={old}")) == ("created", "")
            docker("volume", "rm", volume)  # Fails if the edit took the other program's data.
            api.delete(sandbox)
            assert inspect(bystander)["State"]["Running"]
        finally:
            docker("rm", "-f", bystander, old, sidecar, check=False)


def test_a_creation_cut_short_by_a_crash_is_cleared_away(world):
    service = Service(world)

    def volumes_while_frozen():
        """A busy engine can take longer over the list than Skerry needs for the whole creation."""
        service.process.send_signal(signal.SIGSTOP)
        if not (volumes := world.made("volume")):
            service.process.send_signal(signal.SIGCONT)
        return volumes

    with service.api.connect() as connection:
        connection.send("POST", "/sandboxes", {"name": "half", "projectMount": world.project(), "network": "open",
                                               "services": ["postgres", "redis"]})
        volume = wait_for(volumes_while_frozen, "the first part")[0]
        service.kill()
    labels = json.loads(docker("volume", "inspect", "--format", "{{json .Labels}}", volume))
    service.start()
    wait_for(lambda: not leftovers(world), "the parts to go")

    # A busy engine finishes the last request of the Skerry that crashed only now.
    options = [f"--label={name}={value}" for name, value in labels.items()]
    docker("network", "create", *options, f"late-{uuid.uuid4()}")
    docker("volume", "create", *options, volume)
    wait_for(lambda: not leftovers(world), "the late parts to go")
    assert status_of(service.api, "half") is None


def test_running_out_of_memory_is_named_until_a_turn_goes_well(world, model):
    with Service(world) as service:
        api = service.api
        api.create("tight", world.project(), network="offline", agent="opencode-2", memory="384m",
                   providers=[model.provider])
        api.run("tight", "echo 1000 >/proc/self/oom_score_adj; exec dd if=/dev/zero of=/dev/null bs=1G count=1")
        wait_for(lambda: "ran out of memory (384" in (api.info("tight").get("problem") or ""), "the problem")
        assert api.info("tight")["remedy"] == "edit"
        wait_for(lambda: api.chat("tight", "say fine") and not api.info("tight").get("problem"), "the problem to go")


def test_another_engine_neither_deletes_a_record_nor_shows_it_gone(world):
    with Service(world) as service:
        made = service.api.create("home", world.project(), network="offline")
    for address, problem in (LAB / "podman.sock", "another engine"), (world.root / "none.sock", ""):
        with Service(world, env={"DOCKER_HOST": f"unix://{address}"}) as service:
            wait_for(lambda: problem in (service.api.info("home").get("problem") or ""), "the problem")
            assert status_of(service.api, "home") == "unknown"
            assert service.api.request("POST", "/sandboxes/home/start")[0] == 502
    with Service(world) as service:
        wait_for(lambda: status_of(service.api, "home") == "running", "its own engine")
        assert service.api.info("home")["id"] == made["containerId"]


@pytest.mark.disruptive
def test_the_engine_restarts_mid_session(world, model):
    with Service(world) as service:
        api = service.api
        api.create("steady", world.project(), providers=[model.provider])
        session = api.chat("steady", "say before")["sessionId"]

        lab("halt")
        try:
            wait_for(lambda: status_of(api, "steady") == "unknown", "the engine to be missed")
        finally:
            lab("up")

        wait_for(lambda: status_of(api, "steady") == "exited", "the engine to be found again")
        api.start("steady")
        assert api.chat("steady", "say after", session)["text"] == "after"
        assert "before" in str(api.call("GET", f"/sandboxes/steady/sessions/{session}"))


@pytest.mark.disruptive
def test_forty_sandboxes_share_an_image(world):
    with Service(world) as service:
        api = service.api
        names = [f"box-{number}" for number in range(40)]

        def make(name):
            # Forty agents starting at once would only measure the machine.
            api.create(name, world.project(name), network="offline")
            api.stop(name)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(make, names))
            assert sorted((s["name"], s["status"]) for s in api.list()) == sorted((name, "exited") for name in names)
            [image] = {sandbox["image"] for sandbox in api.list()}

            service.stop()
            (world.state / "skerry.db").unlink()
            service.start()
            wait_for(lambda: len(api.list()) == 40, "all to come back")
            list(pool.map(api.delete, names[1:]))
        assert docker("images", "-q", image)
        api.delete(names[0])
        assert (api.list(), leftovers(world), docker("images", "-q", image)) == ([], [], "")
