"""Checkpoints around the real agent, with Postgres and Redis beside it."""
import os
import sqlite3
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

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

    def sql(self, *statements, database="sandbox"):
        return self.sidecar("postgres", "env", f"PGDATABASE={database}", "psql", "-XAtqU", "sandbox", "-v",
                            "ON_ERROR_STOP=1", *(f"--command={statement}" for statement in statements))

    def cluster(self):
        """All of Postgres, in the words of its own tool."""
        lines = self.sidecar("postgres", "pg_dumpall", "-U", "sandbox").splitlines()
        return [line for line in lines if not line.startswith(("\\restrict", "\\unrestrict"))]

    def scratch(self):
        return self.sql("SELECT datname FROM pg_database WHERE datname LIKE 'skerry%'"
                        " UNION SELECT rolname FROM pg_roles WHERE rolname LIKE 'skerry%'")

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
    assert sorted(os.listdir(box.project)) == [".git", "nested"] and os.listdir(box.project / "nested") == [".git"]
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
    assert "+CREATE TABLE public.people" in box.changes()["PostgreSQL data"]["patch"]
    assert "+0 junk string" in box.changes()["Redis data"]["patch"]

    # An application that holds a connection must not stand in the way.
    box.api.exec(NAME, "nohup psql -c 'SELECT pg_sleep(600)' >/dev/null 2>&1 &")
    wait_for(lambda: box.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
    # Nor must one that keeps connecting.
    box.api.exec(NAME, "touch /tmp/knock; while [ -e /tmp/knock ]; do psql -c ''; done >/dev/null 2>&1 &")
    outcome = box.undo()
    box.api.exec(NAME, "rm /tmp/knock")
    assert outcome["success"], outcome
    assert not (box.project / "migrate.sql").exists()
    assert box.sql("INSERT INTO users DEFAULT VALUES; SELECT * FROM users ORDER BY id") == "1|Zoë\n2|a\n\\.\n3|"
    assert box.sql("SELECT to_regclass('people'), current_setting('work_mem')") == "|7MB"
    assert box.scratch() == ""
    assert box.redis("get", "odd \"key\"\n") == "väl\\ue" and box.redis("exists", "junk") == "0"
    assert 8000 < int(box.redis("ttl", "session")) <= 9000
    assert box.redis("-n", "3", "lrange", "queue", "0", "-1") == "a\nb"


def test_every_database_and_role_comes_back(box):
    box.sql("""CREATE ROLE "o'w ner" LOGIN PASSWORD 'word' VALID UNTIL '2099-01-01'; CREATE ROLE team;
            COMMENT ON ROLE team IS E'two\\nlines'; GRANT team TO "o'w ner" WITH ADMIN OPTION; CREATE ROLE guest;
            GRANT team TO guest GRANTED BY "o'w ner"; ALTER ROLE guest SET search_path = a, "b c";
            GRANT SET ON PARAMETER log_statement TO team; CREATE TABLE notes (); ALTER TABLE notes OWNER TO team""",
            "CREATE DATABASE app_dev OWNER team", "REVOKE ALL ON DATABASE app_dev FROM PUBLIC",
            "GRANT CONNECT ON DATABASE app_dev TO guest", "ALTER ROLE guest IN DATABASE app_dev SET work_mem = '5MB'",
            """CREATE DATABASE "host=ü 'x'" TEMPLATE template0 ENCODING LATIN1 LOCALE 'C' IS_TEMPLATE true""",
            "CREATE DATABASE shut")
    for database in "app_dev", "shut":
        box.sql("CREATE TABLE kept AS SELECT 42", database=database)
    box.sql("ALTER DATABASE shut ALLOW_CONNECTIONS false")
    before = box.cluster()
    (box.project / "wreck.sql").write_text("""
        DROP DATABASE app_dev; DROP DATABASE shut; DROP DATABASE postgres; DROP ROLE guest; DROP OWNED BY team;
        DROP ROLE team; ALTER ROLE "o'w ner" SUPERUSER PASSWORD NULL; CREATE ROLE extra; GRANT pg_monitor TO extra;
        CREATE DATABASE more OWNER extra; ALTER ROLE sandbox SET default_transaction_read_only = on;""")
    box.turn("psql -v ON_ERROR_STOP=1 -f wreck.sql")
    assert box.sql("SELECT to_regrole('team'), to_regrole('extra')") == "|extra"

    outcome = box.undo()
    assert outcome["success"] and outcome["restored"] == ["PostgreSQL data"], outcome
    assert box.cluster() == before
    box.sql("ALTER DATABASE shut ALLOW_CONNECTIONS true")
    assert box.sql("TABLE kept", database="shut") == "42"
    box.sql("DROP DATABASE shut", "DROP DATABASE app_dev", """ALTER DATABASE "host=ü 'x'" IS_TEMPLATE false""",
            """DROP DATABASE "host=ü 'x'" """)


def test_data_that_cannot_be_loaded_changes_nothing(box):
    box.sql("CREATE ROLE reader; CREATE FUNCTION fits(int) RETURNS bool RETURN true;"
            "CREATE TABLE strict (n int CHECK (fits(n))); INSERT INTO strict VALUES (1);"
            "CREATE OR REPLACE FUNCTION fits(int) RETURNS bool RETURN false")
    box.turn("psql -c 'DROP TABLE strict; DROP ROLE reader; CREATE TABLE later ()'")
    before = box.cluster()
    [left] = box.undo()["left"]
    assert left["path"] == "PostgreSQL data" and "strict_n_check" in left["reason"]
    assert box.cluster() == before


def test_turns_are_undone_one_after_another(box):
    box.sql("CREATE TABLE kept AS SELECT 42", "CREATE SEQUENCE tickets", "SELECT nextval('tickets')")
    box.redis("sadd", "many", *(f"m{i}" for i in range(600)))
    box.turn("psql -c \"SELECT nextval('tickets')\"; redis-cli sadd many more")
    first = box.get("diff")["checkpoint"]
    box.turn("psql -d postgres -c 'DROP DATABASE sandbox'; redis-cli del many")
    assert box.undo()["restored"] == ["PostgreSQL data", "Redis data"]
    assert box.undo(checkpoint=first)["restored"] == ["PostgreSQL data", "Redis data"]
    assert box.sql("SELECT *, nextval('tickets') FROM kept") == "42|2" and box.redis("scard", "many") == "600"


def test_redis_comes_back_with_more_than_its_keys_and_keeps_it(box):
    box.redis("function", "load", "#!lua name=lib\nredis.register_function('answer', function() return 42 end)")
    box.turn("redis-cli function flush")
    assert box.undo()["restored"] == ["Redis data"]
    assert box.redis("role").split()[0] == "master"
    box.api.restart(NAME)
    assert box.redis("fcall", "answer", "0") == "42"


def test_a_key_that_expires_is_no_change(box):
    box.redis("hset", "mixed", "stays", "1", "goes", "2")
    box.redis("eval", "redis.call('set', 'brief', 1, 'ex', 3) redis.call('hexpire', 'mixed', 3, 'fields', 1, 'goes')",
              "0")
    # Saving moves the count of changes, so the data itself is compared.
    box.turn("while redis-cli exists brief | grep -q 1; do sleep 0.1; done; redis-cli save")
    assert box.changes() == {}


def test_data_that_was_not_saved_fails_the_undo(box):
    box.redis("config", "set", "requirepass", "word")
    try:
        box.turn("redis-cli -a word set unseen 1")
        undone = skerry(box.world, "undo", NAME)
    finally:
        box.redis("-a", "word", "config", "set", "requirepass", "")
    assert undone.returncode == 1
    assert "Redis data" in undone.stdout + undone.stderr and "did not hand over" in undone.stdout + undone.stderr


def test_800000_rows_come_back_even_after_a_restore_that_was_killed(box):
    def count_dumps():
        return (box.sql("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'crowd'"),
                [line for line in box.redis("info", "commandstats").split() if "eval_ro" in line or "sync" in line])

    # Loading this table waits while the file is there.
    box.sql("CREATE FUNCTION pass() RETURNS bool LANGUAGE plpgsql AS $$ BEGIN"
            " WHILE (pg_stat_file('/dev/shm/hold', true)).size = 0 LOOP PERFORM pg_sleep(0.05); END LOOP;"
            " RETURN true; END $$; CREATE TABLE barrier (n int CHECK (pass())); INSERT INTO barrier VALUES (1);"
            "CREATE ROLE keeper; CREATE TABLE crowd (id int PRIMARY KEY, name text) WITH (autovacuum_enabled = off);"
            "INSERT INTO crowd SELECT i, repeat(md5(i::text), 2) FROM generate_series(1, 800000) i")
    checksum = "SELECT count(*), sum(hashtext(id || name)) FROM crowd"
    before = box.sql(checksum)
    box.turn("true")
    # Autovacuum's statistics are commits too, so one turn may be unlucky.
    wait_for(lambda: (dumps := count_dumps(), box.turn("true"), count_dumps() == dumps)[-1], "a turn without a dump")

    box.turn("psql -c 'DELETE FROM crowd; DROP ROLE keeper'")
    box.sidecar("postgres", "touch", "/dev/shm/hold")
    with box.api.connect() as connection:
        connection.send("POST", f"/sandboxes/{NAME}/undo")
        wait_for(lambda: box.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"), "the load")
        box.service.kill()
    box.sidecar("postgres", "rm", "/dev/shm/hold")
    wait_for(lambda: box.scratch() + box.sql("SELECT to_regrole('keeper')") == "", "the clean-up")
    assert box.sql("SELECT count(*) FROM crowd") == "0"

    box.service.start()
    wait_for(lambda: box.api.info(NAME)["status"] == "running")
    assert skerry(box.world, "undo", NAME).returncode == 0
    assert box.sql(checksum) == before and box.sql("SELECT to_regrole('keeper')") == "keeper"
    box.sql("DROP TABLE crowd")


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
    assert box.undo()["restored"] == ["started"]
    (box.project / "go").unlink()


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
    assert box.undo()["restored"] == ["typed"]
    (box.project / "go").unlink()


def test_a_turn_that_outlasts_skerry_is_one_turn(box):
    count = len(box.kinds())
    with box.api.connect() as connection:
        connection.send("POST", f"/sandboxes/{NAME}/chat",
                        {"message": "bash touch one; until [ -e /tmp/on ]; do sleep 0.1; done; touch two"})
        wait_for((box.project / "one").exists)
        box.service.kill()
    box.service.start()
    wait_for(lambda: any(session["busy"] for session in box.get("sessions")))
    box.api.exec(NAME, "touch /tmp/on")
    wait_for(lambda: box.kinds()[-1] == "idle")
    assert box.kinds()[count:] == ["prompt", "idle"]
    assert box.undo()["restored"] == ["one", "two"]


def test_sessions_that_overlap_are_one_turn(box):
    count = len(box.kinds())
    with ThreadPoolExecutor() as pool:
        chats = [pool.submit(box.api.chat, NAME, f"bash touch at{n}; until [ -e at0 -a -e at1 -a -e at2 ];"
                                                 " do sleep 0.1; done") for n in range(3)]
    assert all(chat.result()["synced"] for chat in chats)
    wait_for(lambda: box.kinds()[count:] == ["prompt", "idle"])
    asked = skerry(box.world, "undo", NAME)
    assert asked.returncode == 4 and "3 turns" in asked.stderr and (box.project / "at0").exists()
    assert box.undo(conflicts="skip")["restored"] == ["at0", "at1", "at2"]


def test_what_a_background_process_deletes_after_the_turn_comes_back(box):
    box.turn("touch before")
    box.turn("nohup sh -c 'until [ -e now ]; do sleep 0.1; done; rm README' >/dev/null 2>&1 &")
    (box.project / "now").touch()
    wait_for(lambda: not (box.project / "README").exists())
    assert list(box.changes()) == ["README"] and box.get("checkpoints")[-1]["changes"] == 1
    assert box.undo()["restored"] == ["README"]
    assert box.api.exec(NAME, "cat README") == "hello"

    box.turn("true")
    assert skerry(box.world, "undo", cwd=box.project / "src").returncode == 0
    assert not (box.project / "before").exists()


def test_a_held_file_is_mentioned_and_waits_for_a_yes(box):
    def review(*arguments):
        return skerry(box.world, "review", *arguments, cwd=box.project / "src")

    said = skerry(box.world, "chat", NAME, "bash echo run | tee .envrc src/.envrc")
    assert said.returncode == 0 and f"2 files wait for you: skerry review {NAME}" in said.stderr
    assert "2 files wait" in skerry(box.world, "diff", NAME).stderr
    assert "+run\n" in review().stdout and not (box.project / ".envrc").exists()
    assert review("--accept", "nothing").returncode == 3
    assert box.api.request("POST", f"/sandboxes/{NAME}/waiting/accept", {"ids": ["all"]})[0] == 400

    assert review("--accept", ".envrc").stdout == "Accepted:\n  src/.envrc\n"
    assert review("--reject-all").stdout == "Rejected:\n  .envrc\n"
    assert (box.project / "src/.envrc").read_text() == "run\n"
    assert box.api.exec(NAME, "find . -name .envrc") == "./src/.envrc"
    assert "Nothing waits" in review().stderr


def test_commands_and_the_agent_each_undo_their_own(box):
    def here(*arguments):
        return skerry(box.world, *arguments, cwd=box.project / "src")

    box.turn("touch agents")
    assert here("run", "--", "sh", "-c", "rm app.js; touch commands").returncode == 0
    assert here("run", "--", "true").returncode == 0
    assert "-two\n" in here("diff").stdout
    assert "Commands with the profile" in here("checkpoints").stdout
    assert here("undo", "--checkpoint", "1").returncode == 2

    undone = here("undo")
    assert undone.returncode == 0 and (box.project / "src/app.js").exists() and (box.project / "agents").exists()
    redo = undone.stdout.splitlines()[-1].split("skerry ")[1].split()
    assert here(*redo).returncode == 0 and (box.project / "src/commands").exists()
    for left in ["agents"], []:
        assert here("undo").returncode == 0
        assert [name for name in ("agents", "src/commands") if (box.project / name).exists()] == left


def test_without_a_journal_nothing_is_written_and_the_user_is_told(box):
    journal = box.world.state / "checkpoints" / box.id / "journal.db"
    with ThreadPoolExecutor() as pool, closing(sqlite3.connect(journal, isolation_level=None)) as database:
        chat = pool.submit(skerry, box.world, "chat", NAME,
                           "bash touch ready; until [ -e /tmp/full ]; do sleep 0.1; done; rm README")
        wait_for((box.project / "ready").exists)
        for table in "writes", "checkpoints":
            database.execute(f"CREATE TRIGGER no_{table} BEFORE INSERT ON {table} BEGIN SELECT RAISE (FAIL, ''); END")
        try:
            docker("exec", box.api.info(NAME)["id"], "touch", "/tmp/full")
            said = chat.result()
            assert said.returncode == 1 and "Could not use the journal" in said.stderr
            refused = skerry(box.world, "chat", NAME, "bash touch more")
            assert refused.returncode != 0 and "Could not use the journal" in refused.stderr
            assert (box.project / "README").exists()
        finally:
            for table in "writes", "checkpoints":
                database.execute(f"DROP TRIGGER no_{table}")
    assert "README" in box.undo(conflicts="skip")["restored"]
    assert box.api.exec(NAME, "cat README") == "hello"


def test_undo_works_after_a_restart_and_while_stopped(box):
    box.turn("echo three >>src/app.js; redis-cli set late 1")
    box.api.stop(NAME)
    box.service.restart()
    outcome = box.undo()
    assert outcome["restored"] == ["src/app.js"]
    assert {left["path"]: left["reason"] for left in outcome["left"]} == {"Redis data": "The service is not running"}
    assert (box.project / "src/app.js").read_text() == "one\ntwo\n"

    box.api.start(NAME)
    assert box.undo()["restored"] == ["Redis data"]
    assert box.redis("exists", "late") == "0"


def test_a_deleted_sandbox_can_still_be_undone(box):
    box.turn("rm README")
    assert box.api.request("DELETE", f"/journals/{box.id}")[0] == 409
    box.api.delete(NAME)
    box.service.restart()
    [journal] = [each for each in box.api.call("GET", "/journals") if each["kind"] == "sandbox"]
    assert (journal["name"], journal["project"]) == (NAME, str(box.project)) and journal["deletedAt"]
    assert skerry(box.world, "undo", cwd=box.project).returncode == 0
    assert (box.project / "README").read_text() == "hello\n"

    box.api.call("DELETE", f"/journals/{box.id}")
    assert not (box.world.state / "checkpoints" / box.id).exists()
