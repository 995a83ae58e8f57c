"""Today's Skerry takes over from a release whose containers still run. The tests run in order."""
import subprocess

import pytest

from support.api import TIMEOUT, Service, skerry
from support.world import docker, inspect, wait_for
from upgrade.user import KEY_FILE, OWN_TOKEN, PROFILES, PROJECT_TOKEN, SANDBOXES, TOKEN, assert_holds, lines


@pytest.fixture(scope="module", autouse=True)
def service(user):
    (user.tool / "between").touch()
    wait_for((user.tool / "at-after").exists, "the job to go on without Skerry")
    with Service(user.world) as today:
        user.await_adoption()
        yield today


def check_shop(user, word):
    api = user.api
    user.check_sandbox("shop")
    assert user.stored_words() == [word, word]
    assert api.exec("shop", "cat .env node_modules/* /persist/*").splitlines() == [
        "KEY=substitute", "installed", "from shop", "from tool"]
    assert api.exec("shop", 'echo "$TOKEN $OWN $REGION"; cat /etc/work/*').split() == [
        "[secret:TOKEN]", "[secret:OWN]", "eu", "[secret:/etc/work/key]", "note"]
    # In capitals, the values are not masked.
    assert f"{TOKEN} {OWN_TOKEN}".upper() in user.turn("shop", "echo $TOKEN $OWN | tr a-z A-Z")
    assert api.exec("shop", "ls /sys/class/net | grep -c eth || true") == "0"
    assert (user.projects["shop"] / ".env").read_text() == "KEY=real\n"


def test_the_sandboxes_are_as_the_release_described_them(user):
    assert sorted(sandbox["name"] for sandbox in user.api.own()) == sorted(SANDBOXES)
    for name, before in user.info.items():
        kept = ["sandboxId", "name", "image", "status", "projectMount", "createdAt", "spec", "foreign", "problem"]
        assert_holds(user.api.info(name), {field: before[field] for field in kept}, name)
    assert {*SANDBOXES} <= {*skerry(user.world, "list").stdout.split()}


def test_the_sandboxes_have_the_default_budget(user):
    for name in SANDBOXES:
        assert user.api.call("GET", f"/sandboxes/{name}/usage")["allowed"] == {"dollars": 20, "tokens": 30_000_000}
    assert user.api.call("GET", "/usage")["allowed"] == {"dollars": 50, "tokens": None}


def test_profiles_variables_jobs_checkpoints_and_chats_read_the_same(user):
    for route, before in user.replies.items():
        assert_holds(user.api.call("GET", route), before, route)
    assert user.job(user.finished_job)["output"] == "done with [secret:TOKEN]\n"


def test_the_running_job_ends_with_its_whole_output(user):
    assert user.job(user.running_job)["status"] == "running"
    (user.tool / "after").touch()
    job = user.job(user.running_job, wait=TIMEOUT - 10)
    assert (job["status"], job["exitCode"]) == ("failed", 5)
    assert job["output"] == lines(1, 3000) + "[secret:TOKEN] [secret:MINE]\n"


@pytest.mark.parametrize("profile", PROFILES)
def test_a_command_keeps_its_home(user, profile):
    done = skerry(user.world, "run", "--profile", profile, "--", "sh", "-c", "cat ~/mark .env", cwd=user.tool)
    assert (done.returncode, done.stdout.split()) == (0, [profile]), done.stderr


def test_the_built_in_profile_is_guarded_and_keeps_its_dependencies(user):
    assert user.command("general", "ls /sys/class/net; cat node_modules/theirs").split() == ["lo", "installed"]


def test_a_command_has_the_stored_secrets_and_folders(user):
    assert user.command("work", "cat /persist/* node_modules/*").splitlines() == ["from shop", "from tool", "installed"]
    assert user.command("work", "echo $TOKEN $MINE; cat /etc/work/key").split() == [
        "[secret:TOKEN]", "[secret:MINE]", "[secret:/etc/work/key]"]
    user.command("work", "echo $TOKEN $MINE | cat - /etc/work/key >seen")
    assert (user.tool / "seen").read_text() == f"{TOKEN} {PROJECT_TOKEN}\n{KEY_FILE}"


