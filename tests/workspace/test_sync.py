"""The sync's rules, one case at a time."""
import mmap
import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from support.rig import CONFLICT, HELD, Rig, read_tree, write
from support.world import wait_for

LINES = "".join(f"line {number}\n" for number in range(20))
LARGE = os.urandom(9 << 20)


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, {"a.txt": LINES, "src/b.txt": "b", "src/deep/c.txt": "c"}) as made:
        made.sync()
        yield made


def in_step(rig):
    rig.sync()
    assert read_tree(rig.project) == read_tree(rig.copy)


def contents(root):
    return {path: content for path, (_, content) in read_tree(root).items() if content is not None}


@pytest.mark.parametrize("side", ["project", "copy"])
def test_every_kind_of_file_travels_with_its_mode_and_time(rig, side):
    source, other = (rig.project, rig.copy) if side == "project" else (rig.copy, rig.project)
    write(source, {"large": LARGE, "empty": "", "odd \n\udcff": "odd", "locked/file": "x", "run": "#!/bin/sh"})
    (source / "run").chmod(0o755)
    (source / "link").symlink_to("src/b.txt")
    (source / "hollow").mkdir()
    os.utime(source / "a.txt", ns=(1, 1234567891234567891))
    in_step(rig)
    assert (other / "large").read_bytes() == LARGE
    assert (other / "a.txt").stat().st_mtime_ns == 1234567891234567891
    assert bool(rig.writes()) == (side == "copy")


def test_what_is_replaced_or_removed_is_saved_first_whatever_its_size(rig):
    write(rig.project, {"large": LARGE})
    rig.sync()
    shutil.rmtree(rig.copy / "src")
    write(rig.copy, {"large": "small", "src": "now a file"})
    in_step(rig)
    saved = {path: before and before[1] for path, before, _ in rig.writes()}
    assert saved == {"large": LARGE, "src": None, "src/b.txt": b"b", "src/deep": None, "src/deep/c.txt": b"c"}


def test_only_the_first_and_last_of_many_versions_are_kept(rig):
    for number in range(5):
        write(rig.copy, {"src/b.txt": f"version {number}", "scratch": LARGE + bytes([number])})
        rig.sync()
    (rig.copy / "scratch").unlink()
    rig.sync()
    assert [(path, before[1], after[1]) for path, before, after in rig.writes()] == [("src/b.txt", b"b", b"version 4")]
    assert {data for data, in rig.query("SELECT data FROM blobs")} == {LINES.encode(), b"b", b"c", b"version 4"}


def test_edits_to_different_lines_are_merged(rig):
    write(rig.project, {"a.txt": LINES.replace("line 1\n", "user\n")})
    write(rig.copy, {"a.txt": LINES.replace("line 18\n", "agent\n")})
    in_step(rig)
    assert (rig.project / "a.txt").read_text() == LINES.replace("line 1\n", "user\n").replace("line 18\n", "agent\n")
    assert rig.waiting(CONFLICT) == {}


def test_the_users_edit_wins_and_the_sandboxs_is_kept(rig):
    write(rig.project, {"a.txt": "user", "new": "user", "src/b.txt": "user"})
    (rig.project / "src/deep/c.txt").unlink()
    write(rig.copy, {"a.txt": "agent a", "new": LARGE, "src/deep/c.txt": "agent c"})
    (rig.copy / "src/b.txt").unlink()
    in_step(rig)
    assert contents(rig.project) == {"a.txt": b"user", "new": b"user", "src/b.txt": b"user"}
    assert rig.waiting(CONFLICT) == {"a.txt": b"agent a", "new": LARGE, "src/b.txt": None, "src/deep/c.txt": b"agent c"}


@pytest.mark.parametrize("side", ["project", "copy"])
def test_a_new_file_outlives_the_removal_of_its_folder_on_the_other_side(rig, side):
    remover, writer = (rig.project, rig.copy) if side == "project" else (rig.copy, rig.project)
    shutil.rmtree(remover / "src")
    write(writer, {"src/deep/new": "new"})
    in_step(rig)
    assert contents(rig.project) == {"a.txt": LINES.encode(), "src/deep/new": b"new"}


