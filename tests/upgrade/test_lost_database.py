"""Today's Skerry finds a release's containers, but not its database. The tests run in order."""
import pytest

from support.api import Service
from upgrade.user import PROFILE, SANDBOXES, assert_holds


@pytest.fixture(scope="module", autouse=True)
def service(user):
    for path in user.world.state.glob("skerry.db*"):
        path.unlink()
    with Service(user.world) as today:
        user.await_adoption()
        yield today


def test_the_records_come_back_from_the_labels(user):
    for name, before in user.info.items():
        kept = ["sandboxId", "image", "projectMount", "createdAt", "spec", "foreign"]
        assert_holds(user.api.info(name), {field: before[field] for field in kept}, name)


def test_checkpoints_are_still_there(user):
    for name in SANDBOXES:
        route = f"/sandboxes/{name}/checkpoints"
        assert_holds(user.api.call("GET", route), user.replies[route], route)
    assert user.stored_words() == ["late", "late"]
    assert user.api.call("POST", "/sandboxes/shop/undo")["success"]
    assert (user.projects["shop"] / "app.js").read_text() == "one\n"
    assert user.stored_words() == ["early", "early"]


def test_chats_go_on_with_the_key_in_the_keyring(user):
    user.check_sandbox("shop")
    user.check_sandbox("blog")


def test_nothing_was_removed(user):
    """Not even the command container and the home folder of the profile that went with the database."""
    moved = [user.info[name] for name in ("shop", "blog")]
    replaced = {container for info in moved for container in (info["id"], *info["sidecars"].values())}
    replaced |= {name for name in user.resources["volume"] if name.startswith(f"skerry-{moved[0]['sandboxId']}-depend")}
    for kind, now in user.list_resources().items():
        assert set(user.resources[kind]) - set(now) <= replaced


def test_a_profile_made_again_finds_its_persistent_folder(user):
    user.api.call("POST", "/profiles", PROFILE, 201)
    reply = user.api.call("POST", "/run", {"profile": "work", "project": user.tool, "command": "cat /persist/*",
                                           "replace": True})
    assert reply["output"] == "from shop\nfrom tool\n"


def test_the_sandboxes_start_and_take_edits(user):
    user.api.start("attic")
    user.check_sandbox("attic")
    user.api.edit("shop", memory="2g")
    user.check_sandbox("shop")
    assert user.stored_words() == ["early", "early"]
    assert user.api.exec("shop", "cat .env node_modules/*").split() == ["KEY=substitute", "installed"]
