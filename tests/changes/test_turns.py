"""Checkpoints around the real agent, with Postgres and Redis beside it."""
import os
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service, skerry
from support.world import docker, wait_for

NAME = "turns"


class Sandbox:
    def __init__(self, world, service, model):
        self.world, self.service, self.api = world, service, service.api
        self.project = world.project(files={"README": "hello\n", "src/app.js": "one\ntwo\n", ".gitignore": "*.log\n"})
        (self.project / "src/blob").write_bytes(os.urandom(100_000))
        (self.project / "src/blob").chmod(0o750)
        (self.project / os.fsdecode(b"odd \xff\nname")).write_text("odd")
        (self.project / "link").symlink_to("src/app.js")
        (self.project / "empty").mkdir(0o700)
        subprocess.run("git init -qb main . && git init -qb main nested && echo in >nested/file", shell=True,
                       cwd=self.project, check=True)
        self.id = self.api.create(NAME, self.project, providers=[model.provider], services=["postgres", "redis"],
                                  permissions={"bash": "allow", "edit": "allow"})["sandboxId"]
        self.sidecars = self.api.info(NAME)["sidecars"]

    def get(self, route, **body):
        return self.api.call("GET", f"/sandboxes/{NAME}/{route}", body)

    def kinds(self):
        return [checkpoint["kind"] for checkpoint in self.get("checkpoints")]

    def turn(self, command):
        self.api.chat(NAME, f"bash {command}")
        wait_for(lambda: self.kinds()[-1] == "idle", "the turn to end")

    def changes(self):
        return {change["path"]: change for change in self.get("diff")["changes"]}

    def undo(self, **body):
        return self.api.call("POST", f"/sandboxes/{NAME}/undo", body)

    def sidecar(self, service, *command):
        return docker("exec", self.sidecars[service], *command)

    def sql(self, statement):
        return self.sidecar("postgres", "psql", "-XAtqU", "sandbox", "-v", "ON_ERROR_STOP=1", "-c", statement)

    def redis(self, *command):
        return self.sidecar("redis", "redis-cli", *command)

    def files(self):
        def describe(path):
            mode = path.lstat().st_mode
            return mode, path.readlink() if stat.S_ISLNK(mode) else stat.S_ISREG(mode) and path.read_bytes()

        return {path: describe(path) for path in self.project.rglob("*")}


@pytest.fixture(scope="module")
def box(shared_world, model):
    with Service(shared_world) as service:
        yield Sandbox(shared_world, service, model)


def test_a_new_sandbox_has_a_checkpoint_and_nothing_to_undo(box):
    wait_for(lambda: box.kinds() == ["first"])
    refused = skerry(box.world, "undo", NAME)
    assert refused.returncode != 0 and "no prompt yet" in refused.stderr


def test_removing_the_project_is_undone_byte_for_byte(box):
    before = box.files()
    count = len(box.kinds())
    box.turn("rm -rf /workspace")
    assert os.listdir(box.project) == [".git"]
    assert box.kinds()[count:] == ["prompt", "idle"]
    assert "-two\n" in skerry(box.world, "diff", NAME).stdout

    assert skerry(box.world, "undo", NAME).returncode == 0
    assert box.files() == before


