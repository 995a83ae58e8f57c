"""What ordinary programs do to a project or its copy while the sync runs."""
import shutil
import sqlite3
from contextlib import closing

import pytest

from support.rig import CONFLICT, HELD, Rig, write


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, {"a.txt": "a", "src/b.txt": "b"}) as made:
        made.sync()
        yield made


def connect(root):
    database = sqlite3.connect(root / "app.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (x); SELECT * FROM t")
    return closing(database)


def test_the_draft_of_a_secret_that_is_being_saved_does_not_enter(rig):
    rig.tell("hide src/plan.md")
    write(rig.project, {".env": "KEY=1", "secrets.yml": "key: 1", "src/plan.md": "plan"})
    rig.sync()
    drafts = [".goutputstream-4XJ2Z1", "sedq8RtxA", ".tmpa1B2c3", "secrets.yml.K3ZP01", ".secrets.yml.aBcdEf",
              "secrets.yml___jb_tmp___", "secrets.yml.tmp.412.1767225600", "src/plan.md~", "src/.plan.md.swp",
              "src/#plan.md#"]
    others = ["sediments", "a.txt~", "a.txt.K3ZP01", "credentials.svelte", ".env.example.bak", "docs/sedq8RtxA", "..1"]
    write(rig.project, dict.fromkeys(drafts + others, "KEY=2"))
    rig.sync()
    assert [name for name in drafts + others if (rig.copy / name).read_text()] == others


def test_a_log_that_both_sides_write_is_one_conflict_however_long_it_waits(rig):
    with open(rig.copy / "log", "wb", buffering=0) as log:
        write(rig.project, {"log": "user\n"})
        for _ in range(3):
            log.write(b"agent\n")
            assert "“log” waits" in rig.tell("after")["problem"]
    rig.sync()
    assert [rig.content(oid) for oid, in rig.query("SELECT oid FROM waiting")] == [b"agent\n" * 3]


def test_looking_at_a_database_is_no_change_to_it(rig):
    with connect(rig.project):
        pass
    rig.sync()
    with connect(rig.project):
        rig.sync()
        with connect(rig.copy) as inside:
            rig.sync()
            inside.execute("INSERT INTO t VALUES (1)")
        assert "app.db" in rig.tell("after")["problem"]
    rig.sync()
    with connect(rig.project) as here:
        assert here.execute("SELECT * FROM t").fetchall() == [(1,)] and not rig.waiting(CONFLICT)


@pytest.mark.parametrize("size", [1, 5 << 20])
def test_a_query_here_does_not_take_a_database_from_the_server_inside(rig, size):
    with connect(rig.project) as here:
        here.execute("CREATE TABLE padding AS SELECT zeroblob (?)", [size])
    rig.sync()
    with connect(rig.copy) as inside:
        for number in range(1, 4):
            inside.execute("INSERT INTO t VALUES (?)", [number])
            rig.sync()
            with connect(rig.project) as here:
                assert here.execute("SELECT count (*) FROM t").fetchall() == [(number,)]
            if number == 1:
                rig.sync()
    rig.sync()
    assert not rig.waiting(CONFLICT)


def test_the_log_of_a_database_that_is_left_out_goes_neither_way(rig):
    rig.tell("leave-out app.db")
    write(rig.project, {"app.db": "rows", "app.db-journal": "more rows"})
    write(rig.copy, {"app.db": "other rows", "app.db-wal": "more of those"})
    rig.sync()
    assert not (rig.project / "app.db-wal").exists() and not (rig.copy / "app.db-journal").exists()


def test_a_held_file_outlives_its_copy(rig):
    write(rig.copy, {".envrc": "use flake"})
    rig.sync()
    rig.tell("disconnect")
    shutil.rmtree(rig.copy)
    rig.copy.mkdir()
    rig.sync()
    assert rig.waiting(CONFLICT) == {".envrc": b"use flake"} and not (rig.project / ".envrc").exists()


def test_what_a_link_with_a_held_name_leads_to_is_held(rig):
    (rig.project / ".mcp.json").symlink_to("a.txt")
    (rig.project / ".vscode").symlink_to("src")
    rig.sync()
    write(rig.copy, {".mcp.json": "server", ".vscode/tasks.json": "task", "src/b.txt": "edited"})
    rig.sync()
    assert rig.waiting(HELD) == {"a.txt": b"server", "src/tasks.json": b"task"}
    assert [path for path, _, _ in rig.writes()] == ["src/b.txt"]


def test_what_went_from_the_copy_while_it_was_left_out_is_not_deleted_here(rig):
    rig.tell("leave-out src")
    rig.sync()
    shutil.rmtree(rig.copy / "src")
    rig.kill()
    rig.sync()
    assert (rig.project / "src/b.txt").read_text() == (rig.copy / "src/b.txt").read_text() == "b"


def test_a_file_that_cannot_replace_a_folder_inside_is_told_of(rig):
    write(rig.copy, {"src/__pycache__/b.pyc": "b"})
    shutil.rmtree(rig.project / "src")
    write(rig.project, {"src": "now a file"})
    assert "“src” could not be copied" in rig.tell("after").get("problem", "")
    shutil.rmtree(rig.copy / "src/__pycache__")
    rig.sync()
    assert (rig.copy / "src").read_text() == "now a file"


def test_a_link_is_no_longer_held_once_its_folder_is_known_as_an_environment(rig):
    (rig.copy / "src/python").symlink_to("/usr/bin/python3")
    rig.sync()
    write(rig.copy, {"src/pyvenv.cfg": ""})
    rig.sync()
    assert not rig.waiting(HELD)
    (rig.copy / "src/pyvenv.cfg").unlink()
    rig.sync()
    assert list(rig.waiting(HELD)) == ["src/python"]


def test_a_held_file_that_a_stash_took_away_comes_back_only_as_it_was(rig):
    names = [".envrc", ".mcp.json", ".exrc"]
    write(rig.project, dict.fromkeys(names, "mine"))
    rig.sync()
    for path in rig.copy / ".envrc", rig.copy / ".mcp.json", rig.project / ".exrc":
        path.unlink()
    rig.sync()
    write(rig.copy, {".envrc": "mine", ".mcp.json": "other", ".exrc": "mine"})
    rig.sync()
    assert set(rig.waiting(HELD)) == {".mcp.json", ".exrc"} and (rig.project / ".envrc").read_text() == "mine"
