"""One real sandbox on a dev container, from its creation on. The tests build on each other."""
import json
import shlex

import pytest

from support.api import Service, skerry
from support.window import Window
from support.world import docker, inspect, wait_for

TOOL = "skerry-devcontainer-tool:0.93.0"
CONFIG = """{
  // As people write it.
  "build": {"dockerfile": "Dockerfile", "context": "..", "target": "dev", "args": {"BASE": "%s", "WORD": "a $b"},},
  "features": {"./second": {"greeting": "hello ${localWorkspaceFolderBasename}"}},
  "containerEnv": {"PLAIN": "$1 \\"x\\"", "FALLBACK": "${localEnv:UNSET:else}", "AT": "${containerWorkspaceFolder}/a"},
  "remoteEnv": {"PATH": "${containerEnv:PATH}:/root/bin"},
  "workspaceFolder": "/workspaces/shop",
  "onCreateCommand": ["sh", "-c", "echo one >~/made"],
  "initializeCommand": "touch ran-here",
  "mounts": ["source=/,target=/host,type=bind"], /* and */ "privileged": true,
  "forwardPorts": []
}"""
# The base has the agent and its packages, and the lab has no network. So the last line turns off the installers that
# Skerry's own steps would call again.
DOCKERFILE = """ARG BASE
FROM $BASE AS dev
ARG WORD
COPY . /copied
COPY . /workspace
COPY --chmod=755 .devcontainer/tool /root/bin/
RUN --mount=type=cache,target=/cache <<EOF
echo "$WORD" >/word
for name in apt-get npm tar install; do ln -sf /bin/true /usr/local/sbin/$name; done
EOF
FROM debian:never-pulled
"""


def feature(name, metadata, script):
    return {f".devcontainer/{name}/devcontainer-feature.json": json.dumps({"id": name, "version": "1.0.0", **metadata}),
            f".devcontainer/{name}/install.sh": f"#!/bin/sh\n{script}\n"}


@pytest.fixture(scope="module")
def api(shared_world):
    with Service(shared_world) as service:
        yield service.api


@pytest.fixture(scope="module")
def shop(api, shared_world, model):
    api.create("plain", shared_world.project("plain"), providers=[model.provider], network="offline")
    api.stop("plain")
    folder = shared_world.project("shop", {
        ".devcontainer/devcontainer.json": CONFIG % api.info("plain")["image"], ".devcontainer/Dockerfile": DOCKERFILE,
        ".devcontainer/tool": "#!/bin/sh\necho first tool\n", ".dockerignore": "*.log\n", "a.log": "", "a.txt": "one",
        ".env": "A=hidden-value", "notes.md": "hidden-value",
        **feature("first", {"containerEnv": {"FROM_FEATURE": "yes"}}, "echo first >/features"),
        **feature("second", {"options": {"greeting": {"type": "string", "default": ""}}, "dependsOn": {"./first": {}},
                             "privileged": True, "capAdd": ["SYS_ADMIN"]}, 'echo "$GREETING" >>/features')})
    made = skerry(shared_world, "create", folder, "--hide", "notes.md", "--verbose")
    assert made.returncode == 0, made.stderr
    assert "initializeCommand" in made.stderr
    return folder


def test_it_has_what_the_file_asks_for(api, shop):
    assert api.exec("shop", "cat /word /features ~/made; tool; readlink /workspaces/shop").splitlines() == [
        "a $b", "first", "hello shop", "one", "first tool", "/workspace"]
    assert api.exec("shop", 'echo "$PLAIN|$FALLBACK|$AT|$FROM_FEATURE"') == '$1 "x"|else|/workspace/a|yes'


def test_it_has_nothing_of_this_computer(api, shop):
    assert api.exec("shop", "ls -A /copied").split() == [".devcontainer", ".dockerignore", "a.txt"]
    assert api.run("shop", "grep -r hidden-value /copied /workspace")[0] == 1
    container = inspect(api.info("shop")["id"])
    assert not container["HostConfig"]["Privileged"] and not container["HostConfig"]["CapAdd"]
    assert {mount["Type"] for mount in container["Mounts"]} == {"volume"}
    assert not (shop / "ran-here").exists()


