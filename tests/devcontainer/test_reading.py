"""What a survey makes of a project's devcontainer.json."""
import itertools
import json
import subprocess

import pytest

from support.api import Service

CONFIG = ".devcontainer/devcontainer.json"
numbers = itertools.count()


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world, env={"ON_HOST": "host-value"}) as made:
        yield made


def project(service, config, files=None):
    return service.world.project(f"p{next(numbers)}/shop", {CONFIG: json.dumps(config), **(files or {})})


def survey(service, folder, status=200, **choices):
    return service.api.call("GET", "/survey", {"projectMount": str(folder), **choices}, status)


def used(found):
    return [(entry["name"], entry["value"]) for entry in found["devcontainer"]["used"]]


def ignored(found):
    return {entry["name"]: entry["reason"] for entry in found["devcontainer"]["ignored"]}


def test_each_place_is_found_in_order_and_can_be_chosen(service):
    places = [CONFIG, ".devcontainer.json", ".devcontainer/a/devcontainer.json", ".devcontainer/b/devcontainer.json"]
    folder = project(service, {}, dict.fromkeys(places, '{"image": "debian"}'))
    assert survey(service, folder, devcontainer=places[3])["devcontainer"]["path"] == places[3]
    assert survey(service, folder, devcontainer=False)["devcontainer"] is None
    assert "not a file inside" in survey(service, folder, 400, devcontainer="../x.json")["error"]
    for number, place in enumerate(places):
        found = survey(service, folder)
        assert (found["devcontainer"]["path"], list(ignored(found))) == (place, places[number + 1:])
        (folder / place).unlink()
    assert survey(service, folder)["devcontainer"] is None


def test_nothing_reaches_this_computer_or_loosens_the_sandbox(service):
    refused = {"initializeCommand": "touch ran", "mounts": ["source=/,target=/host,type=bind"], "privileged": True,
               "workspaceMount": "source=/,target=/w,type=bind", "runArgs": ["--pid=host"], "capAdd": ["SYS_ADMIN"],
               "securityOpt": ["seccomp=unconfined"], "remoteUser": "root", "secrets": {"A": {}}, "novel": 1}
    folder = project(service, {
        **refused, "image": "debian",
        "build": {"dockerfile": "Dockerfile", "options": ["--network=host"], "args": {"A": "${localEnv:ON_HOST}"}},
        "features": {"../../beside": {}, "./own": {"a": "${env:ON_HOST}"},
                     "ghcr.io/devcontainers/features/docker-outside-of-docker:1": {}},
        "containerEnv": {"B": "${localEnv:ON_HOST}", "C": "${localEnv:ON_HOST:else}", "D": "${localWorkspaceFolder}",
                         "https_proxy": "x", "LANG": "de_DE.UTF-8", "E": "a\nRUN b"},
        "postCreateCommand": "echo ${localEnv:ON_HOST}",
    }, {".devcontainer/Dockerfile": "FROM debian\nRUN --network=host true",
        ".devcontainer/own/devcontainer-feature.json": '{"id": "own", "privileged": true}'})
    found = survey(service, folder)

    assert set(ignored(found)) == {
        *refused, "build.options", "build.args.A", "RUN --network=host", "../../beside", "./own a", "./own privileged",
        "ghcr.io/devcontainers/features/docker-outside-of-docker:1", "containerEnv.B", "containerEnv.https_proxy",
        "containerEnv.LANG", "containerEnv.E", "image", "postCreateCommand: ${localEnv:…}"}
    assert all(reason.endswith(".") for reason in ignored(found).values())
    assert used(found) == [("build.dockerfile", ".devcontainer/Dockerfile"), ("FROM", "debian"), ("features", "./own"),
                           ("containerEnv.C", "else"), ("containerEnv.D", "/workspace"), ("postCreateCommand", "echo")]
    assert "host-value" not in json.dumps(found) and str(folder) not in json.dumps(found["devcontainer"])


@pytest.mark.parametrize("config, reason", [
    ({"image": "python:3-alpine"}, "not based on Debian"),
    ({"image": "dir:images"}, "not the name of an image"),
    ({"image": ["debian"]}, "not of a kind"),
    ({"build": {"dockerfile": "../../Dockerfile"}}, "outside the project"),
    ({"build": {"dockerfile": "Dockerfile", "context": "../.."}}, "outside the project"),
    ({"build": {"dockerfile": "Dockerfile", "target": "dev"}}, "no stage named “dev”"),
    ({"dockerFile": "Missing"}, "not a file inside"),
    ({"dockerComposeFile": "missing.yml", "service": "app"}, "cannot be read"),
])
def test_an_image_that_cannot_be_used_leaves_the_rest(service, config, reason):
    found = survey(service, project(service, {**config, "forwardPorts": [3000]}, {
        ".devcontainer/Dockerfile": "FROM debian\nCOPY . .", "../Dockerfile": "FROM debian"}))
    assert [reason in text for text in ignored(found).values()] == [True]
    assert not found["devcontainer"]["hasImage"] and found["forwards"] == [3000]


def test_a_malformed_file_is_a_problem(service):
    found = survey(service, project(service, {}, {CONFIG: '{\n"image": "debian",\n"a" 1}'}))
    assert found["devcontainer"] is None
    assert [problem.split(": ")[:2] for problem in found["problems"]] == [[CONFIG, "Not valid JSON on line 3"]]