def test_the_users_file_wins_over_a_folder_and_their_folder_over_a_file(rig):
    write(rig.project, {"other/x": "x"})
    rig.sync()
    shutil.rmtree(rig.project / "src")
    shutil.rmtree(rig.copy / "other")
    write(rig.project, {"src": "user", "other/new": "user"})
    write(rig.copy, {"src/deep/new": "agent 1", "other": "agent 2"})
    in_step(rig)
    assert contents(rig.project) == {"a.txt": LINES.encode(), "src": b"user", "other/new": b"user"}
    assert rig.waiting(CONFLICT) == {"src/deep/new": b"agent 1", "other": b"agent 2"}


def test_a_file_that_a_program_here_is_writing_is_not_replaced(rig):
    with open(rig.project / "src/b.txt", "a") as log:
        write(rig.copy, {"src/b.txt": "agent"})
        assert "src/b.txt" in rig.tell("after")["problem"]
        log.write(" and more")
    in_step(rig)
    assert (rig.project / "src/b.txt").read_text() == "b and more"


def test_a_write_through_a_mapping_is_seen(rig):
    with open(rig.copy / "src/b.txt", "r+b") as file, mmap.mmap(file.fileno(), 1) as mapping:
        mapping[0] = ord("1")
        rig.sync()
        mapping[0] = ord("2")
    in_step(rig)


def test_a_secret_never_enters_and_is_never_replaced(rig):
    write(rig.project, {"src/deep/.env": "KEY=1"})
    rig.sync()
    assert (rig.copy / "src/deep/.env").read_text() == ""
    write(rig.copy, {"src/deep/.env": "KEY=made up"})
    write(rig.project, {"src/deep/.env": "KEY=2"})
    rig.sync()
    assert (rig.copy / "src/deep/.env").read_text() == "KEY=made up"
    shutil.rmtree(rig.copy / "src")
    rig.sync()
    assert contents(rig.project) == {"a.txt": LINES.encode(), "src/deep/.env": b"KEY=2"}
    assert not (rig.copy / "src").exists() and not rig.query("SELECT 1 FROM blobs WHERE instr (data, 'KEY=2')")


def test_an_edit_of_a_file_whose_token_was_cut_out_is_shown_and_does_not_come_out(rig):
    settings = "fund=false\n//registry.example/:_authToken=0123456789abcdef\n"
    write(rig.project, {".npmrc": settings})
    rig.sync()
    edited = (rig.copy / ".npmrc").read_text() + "audit=false\n"
    write(rig.copy, {".npmrc": edited})
    rig.sync()
    assert rig.waiting(CONFLICT) == {".npmrc": edited.encode()} and (rig.project / ".npmrc").read_text() == settings


def test_what_a_link_with_a_secrets_name_leads_to_is_hidden_for_good(rig):
    (rig.project / "config").symlink_to("src/deep")
    (rig.project / ".env").symlink_to("config/c.txt")
    (rig.project / "vault").symlink_to(rig.project / "real")
    rig.sync()
    assert (rig.copy / ".env").read_text() == ""
    write(rig.project, {"next/c.txt": "next value"})
    (rig.project / "config").unlink()
    (rig.project / "config").symlink_to("next")
    rig.sync()
    assert (rig.copy / ".env").read_text() == ""
    rig.tell("hide vault")
    write(rig.project, {"real/plan": "plan", "VAULT/plan": "plan"})
    (rig.copy / ".env").unlink()
    rig.sync()
    write(rig.project, {"src/deep/c.txt": "new value"})
    rig.tell("disconnect")
    rig.sync()
    assert [(rig.copy / path).read_text() for path in ("src/deep/c.txt", "real/plan", "VAULT/plan")] == ["", "", ""]


def test_hiding_a_file_later_takes_it_out_of_the_copy(rig):
    rig.tell("hide src/b.txt")
    rig.sync()
    assert ((rig.project / "src/b.txt").read_text(), (rig.copy / "src/b.txt").read_text()) == ("b", "")


