"""One sandbox with both services, through its whole life. The tests run in order."""
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service
from support.world import docker, inspect, wait_for

NAME = "life"


@pytest.fixture(scope="module")
def project(shared_world):
    return shared_world.project("my app: née, v2", {"kept.txt": "mine\n"})


@pytest.fixture(scope="module")
def service(shared_world, project, model):
    with Service(shared_world) as running:
        running.api.create(NAME, project, providers=[model.provider], services=["postgres", "redis"], network="open",
                           memory="2g", cpus=1.5, processes=512,
                           gitConfig={"userName": "Zoë $HOME", "userEmail": "z@x"})
        yield running


@pytest.fixture
def api(service):
    return service.api


def check_data(api):
    assert api.exec(NAME, "psql -Atc 'select word from notes'; redis-cli -h redis get word") == "row\nkey"
    assert len(api.sessions(NAME)) == 1


def wait_for_status(api, status):
    wait_for(lambda: api.info(NAME)["status"] == status, status)


def test_the_agent_writes_as_the_user(api, project):
    api.chat(NAME, "write hello.txt hi")
    assert (project / "hello.txt").read_text() == "hi\n"
    assert (project / "hello.txt").stat().st_uid == os.getuid()
    assert sorted(os.listdir(project)) == ["hello.txt", "kept.txt"]
    assert api.exec(NAME, "whoami >/dev/null && touch ~/writable && git config user.name") == "Zoë $HOME"


def test_the_container_is_hardened(api, project):
    info = api.info(NAME)
    container = inspect(info["id"])
    host = container["HostConfig"]
    assert api.exec(NAME, "grep -E 'CapBnd|NoNewPrivs' /proc/self/status").split()[1::2] == ["0" * 16, "1"]
    assert (host["Init"], host["Memory"], host["NanoCpus"], host["PidsLimit"]) == (True, 2 << 30, 1.5e9, 512)
    assert not host["PortBindings"]
    assert [m["Destination"] for m in container["Mounts"] if m["Type"] == "bind"] == []
    labels = container["Config"]["Labels"]
    assert (labels["sandobox.manager"], labels["sandobox.id"], labels["sandobox.project.mount"]) == (
        "true", info["sandboxId"], str(project))
    assert len(docker("ps", "-q", "--filter", f"label=sandobox.group={info['sandboxId']}").split()) == 3


def test_data_survives_stop_and_start(api, shared_world):
    assert api.exec(NAME, "echo $PGHOST $PGPORT $PGUSER $PGPASSWORD $PGDATABASE $REDIS_HOST $REDIS_PORT") == (
        "postgres 5432 sandbox sandbox sandbox redis 6379")
    assert api.exec(NAME, "psql -Atc 'select 1' "
                    "postgres://$POSTGRES_USER:$POSTGRES_PASSWORD@$POSTGRES_HOST:$POSTGRES_PORT/$POSTGRES_DB") == "1"
    assert api.exec(NAME, "echo $POSTGRES_HOST $POSTGRES_USER $POSTGRES_DB") == "postgres sandbox sandbox"
    api.exec(NAME, "psql -c \"create table notes as select 'row' as word\" && redis-cli -h redis set word key")
    api.stop(NAME)
    assert [inspect(container)["State"]["ExitCode"] for container in shared_world.made("container")] == [0, 0, 0]
    assert api.info(NAME)["status"] == "exited"
    api.start(NAME)
    check_data(api)


def test_compose_accepts_the_file(api, shared_world):
    path = shared_world.root / "compose.yaml"
    path.write_text(api.info(NAME)["compose"])
    compose = os.environ.get("LAB_DIR", "/var/tmp/skerry-lab") + "/compose/bin/docker-compose"
    config = subprocess.check_output([compose, "--project-name", "check", "-f", path, "config", "--format", "json"])
    services = json.loads(config)["services"]
    assert sorted(services) == ["postgres", "redis", "sandbox"]
    assert services["sandbox"]["environment"]["GIT_CONFIG_VALUE_2"] == "Zoë $$HOME"
    assert services["redis"]["network_mode"] == "service:sandbox"


