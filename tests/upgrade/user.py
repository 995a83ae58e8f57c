"""What a user made with a released Skerry, and what that release said about it.

Everything goes through the socket API, the command and the engine, so that no change inside Skerry needs a change here.
"""
import subprocess

from support.api import TIMEOUT, Service
from support.world import docker, wait_for

TOKEN, OWN_TOKEN, PROJECT_TOKEN = "profile-token-5d1c0a", "sandbox-token-77e2b9", "project-token-41f6c3"
KEY_FILE = "-----BEGIN-----\nlong-line-of-the-key-9c3e\n"
PROFILE = {
    "id": "work", "name": "Work", "emoji": "⚓", "memory": "3", "cpus": "1.5", "network": "guarded",
    "allowedHosts": ["*.example.org"], "lifetime": "never", "persistent": True, "instruction": "Answer like a pilot.",
    "variables": [{"name": "TOKEN", "value": TOKEN}, {"name": "REGION", "value": "eu", "sensitive": False}],
    "files": [{"path": "/etc/work/key", "content": KEY_FILE, "mode": "640"},
              {"path": "/etc/work/note", "content": "note\n", "sensitive": False}],
}
# Each sandbox with the status that it is left in.
BASE_IMAGE = "localhost/company-node:24"  # See tests/upgrade/prepare.
SANDBOXES = {"shop": "running", "blog": "running", "attic": "exited"}
PROFILES = ["general", "work"]


def lines(first, last):
    return "".join(f"{number}\n" for number in range(first, last + 1))


def assert_holds(now, before, where="the reply"):
    """@now says all that @before said. It may have more fields, since the API grows."""
    if isinstance(before, dict) and isinstance(now, dict):
        for field, value in before.items():
            assert field in now, f"{where} has lost {field}"
            assert_holds(now[field], value, f"{where}.{field}")
    elif isinstance(before, list) and isinstance(now, list):
        assert len(now) == len(before), f"{where}: {now} was {before}"
        for index, value in enumerate(before):
            assert_holds(now[index], value, f"{where}[{index}]")
    else:
        assert now == before, f"{where}: {now!r} was {before!r}"


