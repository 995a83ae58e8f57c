"""Which project an assistant gets, and what this computer's paths mean there, with the official SDK's client."""
import json
import random
import subprocess

import pytest

from support.api import skerry
from support.mcp import Client
from support.world import SKERRY


@pytest.fixture(scope="module")
def shop(shared_world, service):
    return shared_world.project("shop é #1 100%", {"name": "shop", "web/name": "web", ".git/HEAD": "", ".env": "A=1"})


@pytest.fixture(scope="module")
def blog(shared_world, service):
    return shared_world.project("blog", {"name": "blog"})


@pytest.fixture(scope="module")
def client(shared_world, shop):
    with Client(shared_world, shop) as connected:
        yield connected


def name(client, **arguments):
    return client.call("run_data", command="cat name", **arguments)


def test_this_computers_paths_into_the_project_work(client, shop):
    assert client.call("read_file", path=f"{shop}/web/name", profile="data") == "web"
    assert client.call("read_file", path=f"{shop}/.env", profile="data") == "[The file is empty]"
    assert client.call("write_file", path=f"{shop}/new/file", content="x", profile="data") == (
        f"Wrote 1 bytes to {shop}/new/file.")
    assert (shop / "new/file").read_text() == "x"
    assert [name(client, cwd=cwd) for cwd in (str(shop), f"{shop}/web/", "web", "/workspace/web")] == [
        "shop", "web", "web", "web"]
    job = client.start_job("pwd", cwd=f"{shop}/web", profile="data")
    assert client.call("get_job_result", job_id=job, wait=50).endswith("Output:\n/workspace/web\n")
    assert "no folder “gone”" in client.call("run_data", fails=True, command="true", cwd="gone")


def test_every_spelling_of_a_path_reads_what_it_reads_here(client, shop, blog, shared_world):
    (shared_world.home / "to-shop").symlink_to(shop)
    (shared_world.home / "to-web").symlink_to(shop / "web")
    (shop / "to-web").symlink_to("web")
    chance = random.Random(15)
    for _ in range(80):
        path = shared_world.home
        spelling = str(path)
        for _ in range(chance.randrange(1, 7)):
            steps = ["", ".", shop.name, "blog", "web", "to-shop", "to-web"] + [".."] * (path != shared_world.home)
            step = chance.choice([each for each in steps if (path / each).is_dir()])
            path, spelling = (path / step).resolve(), f"{spelling}/{step}"
        inside = path.is_relative_to(shop)
        text = client.call("read_file", fails=not inside, path=f"{spelling}/name", profile="data")
        assert text == (path / "name").read_text() if inside else "outside the project" in text, spelling


def test_paths_outside_the_project_are_refused(client, shop, blog):
    for path in f"{blog}/name", f"{shop}/../blog/name", f"{shop}-old/name":
        for told in (client.call("write_file", fails=True, path=path, content="changed", profile="data"),
                     client.call("read_file", fails=True, path=path, profile="data"),
                     client.call("run_data", fails=True, command="true", cwd=path)):
            assert told.endswith(f"{path} is outside the project. Of the user's computer, the sandbox has only {shop}.")
    assert (blog / "name").read_text() == "blog"
    assert "only in the sandbox" in client.call("write_file", path="/tmp/scratch", content="x", profile="data")
    assert client.call("read_file", path="/tmp/scratch", profile="data") == "x"


def test_a_command_is_not_rewritten_but_the_model_is_told(client, shop):
    note = f"[{shop} is a path of the user's computer. In commands, that folder is /workspace.]"
    assert client.call("run_data", command=f"echo '{shop}/web'") == f"{shop}/web\n{note}"
    assert client.call("run_data", command=f"echo '{shop}-old'") == f"{shop}-old\n"
    assert client.call("start_job", command=f"cd '{shop}'", profile="data").endswith(note)
    tools = client.tools()
    for tool, argument in ("run_data", "cwd"), ("start_job", "cwd"), ("read_file", "path"), ("write_file", "path"):
        assert str(shop) in tools[tool]["inputSchema"]["properties"][argument]["description"]


