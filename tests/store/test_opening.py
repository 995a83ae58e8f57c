"""An old, a damaged and a newer database, as `skerry serve` and the window meet them."""
import contextlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest

from support.api import Service, skerry
from support.window import PROGRAM, Window
from support.world import wait_for

DATABASES = Path(__file__).with_name("databases")
NAMES = ["shop", "branch", "data", "sums", "old_box"]


def install(world, name="sandboxes.db"):
    world.state.mkdir(parents=True)
    return Path(shutil.copyfile(DATABASES / name, world.state / "skerry.db"))


def execute(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def listed(api):
    return [sandbox["name"] for sandbox in api.list() if sandbox["projectMount"].startswith("/home/user/")]


def test_released_sandboxes_are_served_and_left_as_they_were(world):
    path = install(world)
    before = execute(path, "SELECT * FROM records")
    with Service(world) as service:
        assert listed(service.api) == NAMES
        shop = service.api.info("shop")
        assert (shop["projectMount"], shop["foreign"]) == ("/home/user/café shop", False)
        assert shop["spec"]["allowedHosts"] == ["*.example.org", "cdn.example.net:8443"]
        assert "RUN echo \"it's\" >/etc/motd\nRUN touch /etc/ready\n" in shop["dockerfile"]
        assert service.api.info("old_box")["foreign"]
    assert set(before) <= set(execute(path, "SELECT * FROM records"))


def narrowed(found, expected):
    """Without the fields that came later."""
    if isinstance(found, dict) and isinstance(expected, dict):
        return {name: narrowed(found[name], value) for name, value in expected.items() if name in found}
    if isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        return list(map(narrowed, found, expected))
    return found


def test_released_profiles_variables_servers_and_jobs_are_served(world):
    path = install(world, "profiles.db")
    before = execute(path, "SELECT * FROM records WHERE NOT (kind = 'profile' AND id = 'far')")
    replies = json.loads((DATABASES / "profiles.json").read_text())
    # It named no network, and keeps the one that was the default.
    [far] = [profile for profile in replies["/profiles"]["profiles"] if profile["id"] == "far"]
    far["network"] = "open"
    with Service(world) as service:
        for route, expected in replies.items():
            assert narrowed(service.api.call("GET", route), expected) == expected
    assert set(before) <= set(execute(path, "SELECT * FROM records"))


def overwrite_header(path):
    path.write_bytes(b"x" * 100 + path.read_bytes()[100:])


def cut_short(path):
    path.write_bytes(path.read_bytes()[:6000])


def blank_the_index(path):
    [[page]] = execute(path, "SELECT rootpage FROM sqlite_master WHERE type = 'index'")
    with open(path, "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))


def garble_a_record(path):
    path.write_bytes(path.read_bytes().replace(b'{"name":"sums"', b'?"name":"sums"'))


def drop_the_table(path):
    execute(path, "DROP TABLE records")


@pytest.mark.parametrize("damage, saved", [
    (overwrite_header, []), (cut_short, []), (drop_the_table, []), (blank_the_index, NAMES),
    (garble_a_record, [name for name in NAMES if name != "sums"])])
def test_a_damaged_database_is_set_aside_and_what_is_readable_kept(world, damage, saved):
    path = install(world)
    damage(path)
    damaged = path.read_bytes()
    with Service(world) as service:
        service.restart()
        assert listed(service.api) == saved
    [aside] = world.state.glob("skerry.db.damaged-*")
    assert aside.read_bytes() == damaged
    assert world.log().count(f"was damaged, and has been kept as {aside}") == 1


@pytest.mark.lab
def test_a_newer_database_is_refused(world):
    path = install(world)
    execute(path, "PRAGMA user_version = 1000")
    before = path.read_bytes()
    message = f"{path} was written by a newer Skerry. Update Skerry to open it."

    for command in "serve", "list":
        done = skerry(world, command)
        assert done.returncode != 0 and message in done.stderr, done.stderr

    # Under another name, so that Window does not wait for a main menu.
    with Window(world, PROGRAM, program=shutil.which("env")) as window:
        window.find(re.compile(re.escape(message)), "label")
        window.screenshot("newer-database")
        window.close()
        wait_for(lambda: window.process.poll() is not None, "Skerry to end")
    assert (path.read_bytes(), list(world.state.glob("skerry.db?*"))) == (before, [])