def test_a_turn_of_the_release_is_undone_with_its_database_rows(user):
    shop, blog = user.projects["shop"], user.projects["blog"]
    assert user.stored_words() == ["late", "late"]
    assert "+two\n" in skerry(user.world, "diff", "shop").stdout
    user.api.exec("shop", "psql -c 'CREATE DATABASE never_held' -c 'CREATE ROLE never_held'")
    for name in "shop", "blog":
        undone = skerry(user.world, "undo", name)
        assert undone.returncode == 0, undone.stderr
    assert (shop / "app.js").read_text() == "one\n" and not (shop / "migration.sql").exists()
    assert user.stored_words() == ["early", "early"]
    assert (blog / "post.md").read_text() == "draft\n"
    assert user.api.exec("shop", "psql -d never_held -Atc \"SELECT to_regrole('never_held')\"") == "never_held"


def test_chats_go_on_with_the_stored_key(user, model):
    check_shop(user, "early")
    assert "Mind the tide." in str(model.requests()[-1]) and "Answer like a pilot." in str(model.requests()[-1])
    user.check_sandbox("blog")
    assert user.api.exec("blog", "git config user.name; ls /sys/class/net | grep eth").split() == ["Zoë", "eth0"]


def test_no_running_sandbox_mounts_its_project_any_more(user):
    for name in "shop", "blog":
        assert {mount["Type"] for mount in inspect(user.api.info(name)["id"])["Mounts"]} == {"volume"}
        assert not [part for part in user.resources_of(name) if "-dependencies-" in part]


def test_a_stopped_sandbox_gets_its_copy_when_it_starts(user):
    assert user.api.info("attic")["id"] == user.info["attic"]["id"]
    user.api.start("attic")
    assert user.api.info("attic")["hasCopy"] and user.api.exec("attic", "cat old.txt") == "dust"
    user.check_sandbox("attic")


def test_stop_and_start_keep_the_containers_and_their_data(user):
    before = user.api.info("shop")
    user.api.stop("shop")
    assert not any(inspect(container)["State"]["Running"] for container in (before["id"], *before["sidecars"].values()))
    user.api.start("shop")
    assert_holds(user.api.info("shop"), {"id": before["id"], "sidecars": before["sidecars"], "problem": None})
    check_shop(user, "early")


def test_an_edit_replaces_the_containers_and_keeps_their_data(user):
    before = user.api.info("shop")
    user.api.edit("shop", memory="2g")
    after = user.api.info("shop")
    assert after["sandboxId"] == before["sandboxId"] and inspect(after["id"])["HostConfig"]["Memory"] == 2 << 30
    assert after["image"] == before["image"]
    assert not {before["id"], *before["sidecars"].values()} & {*user.world.made("container")}
    check_shop(user, "early")


def test_a_removed_container_is_made_again_from_the_stored_record(user):
    docker("rm", "-f", user.api.info("attic")["id"])
    wait_for(lambda: user.api.info("attic")["status"] == "missing", "the container to be missed")
    user.api.start("attic")
    user.check_sandbox("attic")


def test_a_changed_profile_replaces_the_command_container_and_keeps_the_persistent_folder(user):
    user.api.call("PATCH", "/profiles/work", {"memory": "1"})
    assert user.command("work", "test ! -e /tmp/mark && cat /persist/tool") == "from tool"


@pytest.mark.parametrize("name", SANDBOXES)
def test_delete_removes_all_but_the_project(user, name):
    sandbox = user.info[name]["sandboxId"]
    files = sorted(user.projects[name].rglob("*"))

    def keys():
        return subprocess.run(["secret-tool", "search", "owner", sandbox], capture_output=True).stdout

    assert user.resources_of(name) and keys() and list(user.world.state.rglob(sandbox))
    user.api.delete(name)
    assert user.resources_of(name) == []
    wait_for(lambda: not keys(), "its keys to go")
    assert [path.parent.name for path in user.world.state.glob(f"*/{sandbox}")] in ([], ["checkpoints"])
    assert sorted(user.projects[name].rglob("*")) == files


def test_removing_the_command_containers_leaves_only_the_persistent_folder(user):
    user.api.call("DELETE", "/command-containers")
    assert [len(found) for found in user.list_resources().values()] == [0, 1, 0]
    assert user.command("work", "cat /persist/shop") == "from shop"
