"""An agent sandbox's private copy through the sandbox's life. The rules of the sync are tested in tests/workspace."""
import os
import stat
import subprocess

import pytest

from support.api import Service, skerry
from support.world import docker, inspect, wait_for

# Without the schema, OpenCode adds it.
CONFIGURATION = '{"$schema": "https://opencode.ai/config.json", "username": "from-the-project"}'


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, "-c", "user.name=User", "-c", "user.email=user@example.org",
                                    *arguments], text=True, stderr=subprocess.STDOUT).strip()


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as started:
        yield started


@pytest.fixture(scope="module")
def api(service):
    return service.api


@pytest.fixture(scope="module")
def shop(api, shared_world, model):
    folder = shared_world.project("shop", {"README": "text\n", "notes/plan": "mine\n", "big/data/set": "rows",
                                           "opencode.json": CONFIGURATION})
    git(folder, "init", "-q")
    git(folder, "add", "README")
    git(folder, "commit", "-qm", "First")
    api.create("shop", folder, providers=[model.provider], trustProject=True, sharedFolders=["big/data"])
    return folder


def inside(api, name, script):
    """Behind Skerry's back, so that no barrier follows."""
    return docker("exec", api.info(name)["id"], "sh", "-c", script)


def write_while_skerry_is_away(service, name, script):
    container = service.api.info(name)["id"]
    service.stop()
    docker("exec", container, "sh", "-c", script)
    docker("kill", container)
    service.start()
    wait_for(lambda: service.api.info(name)["status"] == "exited", "the sandbox to be listed")


def test_the_agent_starts_on_the_filled_copy_and_is_told_of_it(api, shop, model):
    assert inside(api, "shop", "cat README") == "text"
    api.chat("shop", "say hi")
    told = str([request["body"]["messages"] for request in model.requests()])
    assert "Is directory a git repo: yes" in told
    assert "/workspace is a copy" in told and "/workspace/big/data is the user" in told
    url = api.info("shop")["proxyUrl"]
    assert "from-the-project" in subprocess.check_output(["curl", "-sf", "--noproxy", "*", f"{url}/config"], text=True)


def test_a_repository_that_another_user_owns_is_not_dubious_inside(api, shop):
    subprocess.run(["chown", "-R", "4321", shop / ".git", shop / "README"], check=True)
    try:
        assert api.exec("shop", "git log --format=%s; git status --porcelain README") == "First"
    finally:
        subprocess.run(["chown", "-R", str(os.getuid()), shop / ".git", shop / "README"], check=True)


def test_a_shared_folder_in_the_project_is_read_only_and_its_parent_is_not(api, shop):
    assert api.exec("shop", "cat big/data/set; touch big/beside; ! touch big/data/new 2>/dev/null") == "rows"
    assert sorted(path.name for path in (shop / "big").rglob("*")) == ["beside", "data", "set"]


def test_a_shared_folder_is_checked_at_each_start(api, shop, shared_world):
    api.stop("shop")
    (shop / "big/data").rename(shop / "big/moved")
    (shop / "big/data").symlink_to(shared_world.project("private"))
    assert "big/data" in api.call("POST", "/sandboxes/shop/start", status=400)["error"]
    (shop / "big/data").unlink()
    (shop / "big/moved").rename(shop / "big/data")
    api.start("shop")


def test_new_rules_need_no_new_container(api, shop):
    container = api.info("shop")["id"]
    api.edit("shop", hiddenFiles={"notes/plan": "no"})
    assert api.exec("shop", "cat notes/plan") == "no"
    api.edit("shop", hiddenFiles={})
    assert (api.exec("shop", "cat notes/plan"), api.info("shop")["id"]) == ("mine", container)


def test_new_rules_outlive_the_database(api, service, shop):
    api.edit("shop", hiddenFiles={"notes/plan": "no"})
    service.stop()
    for path in service.world.state.glob("skerry.db*"):
        path.unlink()
    service.start()
    wait_for(api.own, "the sandbox to be recovered")
    assert api.exec("shop", "cat notes/plan") == "no"


def test_what_waits_is_counted(api, shop):
    api.exec("shop", "echo 'echo hi' >.envrc")
    info = api.info("shop")
    assert (info["held"], info["conflicts"], info["hasCopy"], (shop / ".envrc").exists()) == (1, 0, True, False)


@pytest.mark.parametrize("how", ["stop", "restart", "edit", "quit", "shell"])
def test_changes_come_out_first(api, service, shop, how):
    script = f"mkdir {how} && cd {how} && seq 300 | xargs touch"
    if how == "shell":
        assert skerry(service.world, "shell", "shop", "sh", "-c", script).returncode == 0
    else:
        inside(api, "shop", script)
        {"stop": lambda: api.stop("shop"), "restart": lambda: api.restart("shop"), "quit": service.stop,
         "edit": lambda: api.edit("shop", memory="3g")}[how]()
    assert len(os.listdir(shop / how)) == 300
    if how == "quit":
        service.start()
    api.start("shop")