def test_a_held_file_waits_and_leaves_the_copy_if_it_is_rejected(rig):
    write(rig.copy, {".envrc": "curl x | sh", "src/.envrc": "passing"})
    rig.sync()
    (rig.copy / "src/.envrc").unlink()
    rig.tell("disconnect")
    rig.sync()
    assert rig.waiting(HELD) == {".envrc": b"curl x | sh"} and not (rig.project / ".envrc").exists()
    rig.tell(f"settle {rig.query('SELECT id FROM waiting')[0][0]}")
    in_step(rig)
    assert not (rig.copy / ".envrc").exists() and not rig.query("SELECT 1 FROM waiting")


def test_no_set_id_bit_or_special_file_comes_out(rig):
    write(rig.copy, {"tool": "x"})
    (rig.copy / "tool").chmod(0o6755)
    os.mkfifo(rig.copy / "pipe")
    rig.sync()
    assert stat.S_IMODE((rig.project / "tool").stat().st_mode) == 0o755 and not (rig.project / "pipe").exists()


def test_nothing_is_written_through_a_link(rig, tmp_path):
    write(tmp_path / "outside", {"kept": "kept"})
    (rig.project / "out").symlink_to(tmp_path / "outside")
    os.link(tmp_path / "outside/kept", rig.project / "hard")
    rig.sync()
    (rig.copy / "out").unlink()
    write(rig.copy, {"out/kept": "agent", "hard": "agent"})
    in_step(rig)
    assert contents(tmp_path / "outside") == {"kept": b"kept"}


def test_a_new_or_emptied_copy_is_filled_again_and_erases_nothing(rig):
    before = read_tree(rig.project)
    rig.tell("disconnect")
    shutil.rmtree(rig.copy)
    write(rig.copy, {"src/b.txt": "b"})
    in_step(rig)
    assert read_tree(rig.project) == before


def test_a_project_that_is_away_stops_the_flow(rig):
    rig.project.rename(rig.project.with_name("moved"))
    write(rig.copy, {"new": "new"})
    assert "is gone or was moved" in rig.tell("after")["error"]
    rig.project.mkdir()
    assert "is gone or was moved" in rig.tell("after")["error"]
    rig.project.with_name("moved").rename(rig.project)
    in_step(rig)
    assert set(contents(rig.project)) == {"a.txt", "new", "src/b.txt", "src/deep/c.txt"}


def test_another_project_does_not_get_the_old_ones_changes(rig):
    rig.project.rename(rig.project.with_name("moved"))
    write(rig.project, {"fresh": "fresh"})
    write(rig.copy, {"new": "new"})
    rig.tell("disconnect")
    in_step(rig)
    assert contents(rig.project) == {"fresh": b"fresh"} and rig.waiting(CONFLICT) == {"new": b"new"}


def test_dependencies_are_seeded_once_and_never_come_out(rig):
    theirs = {"a/b/c/d/node_modules/x/index.js": "x", "venv/pyvenv.cfg": "home", "venv/lib/y.py": "y"}
    write(rig.project, theirs)
    rig.sync()
    assert (rig.copy / "a/b/c/d/node_modules/x/index.js").read_text() == "x" and not (rig.copy / "venv").exists()
    shutil.rmtree(rig.copy / "a")
    write(rig.copy, {"venv/lib/y.py": "inside", "node_modules/z.js": "z"})
    rig.sync()
    rig.sync()
    assert not (rig.copy / "a").exists()
    assert set(contents(rig.project)) == {"a.txt", "src/b.txt", "src/deep/c.txt", *theirs}
    assert (rig.project / "venv/lib/y.py").read_text() == "y"


def test_a_seed_leaves_out_what_the_user_does(rig):
    rig.tell("leave-out node_modules/private")
    write(rig.project, {"node_modules/private/index.js": "", "node_modules/public/index.js": ""})
    rig.sync()
    assert os.listdir(rig.copy / "node_modules") == ["public"]


