"""Real clients, in builds and sandboxes, against TLS servers whose certificates come from several authorities."""
import http.server
import json
import os
import ssl
import subprocess
import threading
from pathlib import Path

import pytest

from container.conftest import AgentBox, CommandBox
from support import authority
from support.api import Service
from support.records import edit_record
from support.world import BUILD, SKERRY, SOURCE, docker, wait_for

SYSTEM = "/etc/ssl/certs/ca-certificates.crt"
EVERYTHING = json.loads(max((SOURCE / "tests/lab/recipes").read_text().splitlines(), key=len))

# Each asks $URL for something. The server logs the request, which it gets only after the client has accepted it.
CLIENTS = {
    "curl": "curl -s $URL",
    "git": "git ls-remote $URL",
    "node": "node -e 'fetch(process.env.URL)'",
    "node-with-own-variable": "NODE_EXTRA_CA_CERTS=/dev/null node -e 'fetch(process.env.URL)'",
    "npm": "npm view --fetch-retries 0 --registry $URL a",
    "bun": "bun -e 'await fetch(process.env.URL)'",
    "python": "python3 -c 'import os, urllib.request as r; r.urlopen(os.environ[\"URL\"])'",
    "requests": "python3 -c 'import os; from pip._vendor import requests; requests.get(os.environ[\"URL\"])'",
    "pip": "pip download --retries 0 --index-url $URL a",
    "java": "echo 'class M { public static void main(String[] a) throws Exception { "
            "new java.net.URI(a[0]).toURL().openStream(); } }' >M.java; java M.java $URL",
    "go": "GOPROXY=$URL GOSUMDB=off go mod download example.test/a@v1.0.0",
    "cargo": "CARGO_NET_RETRY=0 cargo search --index sparse+$URL/ a",
    "apt": "/usr/lib/apt/apt-helper -o APT::Sandbox::User=$(id -un) -o Acquire::Retries=0 download-file $URL file",
    "ruby": "ruby -r open-uri -e 'URI.open(ENV[\"URL\"])'",
    "php": "php -r 'file_get_contents(getenv(\"URL\"));'",
    "php-curl": "php -r 'curl_exec(curl_init(getenv(\"URL\")));'",
}
SERVER = """const fs = require("fs");
const names = fs.readdirSync(".").filter(name => name.endsWith(".pem"));
let left = names.length;
for (const name of names) {
  const pem = fs.readFileSync(name);
  const server = require("https").createServer({cert: pem, key: pem}, (request, reply) => {
    fs.appendFileSync("/tmp/asked", request.url + "\\n");
    reply.writeHead(404).end();
  }).listen(0, "127.0.0.1", () => {
    fs.writeFileSync(`/tmp/${name}.port`, `${server.address().port}`);
    if (--left == 0)
      fs.writeFileSync("/tmp/ready", "");
  });
}
"""


def server_file(world, folder):
    return "".join(path.read_text() for path in authority.issue(world.root, "localhost", authority=folder))


def serve(box, **authorities):
    """Starts a server inside for each, so that the sandbox needs no network."""
    for name, folder in authorities.items():
        (box.project / f"{name}.txt").write_text(server_file(box.world, folder).replace("PRIVATE", "PRIV_ATE"))
    (box.project / "server.js").write_text(SERVER)
    box.sh("rm -rf /tmp/ready /tmp/server; mkdir /tmp/server; cd /tmp/server; "
           "for file in /workspace/*.txt; do sed s/PRIV_ATE/PRIVATE/ $file >$(basename $file .txt).pem; done")
    docker("exec", "-d", "-w", "/tmp/server", box.container(), "node", "/workspace/server.js")
    wait_for(lambda: box.run("test -e /tmp/ready")[0] == 0, "the servers")


def trusting(box, server, clients):
    """Those of the clients that accept that server."""
    script = "".join(f"(export URL=https://localhost:$(cat /tmp/{server}.pem.port)/{name}/x; {CLIENTS[name]})\n"
                     for name in clients)
    asked = box.sh(f": >/tmp/asked; cd $(mktemp -d); {{ {script} }} >/tmp/clients.log 2>&1 </dev/null; cat /tmp/asked")
    return {line.split("/")[1] for line in asked.split()}


def own_authority(box, folder):
    """The sandbox's, laid out as authority.issue() takes one."""
    [stored] = (box.world.state / "authorities").glob(box.api.info(box.name)["sandboxId"] + "*")
    for name in "certificate.pem", "key.pem":
        (folder / name).write_bytes(stored.read_bytes())
    return folder


@pytest.fixture(scope="module")
def system(shared_world):
    """The file of authorities that the service takes for the system's."""
    path = shared_world.root / "system.pem"
    path.write_text(Path(SYSTEM).read_text())
    return path