def test_started_at_the_top_it_follows_the_roots(shared_world, shop, blog):
    with Client(shared_world, "/", roots=[shop]) as client:
        assert name(client) == "shop"
        client.take("event", "changed")
        job = client.start_job("true", profile="data")

        client.set_roots(f"file://localhost{blog}/")
        assert name(client) == "blog"
        client.take("event", "changed")
        assert str(blog) in client.tools()["read_file"]["inputSchema"]["properties"]["path"]["description"]
        assert "outside the project" in client.call("read_file", fails=True, path=f"{shop}/name", profile="data")
        assert "no job" in client.call("get_job_result", fails=True, job_id=job)

        for roots, reason in ([], "offers no folder"), ([shared_world.home], "whole home folder"):
            client.set_roots(*roots)
            assert reason in client.call("run_data", fails=True, command="true")


def test_several_roots(shared_world, shop, blog):
    unusable = [shared_world.home, shop / "gone", blog / "name", f"file://elsewhere.invalid{blog}", "file:///%zz"]
    with Client(shared_world, blog, roots=[*unusable, shop / "web", shop, blog]) as client:
        assert [name(client), name(client, cwd=str(shop)), name(client, cwd=f"{shop}/web")] == ["blog", "shop", "web"]
        assert client.call("run_data", command="pwd", cwd=f"{shop}/web") == "/workspace/web\n"
        assert client.call("read_file", path=f"{shop}/name", profile="data") == "shop"
        assert "give it as cwd" in client.call("run_data", fails=True, command=f"ls '{shop}'")
        job = client.start_job("cat name", cwd=str(shop), profile="data")
        assert client.call("get_job_result", job_id=job, wait=50).endswith("shop")

        client.set_roots(*unusable, shop)
        assert name(client) == "shop"


def test_a_link_that_a_command_makes_leads_to_no_other_folder(shared_world, blog):
    outer = shared_world.project("outer", {"inner/name": "inner"})
    with Client(shared_world, "/", roots=[outer, outer / "inner"]) as client:
        client.call("run_data", command=f"rm -r inner && ln -s {blog} inner")
        client.set_roots(outer, outer / "inner")
        for path in outer / "inner/name", blog / "name":
            client.call("read_file", fails=True, path=str(path), profile="data")


def test_a_chosen_folder_stays_the_only_project(shared_world, shop, blog):
    for folder, options, roots, expected in [
            (blog, [], [shop], "blog"), (blog, [], [], "blog"), (shop / "web", [], [shop / "web"], "web"),
            (shop / "web", ["-C", "."], None, "web"), (shop, ["--project", "../blog"], [shop, blog], "blog"),
            ("/", ["-C", "~/blog"], None, "blog")]:
        with Client(shared_world, folder, *options, roots=roots) as client:
            assert name(client) == expected
            client.call("read_file", fails=True, path=f"{shop}/name", profile="data")


def test_a_working_folder_is_in_its_repositorys_sandbox(shared_world, shop):
    for roots in None, [shop]:
        with Client(shared_world, shop / "web", roots=roots) as client:
            assert client.call("run_data", command="pwd; cat name ../name") == "/workspace/web\nwebshop"
            assert [client.call("read_file", path=path, profile="data") for path in ("name", f"{shop}/name")] == [
                "web", "shop"]
            assert "its folder web" in client.tools()["read_file"]["inputSchema"]["properties"]["path"]["description"]


def test_without_any_project_it_says_what_to_do(shared_world, service):
    with Client(shared_world, "/") as client:
        told = client.call("run_data", fails=True, command="true")
        assert "whole computer" in told and "--project FOLDER" in told
    for folder, reason in ("/", "whole computer"), ("missing", "does not exist"), ("", "needs a folder"):
        done = skerry(shared_world, "mcp", "--project", folder, cwd=shared_world.home)
        assert (done.returncode, done.stdout) == (2, "") and reason in done.stderr


@pytest.mark.parametrize("answer", [None, {"error": {"code": -32601, "message": "No"}}, {"result": {"roots": [1, {}]}}])
def test_a_client_that_does_not_list_its_roots_keeps_the_working_folder(shared_world, blog, answer):
    server = shared_world.spawn(SKERRY, "mcp", cwd=blog, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def exchange(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())

    exchange(id=1, method="initialize", params={"capabilities": {"roots": {}}})
    question = exchange(method="notifications/initialized")
    assert question["method"] == "roots/list"
    if answer is not None:
        print(json.dumps({"jsonrpc": "2.0", "id": question["id"], **answer}), file=server.stdin, flush=True)
    reply = exchange(id=2, method="tools/call", params={"name": "run_data", "arguments": {"command": "cat name"}})
    assert reply["result"]["content"][0]["text"] == "blog"
    server.communicate(timeout=60)
    assert server.returncode == 0