class User:
    def __init__(self, world, model, build):
        self.world = world
        self.projects, self.sessions = {}, {}
        with Service(world, {"SKERRY_BUILD_DIR": str(build)}, build / "src/cli/skerry") as release:
            self.api = release.api
            self.make_profiles()
            self.make_sandboxes(model)
            self.make_commands()
            self.info = {name: self.api.info(name) for name in SANDBOXES}
            self.replies = {route: self.api.call("GET", route) for route in self.routes()}
        # The journal covers what the release listed as not covered.
        for name in SANDBOXES:
            del self.replies[f"/sandboxes/{name}/diff"]["uncovered"]
        # A profile that the user stored keeps its network, and so names it. The built-in one gets the new default.
        profiles = {profile["id"]: profile for profile in self.replies["/profiles"]["profiles"]}
        profiles["spare"]["network"] = "open"
        profiles["general"]["effective"]["network"] = "guarded"
        profiles["general"]["summary"] = profiles["general"]["summary"].replace("Open", "Guarded")
        self.resources = self.list_resources()

    def make_profiles(self):
        self.api.call("PUT", "/instruction", {"text": "Mind the tide."})
        self.api.call("POST", "/profiles", PROFILE, 201)
        self.api.call("POST", "/profiles", {"id": "spare", "name": "Spare", "packages": ["bc"], "enabled": False}, 201)
        self.api.call("PATCH", "/profiles/spare", {"move": -1})

    def make_sandbox(self, name, model, files, **fields):
        project = self.projects[name] = self.world.project(name, files)
        subprocess.run(["git", "init", "-qb", "main", project], check=True)
        self.api.create(name, project, providers=[model.provider], permissions={"bash": "allow"}, image=BASE_IMAGE,
                        **fields)
        self.api.exec(name, f"echo {name} >~/mark")
        self.sessions[name] = self.api.chat(name, f"say first words in {name}")["sessionId"]
        self.await_turn_end(name)

    def make_sandboxes(self, model):
        self.make_sandbox("shop", model, {"app.js": "one\n", ".env": "KEY=real\n", "node_modules/mine": "host\n"},
                          services=["postgres", "redis"], hiddenFiles={".env": "KEY=substitute\n"}, profile="work",
                          network="guarded", allowedHosts=["example.org"], processes=512,
                          variables=[{"name": "OWN", "value": OWN_TOKEN}])
        self.api.exec("shop", "echo installed >node_modules/theirs; echo from shop >/persist/shop;"
                      "psql -c \"CREATE TABLE notes AS SELECT 'early' AS word\" && redis-cli set word early")
        self.turn("shop", "echo two >>app.js; touch migration.sql;"
                  "psql -c \"UPDATE notes SET word = 'late'\"; redis-cli set word late")

        self.make_sandbox("blog", model, {"post.md": "draft\n"}, network="open", agent="opencode-2", memory="2g",
                          gitConfig={"userName": "Zoë", "userEmail": "zoe@example.org"})
        self.turn("blog", "echo spoilt >post.md")

        self.make_sandbox("attic", model, {"old.txt": "dust\n"})
        self.api.stop("attic")

    def make_commands(self):
        self.tool = self.world.project("tool", {".env": "KEY=real\n", "node_modules/mine": "host\n"})
        self.api.call("PUT", "/projects/variables", {"project": self.tool, "name": "MINE", "value": PROJECT_TOKEN})
        for profile in PROFILES:
            self.command(profile, f"echo {profile} >~/mark; echo {profile} >/tmp/mark")
        self.command("general", "echo installed >node_modules/theirs")
        self.command("work", "echo from tool >/persist/tool; echo installed >node_modules/theirs")

        self.finished_job = self.start_job("echo done with $TOKEN; exit 3")
        self.job(self.finished_job, wait=TIMEOUT - 10)
        # It prints before the release quits, while no Skerry runs, and after the upgrade.
        self.running_job = self.start_job(
            "step() { touch /workspace/at-$1; until [ -e /workspace/$1 ]; do sleep 0.1; done; };"
            "seq 1 1000; step between; seq 1001 2000; step after; seq 2001 3000; echo $TOKEN $MINE; exit 5")
        wait_for(lambda: self.job(self.running_job)["output"] == lines(1, 1000), "the job's first output")

    def routes(self):
        """Those whose replies an upgrade must keep."""
        yield from ("/profiles", "/instruction", "/projects", f"/projects/variables?project={self.tool}",
                    "/profiles/work/variables", "/profiles/work/files", "/sandboxes/shop/variables",
                    "/jobs", f"/jobs/{self.finished_job}")
        for name, status in SANDBOXES.items():
            yield f"/sandboxes/{name}/checkpoints"
            yield f"/sandboxes/{name}/diff"
            if status == "running":
                yield f"/sandboxes/{name}/sessions/{self.sessions[name]}"

    def list_resources(self):
        return {kind: sorted(self.world.made(kind)) for kind in ("container", "volume", "network")}

    def resources_of(self, name):
        """The containers, volumes and networks of this sandbox."""
        info = self.info[name]
        containers = docker("ps", "-aq", "--filter", f"label=sandobox.group={info['sandboxId']}").split()
        prefix = f"skerry-{info['sandboxId']}"
        named = [docker(kind, "ls", "-q", "--filter", f"name={prefix}").split() for kind in ("volume", "network")]
        return [*containers, *named[0], *named[1]]

    def await_adoption(self):
        for name, status in SANDBOXES.items():
            wait_for(lambda: self.api.request("GET", f"/sandboxes/{name}")[1].get("status") == status,
                     f"{name} to be {status}")
            if status == "running":
                wait_for(lambda: (info := self.api.info(name))["hasCopy"] and info["operation"] == "none",
                         f"{name} to get its private copy")

    def await_turn_end(self, name):
        wait_for(lambda: self.api.call("GET", f"/sandboxes/{name}/checkpoints")[-1]["kind"] == "idle", "a checkpoint")

    def turn(self, name, command):
        """Has the agent run a command in the sandbox's first session, and returns its reply."""
        reply = self.api.chat(name, f"bash {command}", self.sessions[name])
        self.await_turn_end(name)
        return reply["text"]

    def command(self, profile, script):
        """The stripped output of a script that must succeed in a command sandbox."""
        reply = self.api.call("POST", "/run", {"profile": profile, "project": self.tool, "command": script})
        assert reply["exitCode"] == 0, reply
        return reply["output"].strip()

    def start_job(self, script):
        return self.api.call("POST", "/jobs", {"profile": "work", "project": self.tool, "command": script}, 201)["id"]

    def job(self, job, **body):
        return self.api.call("GET", f"/jobs/{job}", body)

    def check_sandbox(self, name):
        """Its home folder and its chat are there, and the agent reaches the model with the stored key."""
        assert self.api.exec(name, "cat ~/mark") == name
        assert self.api.chat(name, "say once more", self.sessions[name])["text"] == "once more"
        self.await_turn_end(name)
        messages = self.api.call("GET", f"/sandboxes/{name}/sessions/{self.sessions[name]}")
        assert f"first words in {name}" in str(messages)

    def stored_words(self):
        """What the shop's Postgres and Redis hold."""
        return self.api.exec("shop", "psql -Atc 'SELECT word FROM notes'; redis-cli get word").split()