def test_the_reference_tool_reads_the_same(api, shop):
    text = (shop / ".devcontainer/devcontainer.json").read_text()
    script = ("mkdir -p /shop/.devcontainer && cat >/shop/.devcontainer/devcontainer.json && "
              "devcontainer read-configuration --docker-path true --workspace-folder /shop")
    theirs = json.loads(docker("run", "--rm", "-i", "--network", "none", TOOL, "sh", "-c", script, input=text))
    theirs = theirs["configuration"]
    ours = api.call("GET", "/survey", {"projectMount": str(shop)})["devcontainer"]
    used = {entry["name"]: entry["value"].replace("/workspace/", "/workspaces/shop/") for entry in ours["used"]}

    for prefix, values in [("build.args", theirs["build"]["args"]), ("containerEnv", theirs["containerEnv"]),
                           ("remoteEnv", theirs["remoteEnv"])]:
        assert {name: used[f"{prefix}.{name}"] for name in values} == values
    assert used["build.target"] == theirs["build"]["target"] and used["workspaceFolder"] == theirs["workspaceFolder"]
    assert used["features"] == "./second greeting=" + theirs["features"]["./second"]["greeting"]
    assert shlex.split(used["onCreateCommand"]) == theirs["onCreateCommand"]
    # No property goes without a word.
    named = {entry["name"].split(".")[0] for entry in ours["used"] + ours["ignored"]}
    assert {name for name, value in theirs.items() if value} - named == {"configFilePath"}


def test_a_change_is_offered_and_never_applied_by_itself(api, shop, shared_world):
    shown = api.call("GET", "/sandboxes/shop/devcontainer")
    assert shown["changed"] == []
    api.exec("shop", "echo 'echo second tool' >>.devcontainer/tool; echo two >a.txt")
    assert api.call("GET", "/sandboxes/shop/devcontainer")["changed"] == [".devcontainer/tool"]
    assert "skerry devcontainer shop" in skerry(shared_world, "info", "shop").stderr
    assert "Changed since you accepted it: .devcontainer/tool" in skerry(shared_world, "devcontainer", "shop").stdout
    assert "changed since" in api.call("PATCH", "/sandboxes/shop", {"devcontainer": shown["current"]}, 409)["error"]

    # The images are gone, as after a prune, and an edit that has nothing to do with it builds them again.
    before = api.info("shop")
    docker("rm", "-f", before["id"])
    docker("rmi", "--no-prune", before["image"], before["dockerfile"].split()[1])
    wait_for(lambda: api.info("shop")["status"] == "missing", "Skerry to notice")
    api.edit("shop", processes=999)
    api.start("shop")
    assert api.exec("shop", "tool; cat /copied/a.txt") == "first tool\none"


def test_the_window_applies_what_was_reviewed(api, shop, shared_world):
    config = shop / ".devcontainer/devcontainer.json"
    config.write_text(config.read_text().replace("echo one", "echo two"))
    before = api.info("shop")
    with Window(shared_world) as window:
        api.wait("window")
        window.show(before["sandboxId"], "info")
        window.find("The project’s dev container has changed")
        window.screenshot("devcontainer-changed")
        window.click("Review…", "button")
        window.find("Changed since you accepted it: .devcontainer/devcontainer.json, .devcontainer/tool")
        window.screenshot("devcontainer-review")
        window.click("Rebuild", "button")
        wait_for(lambda: (now := api.info("shop"))["image"] != before["image"] and now["operation"] == "none",
                 "the rebuild", 240)
        assert api.call("GET", "/sandboxes/shop/setup", {"wait": True})["state"] == "passed"
        assert api.exec("shop", "tool; cat ~/made").splitlines() == ["first tool", "second tool", "two"]
        assert api.call("GET", "/sandboxes/shop/devcontainer")["changed"] == []
        assert len(list((shared_world.state / "sandboxes" / before["sandboxId"]).glob("devcontainer-*"))) == 1

        api.delete("shop")
        assert docker("images", "-q", "skerry-devcontainer") == docker("images", "-q", "*-features") == ""
        assert not (shared_world.state / "sandboxes" / before["sandboxId"]).exists()
        api.delete("plain")