def test_commands_mean_what_the_specification_says(service, tmp_path):
    def run(config):
        setup = survey(service, project(service, config))["setup"]
        done = subprocess.run(["bash", "-ec", setup], cwd=tmp_path, env={"PATH": "/usr/bin:/bin", "INSIDE": "a  b"},
                              capture_output=True, text=True, timeout=60)
        return done.returncode, done.stdout

    # Each of the two waits for the other, so they can only end side by side.
    assert run({"postCreateCommand": {"a": "cat pipe", "b": ["sh", "-c", "echo third >pipe"]},
                "updateContentCommand": ["printf", "%s|", "$HOME 'x' `y`", "${containerEnv:INSIDE}",
                                         "${containerEnv:UNSET:d}"],
                "onCreateCommand": "mkfifo pipe; false; cd /; echo it\\'s ${localWorkspaceFolderBasename}"}
               ) == (0, "it's shop\n$HOME 'x' `y`|a  b|d|third\n")
    for failing in "false && true", ["false"], {"a": "false", "b": "true"}:
        assert run({"onCreateCommand": failing, "postCreateCommand": "echo no"}) == (1, "")


@pytest.mark.parametrize("key", ["target", "dst", "destination"])
def test_commands_run_in_the_working_folder(service, key):
    found = survey(service, project(service, {"workspaceMount": f"source=${{localWorkspaceFolder}},{key}=/src",
                                              "workspaceFolder": "/src/api", "postStartCommand": "make"}))
    assert found["onStart"] == "cd '/workspace/api'\nmake"


def test_ports(service):
    found = survey(service, project(service, {"forwardPorts": [8000, "db:5432", "3000", 4096, 70000, 8000],
                                              "appPort": "127.0.0.1:81:9000"}))
    assert found["forwards"] == [3000, 5432, 8000, 9000]
    assert list(ignored(found)) == ["forwardPorts: 4096", "forwardPorts: 70000"]


def test_a_compose_service_is_the_sandbox_and_the_others_run_beside_it(service):
    found = survey(service, project(service, {
        "dockerComposeFile": ["../compose.yml", "more.yml"], "service": "app", "workspaceFolder": "/all/shop/api",
        "postStartCommand": "make serve", "runServices": ["app", "db"],
    }, {"compose.yml": "services:\n app:\n  build: {context: ci, args: [V=12]}\n  privileged: true\n"
                       "  volumes: ['..:/all:cached']\n db:\n  image: postgres:16\n",
        ".devcontainer/more.yml": "services:\n app:\n  environment: [DB=db]\n",
        "ci/Dockerfile": "ARG V\nFROM debian:$V"}))
    assert {("FROM", "debian:12"), ("environment.DB", "db"), ("runServices", "db")} <= set(used(found))
    assert set(ignored(found)) == {"app.privileged", "app.volumes"}
    assert [(entry["name"], entry["image"]) for entry in found["services"]] == [("db", "postgres:16")]
    assert found["onStart"] == "cd '/workspace/api'\nmake serve"


@pytest.mark.parametrize("choices", [{"hiddenFiles": {"mine": ""}}, {"leaveOut": ["mine"]}])
def test_a_file_that_the_user_hides_gives_the_sandbox_no_variables(service, choices):
    folder = project(service, {"dockerComposeFile": "../compose.yml", "service": "app"}, {
        "compose.yml": "services: {app: {image: debian, extends: {file: base.yml, service: app}}}",
        "base.yml": 'services: {app: {env_file: "${FOLDER:-mine}/values"}}', "mine/values": "A=only-mine\n"})
    assert ("environment.A", "only-mine") in used(survey(service, folder))
    found = survey(service, folder, **choices)
    assert "only-mine" not in json.dumps(found) and "hidden or missing" in ignored(found)["app"]


@pytest.mark.parametrize("config, online", [
    ({"image": "debian"}, False), ({"build": {"dockerfile": "Dockerfile"}}, True),
    ({"features": {"ghcr.io/devcontainers/features/go:1": {}}}, True),
])
def test_it_says_whether_its_build_has_the_network(service, config, online):
    found = survey(service, project(service, config, {".devcontainer/Dockerfile": "FROM debian"}))
    assert found["devcontainer"]["buildsOnline"] == online


def test_only_runtimes_that_it_does_not_bring_are_added(service):
    folder = project(service, {"image": "mcr.microsoft.com/devcontainers/go:1"},
                     {"go.mod": "module a\n\ngo 1.24\n", "Gemfile": ""})
    assert {"go", "ruby"} & set(survey(service, folder)["runtimes"]) == {"ruby"}
    assert {"go", "ruby"} <= set(survey(service, folder, devcontainer=False)["runtimes"])


def test_the_digest_follows_what_would_be_built_or_run(service):
    config = {"build": {"dockerfile": "Dockerfile", "context": ".."}, "features": {"./own": {}}}
    dockerfile = "FROM debian\nRUN a \\\n b\nCOPY . .\nCOPY needs.txt /\n"
    folder = project(service, config, {".devcontainer/Dockerfile": dockerfile, "needs.txt": "", "src/a.c": "",
                                       ".devcontainer/own/devcontainer-feature.json": "{}"})

    def changes(path, content):
        before = survey(service, folder)["devcontainer"]["digest"]
        (folder / path).write_bytes(content)
        return survey(service, folder)["devcontainer"]["digest"] != before

    assert not changes("src/a.c", b"edited")
    assert changes("needs.txt", b"more")
    assert changes(".devcontainer/own/install.sh", b"true")
    assert changes(".devcontainer/Dockerfile", b"FROM debian\nRUN c\n")
    assert not changes(".devcontainer/Dockerfile", "\ufeffFROM debian\r\nRUN c\r\n".encode())
    saved = "// Why\r\n" + json.dumps({**config, "customizations": {}})[:-1] + ", /* none */}"
    assert not changes(CONFIG, saved.encode("utf-16"))
    assert changes(CONFIG, json.dumps({**config, "postStartCommand": "x"}).encode())