def test_cp_fetches_what_stays_inside(api, shop, shared_world):
    here = shared_world.project("fetched")

    def cp(*arguments):
        return skerry(shared_world, "cp", *arguments, cwd=here)

    api.exec("shop", "mkdir -p ~/out/bin ~/out/.git && cd ~/out && echo one >tool && chmod 6755 tool && mkfifo pipe &&"
             "touch .git/config && ln -s ../tool bin/near && ln -s ../.. bin/up && ln -s /etc/passwd far &&"
             "ln -s .. bin/self && ln -s bin/self/.. climb")
    done = cp("shop:~/out", ".")
    assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in (here / "out").rglob("*")) == ["bin", "near", "tool"]
    assert all(f"/home/sandbox/out/{name}\n" in done.stderr for name in (".git", "pipe", "far", "bin/up", "climb"))
    assert ((here / "out/bin/near").read_text(), stat.S_IMODE((here / "out/tool").stat().st_mode)) == ("one\n", 0o755)

    (here / "link").symlink_to("out/tool")
    assert [cp("shop:README", name).returncode for name in ("out/tool", "link")] == [4, 4]
    assert cp("--force", "shop:README", "link").returncode == 0
    assert [(here / name).read_text() for name in ("out/tool", "link")] == ["one\n", "text\n"]
    assert [cp(source, "x").returncode for source in ("shop:absent", "shop:~/out/far", "README")] == [3, 2, 2]
    assert not (here / "x").exists()


def test_the_disk_that_it_takes(api, shop):
    api.exec("shop", "mkdir -p node_modules && head -c 3000000 /dev/urandom >node_modules/blob")
    use = api.call("GET", "/sandboxes/shop/disk")
    assert 3e6 <= use["copy"] < 9e6 and use["home"] > 0 and use["journal"] > 0 and use["services"] == 0


def test_a_moved_project_is_a_problem_until_the_sandbox_is_pointed_at_it(api, shop):
    api.chat("shop", "bash echo changed >README")
    moved = shop.rename(shop.with_name("moved"))
    assert "gone or was moved" in api.call("POST", "/sandboxes/shop/exec", {"command": "touch late"})["problem"]
    assert "gone or was moved" in api.info("shop")["problem"]
    api.edit("shop", projectMount=str(moved))
    assert (moved / "late").exists() and api.info("shop")["problem"] is None
    api.stop("shop")
    api.call("POST", "/sandboxes/shop/undo")
    assert (moved / "README").read_text() == "text\n"
    api.delete("shop")


def test_delete_brings_out_what_a_stopped_sandbox_still_has(api, service):
    folder = service.world.project("left", {"a": "1"})
    api.create("left", folder, network="offline")
    write_while_skerry_is_away(service, "left", "echo work >b")
    away = folder.rename(folder.with_name("away"))
    assert "could not come out" in api.call("DELETE", "/sandboxes/left", status=409)["error"]
    away.rename(folder)
    api.delete("left")
    assert (folder / "b").read_text() == "work\n"
    assert service.world.made("volume") == []


@pytest.mark.parametrize("has_changes", [False, True])
def test_a_sandbox_whose_project_is_gone_can_be_deleted(api, shared_world, has_changes):
    folder = shared_world.project("gone", {"a": "1"})
    api.create("gone", folder, network="offline")
    folder.rename(folder.with_name(f"trash-{has_changes}"))
    if has_changes:
        api.exec("gone", "touch b")
        api.call("DELETE", "/sandboxes/gone", status=409)
    api.delete("gone")
    assert shared_world.made("volume") == []


def test_a_project_that_is_too_large_leaves_nothing(api, shared_world):
    folder = shared_world.project("large", {"data/blob": ""})
    os.truncate(folder / "data/blob", 6 << 30)
    journals = sorted((shared_world.state / "checkpoints").glob("*"))
    status, reply = api.request("POST", "/sandboxes", {"name": "large", "projectMount": folder, "network": "offline"})
    assert status == 413 and "data" in reply["error"], reply
    assert shared_world.made("container") + shared_world.made("volume") + api.own() == []
    assert sorted((shared_world.state / "checkpoints").glob("*")) == journals


def test_a_project_that_is_itself_shared_has_no_copy(api, service):
    folder = service.world.project("direct", {"a": "1"})
    api.create("direct", folder, network="offline")
    write_while_skerry_is_away(service, "direct", "echo work >b")
    api.edit("direct", sharedFolders=[{"path": ".", "writable": True}])
    api.start("direct")
    info = api.info("direct")
    assert not info["hasCopy"] and len(service.world.made("volume")) == 1
    assert [mount["Source"] for mount in inspect(info["id"])["Mounts"] if mount["Type"] == "bind"] == [str(folder)]
    api.exec("direct", "mv b c")
    api.edit("direct", sharedFolders=[])
    assert (api.exec("direct", "ls").split(), sorted(os.listdir(folder))) == (["a", "c"], ["a", "c"])
    api.delete("direct")
