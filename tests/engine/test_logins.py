"""Images from a registry that wants a login. That registry is the lab's mirror behind a password."""
import base64
import http.client
import http.server
import json
import subprocess
import threading

import pytest

from support.api import Service
from support.world import docker

USER, PASSWORD = "me", "p:a/s>>s??word~~"
PAIR = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


class Registry(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = 401, b'{"errors": [{"code": "UNAUTHORIZED", "message": "log in first"}]}'
        fields = {"WWW-Authenticate": 'Basic realm="test"', "Content-Type": "application/json"}
        if self.headers["Authorization"] == f"Basic {PAIR}":
            mirror = http.client.HTTPConnection("127.0.0.1", 5000)
            mirror.request("GET", self.path, headers={"Accept": ", ".join(self.headers.get_all("Accept", []))})
            reply = mirror.getresponse()
            status, body = reply.status, reply.read()
            fields = {name: value for name, value in reply.getheaders() if name.startswith(("Content-Type", "Docker"))}
        self.send_response(status)
        for name, value in {**fields, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET


@pytest.fixture
def registry():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_users_login_is_sent_wherever_it_is_stored(world, registry):
    image = f"{registry}/library/debian:trixie-slim"
    config = world.home / ".docker/config.json"
    helper = world.root / "bin/docker-credential-test"
    helper.parent.mkdir(exist_ok=True)
    helper.write_text(f"#!/bin/sh\n[ \"$1 $(cat)\" = 'get {registry}' ] && "
                      f"echo '{json.dumps({'Username': USER, 'Secret': PASSWORD})}'\n")
    helper.chmod(0o755)
    # A second name keeps the layers when the first goes.
    docker("pull", "-q", "debian:trixie-slim")

    with Service(world, env={"PATH": f"{helper.parent}:{world.env['PATH']}"}) as service:
        def problem():
            service.api.call("POST", "/profiles", {"id": "private", "image": image}, 201)
            status, reply = service.api.request("POST", "/profiles/private/image")
            service.api.call("DELETE", "/profiles/private")
            docker("rmi", "--no-prune", image, check=False)
            return reply["error"] if status != 200 else None

        assert "Could not download" in problem()
        subprocess.run(["docker", "login", "-u", USER, "--password-stdin", registry], input=PASSWORD.encode(),
                       env={**world.env, "DOCKER_CONFIG": config.parent}, check=True, capture_output=True)
        assert problem() is None

        config.write_text(json.dumps({"auths": {"127.0.0.1:1": {"auth": PAIR}, f"{registry}/lib": {"auth": PAIR}}}))
        assert "Could not download" in problem()
        for settings in {"credsStore": "test"}, {"credsStore": "absent", "credHelpers": {registry: "test"}}:
            config.write_text(json.dumps(settings))
            assert problem() is None
        config.write_text(json.dumps({"credsStore": "absent"}))
        assert "docker-credential-absent" in problem()

        config.unlink()
        podmans = world.runtime / "containers/auth.json"
        podmans.parent.mkdir(exist_ok=True)
        podmans.write_text(json.dumps({"auths": {registry: {"auth": "eDp5"}, f"{registry}/library": {"auth": PAIR}}}))
        assert problem() is None
    assert PASSWORD not in world.log()