def test_a_failed_edit_changes_nothing(api):
    before = api.info(NAME)
    status, reply = api.request("PATCH", f"/sandboxes/{NAME}", {"image": "no-such-image:1"})
    assert status == 500 and "Could not download the image no-such-image:1" in reply["error"]
    after = api.info(NAME)
    assert (after["id"], after["status"], after["spec"]) == (before["id"], "running", before["spec"])


def test_allowing_a_host_replaces_nothing(api):
    before = api.info(NAME)["id"]
    api.edit(NAME, allowedHosts=["example.org"])
    assert (api.info(NAME)["id"], api.info(NAME)["spec"]["allowedHosts"]) == (before, ["example.org"])


def test_data_survives_an_edit(api, shared_world):
    before = api.info(NAME)
    api.edit(NAME, network="guarded", memory="1536 MB")
    after = api.info(NAME)
    assert after["sandboxId"] == before["sandboxId"] and after["id"] != before["id"]
    assert inspect(after["id"])["HostConfig"]["NetworkMode"] == "none"
    assert (len(shared_world.made("container")), shared_world.made("network")) == (3, [])
    check_data(api)


def test_a_dead_sidecar_is_named(api):
    docker("kill", api.info(NAME)["sidecars"]["postgres"])
    wait_for(lambda: "Postgres was killed" in (api.info(NAME).get("problem") or ""), "the problem")
    assert api.info(NAME)["remedy"] == "restart"
    api.restart(NAME)
    assert not api.info(NAME).get("problem")
    check_data(api)


def test_sidecars_follow_a_restart_from_outside(api):
    docker("restart", api.info(NAME)["id"])
    wait_for(lambda: api.request("POST", f"/sandboxes/{NAME}/exec", {"command": "psql -c '' && redis-cli ping"})[1]
             == {"exitCode": 0, "output": "PONG\n"}, "both services")


def test_pause_shows_and_start_resumes(api):
    api.pause(NAME)
    wait_for_status(api, "paused")
    api.start(NAME)
    check_data(api)


def test_a_removed_container_is_made_again(api):
    info = api.info(NAME)
    docker("rm", "-f", *info["sidecars"].values())
    docker("rm", "-f", info["id"])
    wait_for_status(api, "missing")
    assert api.info(NAME)["remedy"] == "recreate"
    api.start(NAME)
    check_data(api)


def test_a_lost_database_is_filled_again(service, api, shared_world):
    before = api.info(NAME)
    service.stop()
    (shared_world.state / "skerry.db").unlink()
    service.start()
    wait_for(lambda: api.request("GET", f"/sandboxes/{NAME}")[0] == 200, "the sandbox")
    after = api.info(NAME)
    for field in "sandboxId", "id", "spec", "createdAt", "compose":
        assert after[field] == before[field]
    check_data(api)
    assert api.chat(NAME, "say again")["text"] == "again"


def test_racing_commands_end_in_the_last_ones_state(api, shared_world):
    with api.connect() as connection:
        for verb in "stop", "stop", "start", "start", "stop":
            connection.send("POST", f"/sandboxes/{NAME}/{verb}")
        assert [connection.receive()["status"] for _ in range(5)] == [200] * 5
    assert [inspect(container)["State"]["Running"] for container in shared_world.made("container")] == [False] * 3


def test_delete_leaves_only_the_project(api, shared_world, project):
    sandbox = api.info(NAME)["sandboxId"]
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(lambda _: api.request("DELETE", f"/sandboxes/{NAME}")[0], range(2)))
    assert sorted(statuses) == [200, 404]
    assert [shared_world.made(kind) for kind in ("container", "volume", "network")] == [[], [], []]
    assert sorted(os.listdir(project)) == ["hello.txt", "kept.txt"]
    assert subprocess.check_output(["secret-tool", "search", "owner", sandbox]) == b""