def test_one_undo_takes_back_a_migration_with_its_code(box):
    box.sql("CREATE TABLE users (id serial PRIMARY KEY, name text);"
            "INSERT INTO users (name) VALUES ('Zoë'), (E'a\\n\\\\.');"
            "ALTER DATABASE sandbox SET work_mem = '7MB'")
    box.redis("set", "odd \"key\"\n", "väl\\ue")
    box.redis("set", "session", "1", "ex", "9000")
    box.redis("-n", "3", "rpush", "queue", "a", "b")
    box.turn("echo 'DROP TABLE users; CREATE TABLE people ()' >migrate.sql && psql -f migrate.sql"
             " && redis-cli flushall && redis-cli set junk 1")
    assert box.sql("SELECT to_regclass('users')") == "" and box.redis("keys", "*") == "junk"
    assert list(box.changes()) == ["PostgreSQL data", "Redis data", "migrate.sql"]

    # An application that holds a connection must not stand in the way.
    box.api.exec(NAME, "nohup psql -c 'SELECT pg_sleep(600)' >/dev/null 2>&1 &")
    wait_for(lambda: box.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    outcome = box.undo()
    assert outcome["success"], outcome
    assert not (box.project / "migrate.sql").exists()
    assert box.sql("INSERT INTO users DEFAULT VALUES; SELECT * FROM users ORDER BY id") == "1|Zoë\n2|a\n\\.\n3|"
    assert box.sql("SELECT to_regclass('people'), current_setting('work_mem')") == "|7MB"
    assert box.sql("SELECT count(*) FROM pg_database WHERE datname LIKE 'skerry%'") == "0"
    assert box.redis("get", "odd \"key\"\n") == "väl\\ue" and box.redis("exists", "junk") == "0"
    assert 8000 < int(box.redis("ttl", "session")) <= 9000
    assert box.redis("-n", "3", "lrange", "queue", "0", "-1") == "a\nb"


def test_data_that_cannot_be_loaded_changes_nothing(box):
    box.sql("CREATE ROLE reader; CREATE TABLE notes (); GRANT SELECT ON notes TO reader")
    box.turn("psql -c 'DROP TABLE notes; DROP ROLE reader; CREATE TABLE later ()'")
    [left] = box.undo()["left"]
    assert left["path"] == "PostgreSQL data" and "reader" in left["reason"]
    assert box.sql("SELECT to_regclass('later'), to_regclass('notes')") == "later|"


def test_a_dropped_database_comes_back(box):
    box.sql("CREATE TABLE kept AS SELECT 42")
    box.turn("psql -d postgres -c 'DROP DATABASE sandbox'")
    assert box.undo()["restored"] == ["PostgreSQL data"]
    assert box.sql("SELECT * FROM kept") == "42"


def test_data_past_the_limit_is_said_to_be_left_out(box):
    box.sql("CREATE TABLE big AS SELECT repeat('x', 1000000) FROM generate_series(1, 51)")
    box.turn("psql -c 'DROP TABLE big'")
    outcome = box.undo()
    assert outcome["restored"] == []
    assert [(gap["path"], gap["reason"]) for gap in outcome["uncovered"]] == [
        ("PostgreSQL data", "Too large for a checkpoint")]


def test_nothing_is_restored_while_the_agent_works(box):
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(box.turn, "touch started; until [ -e go ]; do sleep 0.1; done")
        try:
            wait_for((box.project / "started").exists)
            assert list(box.changes()) == ["started"]
            assert box.api.request("POST", f"/sandboxes/{NAME}/undo")[0] == 409
        finally:
            (box.project / "go").touch()
        turn.result()
    assert box.undo()["restored"] == ["go", "started"]


def test_a_prompt_typed_outside_skerry_is_a_turn(box):
    count = len(box.kinds())
    with ThreadPoolExecutor() as pool:
        typed = pool.submit(box.api.exec, NAME, "echo 'bash until [ -e go ]; do sleep 0.1; done; touch typed' |"
                            " opencode run --attach http://127.0.0.1:4096 -m test/scripted")
        try:
            wait_for(lambda: typed.done() or box.kinds()[count:] == ["prompt"])
        finally:
            (box.project / "go").touch()
        typed.result()
    wait_for(lambda: box.kinds()[count:] == ["prompt", "idle"])
    assert "bash until" in box.get("checkpoints")[count]["description"]
    assert box.undo()["restored"] == ["go", "typed"]


def test_a_failed_checkpoint_is_told_and_no_other_turn_is_undone(box):
    box.turn("touch earlier")
    index = box.world.state / "checkpoints" / box.id / "checkpoints.json"
    saved = index.read_bytes()
    index.unlink()
    index.mkdir()
    assert box.api.chat(NAME, "say still here")["text"] == "still here"
    assert "A checkpoint could not be taken" in box.world.log()
    box.kinds()
    index.rmdir()
    index.write_bytes(saved)

    refused = skerry(box.world, "undo", NAME)
    assert refused.returncode != 0 and "before the last prompt" in refused.stderr
    assert (box.project / "earlier").exists()


def test_undo_works_after_a_restart_and_while_stopped(box):
    box.turn("echo three >>src/app.js; redis-cli set late 1")
    box.api.stop(NAME)
    box.service.restart()
    outcome = box.undo()
    assert outcome["restored"] == ["src/app.js"]
    assert {left["path"]: left["reason"] for left in outcome["left"]} == {"Redis data": "The service is not running"}
    assert (box.project / "src/app.js").read_text() == "one\ntwo\n"


def test_deleting_the_sandbox_removes_its_checkpoints(box):
    assert os.listdir(box.world.state / "checkpoints") == [box.id]
    box.api.delete(NAME)
    wait_for(lambda: not os.listdir(box.world.state / "checkpoints"))
    assert (box.project / "README").exists()
