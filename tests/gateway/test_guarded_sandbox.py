"""Real tools in a real guarded sandbox, with nothing configured. All they fetch is on a server of the test's."""
import io
import json
import socket
import subprocess
import tarfile
import zipfile

import pytest

from support.api import Service
from support.gateway import Gateway, start_container
from support.registry import tls_context
from support.servers import Server, upstream_proxy
from support.sshd import Sshd
from support.world import free_port


def publish(folder):
    """A git repository, an npm package and a Python wheel."""
    subprocess.run("git init -q source && cd source && echo cloned > file && git add . && "
                   "git -c user.name=A -c user.email=a@a.test commit -qm first && "
                   "git clone -q --bare . ../repository.git && git -C ../repository.git update-server-info",
                   shell=True, cwd=folder, check=True)

    manifest = json.dumps({"name": "tiny", "version": "1.0.0"}).encode()
    with tarfile.open(folder / "tiny.tgz", "w:gz") as archive:
        entry = tarfile.TarInfo("package/package.json")
        entry.size = len(manifest)
        archive.addfile(entry, io.BytesIO(manifest))

    with zipfile.ZipFile(folder / "tiny-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "print('imported')")
        wheel.writestr("tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n")
        wheel.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.0.dist-info/RECORD", "")
    (folder / "hello").write_text("fetched")


@pytest.fixture(scope="module")
def site(shared_world):
    folder = shared_world.project("site")
    publish(folder)
    with Server(lambda request: request.send_file(folder)) as made:
        yield made


@pytest.fixture(scope="module")
def proxy(site):
    with upstream_proxy(site) as made:
        yield made


@pytest.fixture(scope="module")
def api(shared_world, model, site, proxy):
    # With no attempts, the resolver asks no server.
    with Service(shared_world, {"RES_OPTIONS": "attempts:0"}) as service:
        service.api.create("guarded", shared_world.project(), providers=[model.provider], runtimes=["python"],
                           allowedHosts=[site.address, "*.site.invalid"])
        # Only now, since a build would take the proxy too.
        service.env.update(http_proxy=proxy.address, https_proxy=proxy.address)
        service.restart()
        service.api.sessions("guarded")
        yield service.api


@pytest.mark.parametrize("command, output", [
    ("curl -fsS $url/hello", "fetched"),
    ("git clone -q $url/repository.git && cat repository/file", "cloned"),
    ("npm install --silent --no-audit --no-update-notifier --prefix . $url/tiny.tgz && ls node_modules", "tiny"),
    ("pip install -qqq --disable-pip-version-check -t . $url/tiny-1.0-py3-none-any.whl && python3 -m tiny", "imported"),
    ("node --no-warnings -e \"fetch('$url/hello').then(reply => reply.text()).then(console.log)\"", "fetched"),
], ids=["curl", "git", "npm", "pip", "node"])
def test_tools_work_unconfigured(api, site, proxy, command, output):
    for host, through_proxy in (site.address, False), ("www.site.invalid", True):
        before = len(proxy.seen)
        assert api.exec("guarded", f"cd $(mktemp -d) && url=http://{host} && {command}") == output
        # The agent asks for a plugin of its own meanwhile.
        assert any(host in request.path for request in proxy.seen[before:]) == through_proxy


def test_git_works_over_ssh_to_an_allowed_host_only(shared_world, api):
    address = f"127.0.0.2:{free_port()}"
    with Sshd(shared_world, f"ListenAddress {address}") as remote:
        subprocess.run(["git", "clone", "-q", "--bare", shared_world.home / "site/source", remote.home / "tiny.git"],
                       check=True)
        subprocess.run(["chown", "-R", str(remote.uid), remote.home], check=True)
        api.exec("guarded", f"mkdir -p ~/.ssh && (umask 077; echo '{remote.key.read_text()}' >~/.ssh/id_ed25519)")

        def clone(host):
            return api.run("guarded", f"cd $(mktemp -d) && git clone -q ssh://{remote.user}@{host}{remote.home}/tiny "
                                      "&& cat tiny/file")

        status, output = clone(address)
        assert status != 0 and "network guard blocked" in output
        api.edit("guarded", allowedHosts=[*api.info("guarded")["spec"]["allowedHosts"], address])
        status, output = clone(address)
        assert status == 0 and output.split()[-1] == "cloned", output


def test_package_managers_name_their_sources(shared_world, api):
    questions = ["npm config get registry", "apt-get indextargets --no-release-info --format '$(REPO_URI)' | head -1",
                 "python3 -c 'from pip._internal.models.index import PyPI; print(PyPI.file_storage_domain)'"]
    hosts = {api.exec("guarded", question).split("://")[-1].split("/")[0] for question in questions}
    with Gateway(shared_world, start_container(shared_world)) as gateway:
        sources = gateway.do("sources", api.info("guarded")["image"])["sources"]
    assert len(hosts) > 1 and hosts <= {rule["pattern"] for rule in sources}


def test_agent_reads_why_it_was_refused(api):
    with Server() as other:
        assert "network guard blocked" in api.chat("guarded", f"bash curl -sS http://{other.address}/")["text"]
        assert not other.seen


def test_agent_learns_why_a_web_page_was_refused(api, model):
    with Server() as other:
        fetch = "tool webfetch " + json.dumps({"url": f"https://{other.address}/", "format": "text"})
        session = api.chat("guarded", fetch)["sessionId"]
        assert not other.seen
    # A turn this short may be over before the note is in it.
    api.chat("guarded", "say done", session)
    assert any(other.address in text and "private address" in text for text in map(json.dumps, model.requests()))


def test_token_is_added_for_an_agents_sandbox(shared_world, api):
    token = "tok_0123456789abcdefghij"
    with Server(lambda request: request.reply(request.headers["Authorization"].encode()),
                tls=tls_context(shared_world.root, "127.0.0.2")) as private:
        api.call("PUT", "/sandboxes/guarded/tokens", {"address": private.address, "value": token})
        assert api.exec("guarded", f"curl -sS https://{private.address}/") == "Bearer " + "*" * len(token)
        status, output = api.run("guarded", f"curl -sS -d data https://{private.address}/")
        assert status != 0 and "is read-only" in output
        assert [request.headers["Authorization"] for request in private.seen] == [f"Bearer {token}"]


def test_no_way_around_the_gateway(api, site):
    assert api.exec("guarded", "tail -n +2 /proc/net/route; grep -v ' lo$' /proc/net/ipv6_route; true") == ""
    assert api.run("guarded", f"curl -sS --noproxy '*' http://{site.address}/hello")[0] == 7

    with socket.socket(type=socket.SOCK_DGRAM) as name_server:
        name_server.bind(("127.0.0.2", 0))
        name_server.setblocking(False)
        script = (f"dns.setServers(['127.0.0.2:{name_server.getsockname()[1]}']); "
                  "dns.resolve('www.site.invalid', error => console.log(error.code))")
        assert api.exec("guarded", f'node -e "{script}"') == "ECONNREFUSED"
        with pytest.raises(BlockingIOError):
            name_server.recv(512)