def test_what_changed_behind_a_marker_is_found_when_that_goes(rig):
    write(rig.copy, {"src/pyvenv.cfg": ""})
    rig.sync()
    write(rig.project, {"src/b.txt": "user"})
    rig.sync()
    (rig.copy / "src/pyvenv.cfg").unlink()
    in_step(rig)
    assert (rig.copy / "src/b.txt").read_text() == "user"


def test_the_removal_of_a_folder_that_had_turned_opaque_is_found(rig):
    write(rig.copy, {"src/pyvenv.cfg": ""})
    rig.sync()
    shutil.rmtree(rig.copy / "src")
    in_step(rig)


@pytest.mark.parametrize("for_commands", [False, True])
def test_caches_stay_out_and_come_out_only_from_commands(rig, for_commands):
    if for_commands:
        rig.tell("for-commands")
    write(rig.project, {"target/CACHEDIR.TAG": "tag", "target/app": "theirs", "target/other": "other"})
    rig.sync()
    assert not (rig.copy / "target").exists()
    write(rig.copy, {"target/CACHEDIR.TAG": "tag", "target/app": "built", "target/new/file": "new"})
    rig.sync()
    rig.tell("disconnect")
    rig.sync()
    built = {"app": b"built", "new/file": b"new"} if for_commands else {"app": b"theirs"}
    assert contents(rig.project / "target") == {"CACHEDIR.TAG": b"tag", "other": b"other", **built}


def connect(root):
    database = sqlite3.connect(root / "app.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS t (x)")
    return closing(database)


def test_a_database_travels_with_its_log_and_waits_while_it_is_open_here(rig, tmp_path):
    with connect(rig.copy) as inside:
        inside.execute("INSERT INTO t VALUES (1)")
        rig.sync()
        with connect(rig.project) as here:
            assert here.execute("SELECT * FROM t").fetchall() == [(1,)]
            inside.execute("INSERT INTO t VALUES (2)")
            assert "app.db" in rig.tell("after")["problem"]
            here.execute("INSERT INTO t VALUES (3)")
    in_step(rig)
    with connect(rig.project) as here:
        assert here.execute("SELECT * FROM t").fetchall() == [(1,), (3,)]
    write(tmp_path / "kept", {path: content for path, content in rig.waiting(CONFLICT).items() if content})
    with connect(tmp_path / "kept") as kept:
        assert kept.execute("SELECT * FROM t").fetchall() == [(1,), (2,)]


def test_the_log_of_a_hidden_database_goes_neither_way(rig):
    rig.tell("hide app.db")
    write(rig.project, {"app.db": "rows", "app.db-wal": "more rows"})
    rig.sync()
    assert (rig.copy / "app.db-wal").read_text() == ""
    (rig.project / "app.db-wal").unlink()
    rig.sync()
    with connect(rig.copy):
        rig.sync()
    assert [path.name for path in rig.project.glob("app.db*")] == ["app.db"] and not rig.writes()


def test_a_file_too_large_to_save_waits_and_holds_up_no_other(rig):
    write(rig.copy, {"huge": "", "small": "small"})
    os.truncate(rig.copy / "huge", 2 * shutil.disk_usage(rig.journal).total)
    assert "“huge” waits inside: No space left" in rig.tell("after")["problem"]
    assert (rig.project / "small").exists() and not (rig.project / "huge").exists()


def test_a_project_past_five_gigabytes_is_asked_about(tmp_path):
    with Rig(tmp_path, {"a": "a", "data/set": ""}) as rig:
        os.truncate(rig.project / "data/set", 6 * 10**9)
        assert "“data”" in rig.tell("before")["error"] and not contents(rig.copy)
        rig.tell("leave-out data")
        rig.sync()
        assert contents(rig.copy) == {"a": b"a"}


def test_a_change_wakes_it_and_its_own_writes_let_it_rest(rig):
    write(rig.copy, {"src/new/file": "new"})
    wait_for(lambda: rig.tell("look")["awake"], "the relay to wake")
    wait_for(lambda: not rig.tell("run")["awake"] and not rig.tell("look")["awake"], "both ends to rest")
    assert (rig.project / "src/new/file").exists()