@pytest.fixture(scope="module")
def service(shared_world, system):
    program = shared_world.root / "skerry"
    program.write_text("#!/bin/sh\n"
                       f"exec unshare --mount sh -c 'mount --bind {system} {SYSTEM} && exec {SKERRY} $1' sh $1")
    program.chmod(0o755)
    with Service(shared_world, program=program) as made:
        yield made


@pytest.fixture(scope="module")
def box(service):
    return AgentBox(service, None, **EVERYTHING)


@pytest.fixture(scope="module")
def stranger(shared_world):
    return authority.make(shared_world.root, "Stranger")


def test_every_client_trusts_this_computers_authorities_and_the_sandboxs_and_no_others(box, stranger, tmp_path):
    serve(box, computer=authority.LAB, own=own_authority(box, tmp_path), stranger=stranger)
    assert trusting(box, "computer", CLIENTS) == set(CLIENTS), box.sh("cat /tmp/clients.log")
    assert trusting(box, "own", CLIENTS) == set(CLIENTS), box.sh("cat /tmp/clients.log")
    assert trusting(box, "stranger", ["curl", "node", "requests"]) == set()


def test_the_sandboxs_authority_is_not_in_its_image(box, tmp_path):
    certificate = subprocess.check_output(["openssl", "x509", "-in", own_authority(box, tmp_path) / "certificate.pem"],
                                          text=True)
    assert certificate in box.sh(f"cat {SYSTEM}")
    assert certificate not in docker("run", "--rm", "--network", "none", box.api.info(box.name)["image"], "cat", SYSTEM)


def test_a_change_of_this_computers_authorities_arrives_at_the_next_start(box, system, stranger):
    clients = ["curl", "node", "java", "go"]
    container, before = box.container(), system.read_text()
    lab = (authority.LAB / "certificate.pem").read_text()
    try:
        system.write_text(before.replace(lab, (stranger / "certificate.pem").read_text()))
        box.api.restart(box.name)
    finally:
        system.write_text(before)
    serve(box, computer=authority.LAB, stranger=stranger)
    assert trusting(box, "stranger", clients) == set(clients)
    assert trusting(box, "computer", clients) == set(), "also what the image was built with"
    assert box.container() == container


def test_a_container_from_before_the_variables_is_made_anew(box, service):
    container, sandbox = box.container(), box.api.info(box.name)["sandboxId"]
    box.sh("echo kept >~/mark")
    service.stop()
    edit_record(box.world, "sandbox", sandbox, lambda record: record.pop("trustVariables"))
    service.start()
    wait_for(lambda: (info := box.api.info(box.name))["id"] != container and info["operation"] == "none",
             "the new container")
    assert box.sh("cat ~/mark") == "kept"


@pytest.mark.parametrize("lines", [
    ["RUN rm -rf /etc/ssl /usr/local/share/ca-certificates", "RUN echo \"$PEM\" | tr '|' '\\n' >/own.pem",
     "ENV NODE_EXTRA_CA_CERTS=/own.pem"],
    [f"RUN mkdir -p /etc/ssl/certs && echo \"$PEM\" | tr '|' '\\n' >>{SYSTEM}"],
    ["RUN rm -rf /etc/ssl && mkdir -p /etc/ssl /etc/pki/tls/certs /etc/pki/ca-trust/extracted/pem",
     "RUN ln -s ../pki/tls/certs /etc/ssl/certs",
     "RUN echo \"$PEM\" | tr '|' '\\n' >/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem"],
], ids=["no-store", "debian", "fedora"])
def test_a_profiles_image_keeps_its_own_authorities(service, derive_image, stranger, lines):
    pem = (stranger / "certificate.pem").read_text().replace("\n", "|")
    box = CommandBox(service, None, image=derive_image("node:24-trixie-slim", f'ARG PEM="{pem}"', *lines))
    serve(box, computer=authority.LAB, image=stranger)
    assert trusting(box, "computer", ["node"]) == trusting(box, "image", ["node"]) == {"node"}
    box.delete()


def test_every_client_trusts_this_computers_authorities_in_a_build(world):
    asked = set()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.add(self.path.split("/")[1])
            self.send_error(404)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.issue(world.root, "localhost"))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    clients = set(CLIENTS) - {"node-with-own-variable"}
    script = "; ".join(f"(export URL=https://localhost:{server.server_port}/{name}/x; {CLIENTS[name]})"
                       for name in clients)
    spec = json.dumps({**EVERYTHING, "customCommands": f"cd /tmp; {script}; exit 7"})
    dockerfile = subprocess.check_output([BUILD / "tests/sandboxes/print-dockerfile", spec], text=True)
    archive = subprocess.check_output([BUILD / "tests/sandboxes/print-context", dockerfile])
    built = subprocess.run(["docker", "build", "--force-rm", "--network", "host", "-"], input=archive, timeout=600,
                           env={**os.environ, "DOCKER_BUILDKIT": "0"}, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    server.shutdown()
    assert asked == clients, built.stdout.decode(errors="replace")
