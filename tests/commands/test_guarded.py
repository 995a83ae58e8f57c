"""A guarded command sandbox, for which every host is a server of the test's."""
import subprocess

import pytest

from support.api import Service
from support.servers import Server, upstream_proxy


@pytest.fixture(scope="module")
def site():
    with Server() as made:
        yield made


@pytest.fixture(scope="module")
def service(shared_world, site):
    with upstream_proxy(site) as proxy, Service(shared_world, {"http_proxy": f"http://127.0.0.2:{proxy.port}"}) as made:
        yield made


def test_a_guarded_sandbox_reaches_the_allowed_hosts_and_asks_for_others(new_box):
    box = new_box(network="guarded", allowedHosts=["allowed.test"])
    fetch = ("node -e \"http.get({host: '127.0.0.1', port: new URL(process.env.http_proxy).port, "
             "path: 'http://%s/'}, answer => { console.log(answer.statusCode); process.exit() })\"")
    assert box.sh("ls /sys/class/net; " + fetch % "allowed.test").split() == ["lo", "200"]

    container = box.container()
    waiting = box.spawn(fetch % "other.test", stderr=subprocess.PIPE)
    assert b"other.test" in waiting.stderr.readline()
    box.edit(allowedHosts=["other.test"])
    assert waiting.communicate(timeout=120)[0] == b"200\n"
    assert box.container() == container
