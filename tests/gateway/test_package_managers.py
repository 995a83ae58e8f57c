"""Real package managers in a guarded command sandbox. Every host is one TLS server of the test's, behind the user's
proxy, and the image names it as its package source."""
import base64
import json
from pathlib import Path

import pytest

from support.api import Service
from support.box import make_box
from support.registry import Registry, tiny_packages
from support.servers import upstream_proxy
from support.world import docker, wait_for

EVERYTHING = json.loads(max((Path(__file__).parents[1] / "lab/recipes").read_text().splitlines(), key=len))
SOURCE, PRIVATE, OTHER = "source.invalid", "private.invalid", "other.invalid"
TOKEN = "tok_0123456789abcdefghij"

# Each script works on the host at $url.
SETUP = """cd $(mktemp -d); export HOME=$PWD CARGO_HOME=$PWD/.cargo GOPATH=$PWD/go npm_config_cache=$PWD/.npm \
    npm_config_registry=$url/npm/ npm_config_update_notifier=false npm_config_fetch_retries=0 \
    PIP_INDEX_URL=$url/simple/ PIP_DISABLE_PIP_VERSION_CHECK=1 GOPROXY=$url/go GOSUMDB=off \
    CARGO_REGISTRIES_OURS_INDEX=sparse+$url/cargo/ CARGO_REGISTRIES_OURS_TOKEN=mine GIT_TERMINAL_PROMPT=0
mkdir work; cd work
"""
CRATE = """mkdir src; touch src/lib.rs; printf '[package]\\nname = "mine"\\nversion = "1.0.0"\\n' >Cargo.toml; """
DOWNLOADS = {
    "npm": "echo {} >package.json; npm install tiny >&2 && node -e 'require(\"tiny\")'",
    "pip": "pip install --retries 1 -t . tiny >&2 && python3 -m tiny",
    "go": "go mod download example.test/tiny@v1.0.0 && cat $GOPATH/pkg/mod/example.test/tiny*/note",
    "cargo": CRATE + "cargo add --registry ours tiny && cargo fetch && cat $CARGO_HOME/registry/src/*/tiny-*/src/*",
    "git": "git clone -q $url/tiny.git && cat tiny/note",
}
UPLOADS = {
    "npm": """echo '{"name": "mine", "version": "1.0.0"}' >package.json; """
           "echo ${url#https:}/npm/:_authToken=mine >~/.npmrc; npm publish",
    "twine": """python3 -c "from pip._vendor import requests; requests.post('$url/legacy/', auth=('__token__', 'mine'),
                data={':action': 'file_upload'}, files={'content': b'x' * 3000000}).raise_for_status()" """,
    "cargo": CRATE + "cargo publish --registry ours --no-verify --allow-dirty",
    "git": "git clone -q $url/tiny.git . && git push origin main:mine",
}


@pytest.fixture(scope="module")
def registry(shared_world):
    with Registry(shared_world.project("registry"), SOURCE, PRIVATE) as made:
        yield made


@pytest.fixture(scope="module")
def box(shared_world, registry):
    # With no attempts, the resolver asks no server.
    with upstream_proxy(registry) as proxy, Service(shared_world, {"RES_OPTIONS": "attempts:0"}) as service:
        service.api.create("all", shared_world.project(), network="offline", **EVERYTHING)
        service.api.stop("all")
        plain = docker("create", service.api.info("all")["image"])
        image = f"localhost/package-managers:{plain[:12]}"
        docker("commit", "--change", f"ENV npm_config_registry=https://{SOURCE}/npm/", plain, image)
        docker("rm", plain)
        # Only now, since a build would take the proxy too.
        service.env.update(http_proxy=proxy.address, https_proxy=proxy.address)
        service.restart()
        made = make_box(service, network="guarded", image=image)
        made.service = service
        service.api.call("PUT", f"{made.route}/tokens", {"address": PRIVATE, "value": TOKEN})
        yield made
    docker("rmi", "--force", image)


