"""An agent sandbox and a command sandbox behind one interface, so that each test here holds both to the same rule."""
import itertools
import os
import uuid

import pytest

from support.api import Service, skerry
from support.world import docker

numbers = itertools.count()


class Box:
    def __init__(self, service, files, **settings):
        self.service, self.api, self.world = service, service.api, service.world
        self.name = f"box{next(numbers)}"
        self.project = self.world.project(self.name, files)
        self.uid = "10001" if os.environ["DOCKER_HOST"].endswith("/rootless.sock") else str(os.getuid())
        self.create({"network": "offline", **settings})

    def sh(self, script):
        status, output = self.run(script)
        assert status == 0, output
        return output.strip()

    def resources(self, kind):
        everything = ["--all", "--no-trunc"] if kind == "container" else []
        labelled = docker(kind, "ls", "-q", *everything, "--filter", f"label={self.label}").split()
        return sorted(set(labelled) & set(self.world.made(kind)))

    def container(self):
        [only] = self.resources("container")
        return only


class AgentBox(Box):
    def create(self, settings):
        self.label = "sandobox.group=" + self.api.create(self.name, self.project, **settings)["sandboxId"]

    def run(self, script):
        return self.api.run(self.name, script)

    def use(self):
        """What a user does to have it run. Returns the status of the request."""
        return self.api.request("POST", f"/sandboxes/{self.name}/start")[0]

    def change(self, **settings):
        return self.api.request("PATCH", f"/sandboxes/{self.name}", settings)[0]

    def cp(self, path, destination):
        return skerry(self.world, "cp", f"{self.name}:{path}", destination)

    def delete(self):
        self.api.delete(self.name)


class CommandBox(Box):
    def create(self, settings):
        self.label = f"io.github.skerry.command.profile={self.name}"
        self.api.call("POST", "/profiles", {"id": self.name, "image": "node:24-trixie-slim", **settings}, 201)
        assert self.use() == 200

    def request(self, script):
        return self.api.request("POST", "/run", {"profile": self.name, "project": self.project, "command": script})

    def run(self, script):
        status, reply = self.request(script)
        assert status == 200, reply
        return reply["exitCode"], reply["output"]

    def use(self):
        return self.request("true")[0]

    def change(self, **settings):
        self.api.call("PATCH", f"/profiles/{self.name}", settings)
        return self.use()

    def cp(self, path, destination):
        return skerry(self.world, "cp", "--profile", self.name, f":{path}", destination, cwd=self.project)

    def delete(self):
        self.api.call("DELETE", f"/profiles/{self.name}")


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world, {"TZ": "Asia/Kolkata"}) as made:
        yield made


@pytest.fixture(scope="module", params=[AgentBox, CommandBox], ids=["agent", "commands"])
def new_box(request, service):
    return lambda files=None, **settings: request.param(service, files, **settings)


@pytest.fixture(scope="module")
def new_agent_box(service):
    return lambda files=None, **settings: AgentBox(service, files, **settings)


@pytest.fixture(scope="module")
def derive_image():
    """Makes an image from another by Dockerfile lines, which need no network."""
    names = []

    def derive(base, *lines):
        names.append(f"localhost/skerry-test:{uuid.uuid4().hex[:8]}")
        docker("build", "--network", "none", "--tag", names[-1], "-", input="\n".join([f"FROM {base}", *lines]),
               env={**os.environ, "DOCKER_BUILDKIT": "0"})
        return names[-1]

    yield derive
    for name in names:
        docker("rmi", "-f", name, check=False)