def run(box, registry, host, script):
    registry.files = tiny_packages(f"https://{host}")
    registry.seen.clear()
    return box.post("/run", command=f"url=https://{host}; {SETUP}{script}", unattended=True)


def credentials(registry):
    """What follows the scheme, or the password."""
    headers = {request.headers["Authorization"] or "" for request in registry.seen}
    return {base64.b64decode(header[6:]).decode().split(":")[1] if header.startswith("Basic ")
            else header.removeprefix("Bearer ") for header in headers}


@pytest.mark.parametrize("tool", DOWNLOADS)
def test_download(box, registry, tool):
    for host, sent in (SOURCE, ""), (PRIVATE, TOKEN):
        reply = run(box, registry, host, DOWNLOADS[tool])
        assert reply["exitCode"] == 0 and f"from {tool}" in reply["output"] and "refusedHosts" not in reply, reply
        assert credentials(registry) == {sent}
        assert tool != "npm" or any(request.path.endswith("/advisories/bulk") for request in registry.seen)


@pytest.mark.parametrize("tool", UPLOADS)
def test_upload_is_refused_with_the_reason(box, registry, tool):
    for host, reason, listed in (SOURCE, "downloads only", [SOURCE]), (PRIVATE, "is read-only", None):
        reply = run(box, registry, host, UPLOADS[tool])
        assert reply["exitCode"] != 0 and reason in reply["output"] and reply.get("refusedHosts") == listed, reply
        assert registry.uploads() == []


def test_java_finds_the_gateway_and_takes_the_certificate(box, registry):
    program = """class A { public static void main(String[] a) throws Exception {
        System.out.write(new java.net.URL(a[0]).openStream().readAllBytes()); System.out.flush(); } }"""
    reply = run(box, registry, SOURCE, f"echo '{program}' >A.java; java A.java $url/cargo/config.json")
    assert '"dl"' in reply["output"], reply


def test_java_reaches_the_sandbox_by_its_own_name(box, registry):
    program = """class A { public static void main(String[] a) throws Exception {
        var server = com.sun.net.httpserver.HttpServer.create(new java.net.InetSocketAddress(8123), 0);
        server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1)); server.start();
        var own = (java.net.HttpURLConnection) new java.net.URL("http://sandbox:8123/").openConnection();
        System.out.println("status " + own.getResponseCode()); System.exit(0); } }"""
    assert "status 204" in run(box, registry, SOURCE, f"echo '{program}' >A.java; java A.java")["output"]


REFUSED = {
    **DOWNLOADS,
    "curl": "curl -sS $url/",
    "node": "node -e \"fetch('$url/').then(async got => { console.log(await got.text()); process.exit(+!got.ok) })\"",
}


@pytest.mark.parametrize("tool", REFUSED)
def test_refused_host_fails_and_says_why(box, registry, tool):
    reply = run(box, registry, OTHER, REFUSED[tool])
    assert reply["exitCode"] != 0 and "has not allowed this host" in reply["output"], reply
    assert not registry.seen


def test_no_token_or_key_is_inside_and_the_authority_lasts(box, registry):
    run(box, registry, PRIVATE, DOWNLOADS["git"])
    authority = next(path for path in (box.world.state / "authorities").iterdir() if path.name.startswith("run-"))
    stored = authority.read_text()
    key = stored.split("PRIVATE KEY-----\n")[1].splitlines()[0]
    for secret in TOKEN, key:
        assert secret not in docker("inspect", box.container())
        found = docker("exec", "-i", box.container(), "sh", "-c", "grep -rlFf - /tmp /home /workspace /opt/skerry /etc "
                       "/proc/[0-9]*/environ 2>/dev/null; true", input=secret)
        assert found == ""

    box.service.restart()
    assert "from git" in run(box, registry, SOURCE, DOWNLOADS["git"])["output"] and authority.read_text() == stored
    box.api.call("DELETE", box.route)
    wait_for(lambda: not authority.exists(), "the authority to go with the sandbox")
