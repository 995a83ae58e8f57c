"""The command line on one real sandbox, in scripts and on a terminal. The last test deletes it."""
import json
import re
import signal
import subprocess

import pytest

from support.api import Service, skerry
from support.terminal import Terminal
from support.world import SKERRY, wait_for

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
HOSTILE = "\x1b]0;title\x07\x9b2J\rend"


@pytest.fixture(scope="module")
def api(shared_world):
    with Service(shared_world) as service:
        yield service.api


@pytest.fixture(scope="module")
def project(shared_world):
    (shared_world.home / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.org\n")
    return shared_world.project("Shop", {"notes.txt": "one\n", "src/a.txt": "a\n", ".env": "TOKEN=secret\n"})


@pytest.fixture(scope="module")
def run(shared_world, api, project):
    def in_project(*arguments, status=0, **options):
        done = skerry(shared_world, *arguments, **{"cwd": project, **options})
        assert done.returncode == status, done.stdout + done.stderr
        return done
    return in_project


@pytest.fixture(scope="module", autouse=True)
def created(run, model):
    return run("create", "--provider", "test", "--base-url", model.url, "--model", "scripted", "--key-env", "MODEL_KEY",
               "--permission", "webfetch=ask", "--memory", "2 GB", "--cpus", "1,5", env={"MODEL_KEY": model.key})


@pytest.fixture
def terminal(shared_world):
    with Terminal(shared_world) as made:
        yield made


def test_create_fills_in_what_the_wizard_would(created, api):
    assert (created.stdout, created.stderr) == ("shop\n", "Hidden from the agent: .env\n")
    spec = api.info("shop")["spec"]
    assert (spec["gitConfig"]["userName"], spec["gitWritable"], spec["cpus"]) == ("Ada", False, 1.5)
    assert api.exec("shop", "cat .env") == ""


def test_list_and_info(run, api, project):
    api.sessions("shop")
    [sandbox] = api.own()
    assert sandbox in json.loads(run("list", "--json").stdout) and sandbox in json.loads(run("--json", "list").stdout)
    assert "shop" in run("list", "-q").stdout.split("\n")
    heading, *rows = [line.split() for line in run("list").stdout.splitlines()]
    assert heading == ["NAME", "STATUS", "AGENT", "ID", "PROJECT"]
    assert ["shop", "running", "idle", sandbox["sandboxId"], str(project)] in rows

    info = run("info", "shop").stdout
    for label, value in ("SDK URL", sandbox["proxyUrl"]), ("Providers", "test"), ("Asks before", "webfetch"):
        assert re.search(f"^{label} +{re.escape(value)}$", info, re.M)
    assert run("info", cwd=project / "src").stdout == run("info", ".").stdout == info
    assert "FROM node:24-trixie-slim" in run("info", "--dockerfile").stdout
    assert run("info", "--compose").stdout == api.info("shop")["compose"]


def test_errors_have_a_status_of_their_own(run, project):
    assert "ghost" in run("info", "ghost", status=3).stderr
    assert "no sandbox" in run("logs", cwd=project.parent, status=3).stderr
    assert "cobol" in run("create", "--name", "other", "--runtime", "cobol", status=2).stderr
    assert "shop" in run("create", "--name", "shop", status=4).stderr
    failed = run("stop", "--json", "a/b", status=3)
    assert failed.stdout == "" and "a/b" in json.loads(failed.stderr)["error"]


def test_create_says_what_it_takes_from_the_project(run, shared_world):
    compose = "services:\n  db: {image: 'postgres:16'}\n  docs: {image: 'nginx:1', profiles: [docs]}\n"
    folder = shared_world.project("detected", {"pyproject.toml": "", ".python-version": "3.12\n", "uv.lock": "",
                                               "compose.yml": compose, "package.json": "{"})

    def said(*options, status=4):
        """The name is taken, so nothing is built."""
        return re.sub(" +", " ", run("create", folder, "--name", "shop", *options, status=status).stderr)

    lines = said()
    assert "python 3.12 (.python-version)\n" in lines and "Services db (postgres:16)\n" in lines
    assert "Set-up uv sync" in lines and "also has docs (nginx:1)" in lines and "package.json" in lines
    lines = said("--runtime", "Python@3.11", "--service", "postgres@15,docs,mq=rabbitmq:4", "--service-env", "A=b",
                 "--setup", "", "--check", "make test", "--forward", "3000, 80")
    assert "python 3.11\n" in lines and "Services docs (nginx:1), postgres 15, mq (rabbitmq:4)\n" in lines
    assert "Set-up" not in lines and "Check make test\nForwarded ports 3000, 80\n" in lines
    assert "Services" not in said("--remove", "db") and "python" not in said("--no-detect")
    assert "redis=IMAGE" in said("--service", "redis", "--service-env", "A=b", status=2)
    assert "db=postgres:16" in said("--service", "postgres:16", status=2)


def test_edit_commands_and_ports(run, api):
    run("edit", "shop", "--check", "true\ntrue", "--forward", "45001,45002")
    run("edit", "shop", "--remove", "45001")
    assert re.search("^Check +true\n +true\nForwarded ports +45002$", run("info", "shop").stdout, re.M)
    run("edit", "shop", "--check", "", "--remove", "45002")
    assert not api.info("shop")["spec"].get("check") and not api.info("shop")["spec"].get("forwards")


def test_edit_detects_anew_but_not_in_what_it_hides(run, api, project):
    files = {"package.json": '{"scripts": {"test": "true"}}', "compose.yml": "services: {db: {image: 'postgres:16'}}"}
    for name, text in files.items():
        (project / name).write_text(text)
    run("edit", "shop", "--detect", "--setup", "", "--hide", "compose.yml")
    spec = api.info("shop")["spec"]
    assert spec["check"] == "CI=true npm test" and not spec.get("services")
    for name in files:
        (project / name).unlink()
    run("edit", "shop", "--check", "", "--remove", "compose.yml")


def test_choices_about_files(run, api, project):
    def spec(*fields):
        return [api.info("shop")["spec"].get(field) for field in fields]

    said = run("edit", "shop", "--hide", ".env", "--hide", "config/*.yml").stderr
    assert said == "“config/*.yml” matches nothing in the project now.\n"
    run("edit", "shop", "--let-in", "./.env", "--remove", "config/*.yml")
    assert spec("hiddenFiles", "letIn") == [{}, [".env"]]
    assert api.exec("shop", "cat .env") == "TOKEN=secret"
    run("edit", "shop", "--remove", ".env")
    assert spec("letIn") == [None] and api.exec("shop", "cat .env") == ""
    assert "system folder" in run("edit", "shop", "--share", "/etc", status=2).stderr


def test_a_large_project_is_refused_before_the_build(run, shared_world):
    large = shared_world.project("large", {"data/set": ""})
    with open(large / "data/set", "wb") as sparse:
        sparse.truncate(6 * 10 ** 9)
    assert re.search("“data” has 6.0.GB.*--share", run("create", str(large), status=2).stderr)


def test_a_failed_build_shows_the_end_of_its_log(terminal, api):
    terminal.run("skerry create Shop --name broken --package no-such-package-here 2>&1")
    assert terminal.status() == 1
    assert "apt-get" in terminal.screen()
    assert len(api.own()) == 1


def test_a_second_sandbox_needs_no_key_and_shows_its_progress(run, shared_world, terminal):
    shared_world.project("second")
    drawn = shared_world.root / "drawn"
    terminal.tmux("pipe-pane", f"cat >{drawn}")
    terminal.run("skerry create second")
    assert terminal.status() == 0 and "Starting" not in terminal.screen()
    wait_for(lambda: b"\rStarting the sandbox" in drawn.read_bytes())
    assert json.loads(run("info", "second", "--json").stdout)["spec"]["providers"][0]["id"] == "test"
    run("delete", "second")


def test_a_key_is_asked_for_without_showing_it(terminal):
    terminal.run("skerry create Shop --name shop --provider openai --key-file -")
    terminal.expect("API key for openai:")
    terminal.enter("sk-very-secret")
    assert terminal.status() == 4
    assert "sk-very-secret" not in terminal.screen()


def test_chat(run):
    assert run("chat", "shop", "say", "two", "words").stdout == "two words\n"
    assert run("chat", ".", input="say from\na pipe\n").stdout == "from\na pipe\n"
    first = json.loads(run("chat", "shop", "--json", "--title", "Plans", "--", "say", "--dashes").stdout)
    assert first["text"] == "--dashes"
    for option in ["--continue"], ["--session", first["sessionId"]]:
        assert json.loads(run("chat", "shop", "--json", *option, "say more").stdout) == {**first, "text": "more"}
    assert re.search(f"^{first['sessionId']} .* Plans$", run("sessions").stdout, re.M)
    assert "key" in run("chat", "shop", "fail 401", status=1).stderr
    assert "message" in run("chat", "shop", status=2).stderr


def test_the_reply_streams_and_interrupting_stops_the_agent(shared_world, api):
    chat = shared_world.spawn(SKERRY, "chat", "shop", "stream 100000 50", stdout=subprocess.PIPE)
    assert chat.stdout.readline().decode() == "## Résumé\n"
    chat.send_signal(signal.SIGINT)
    chat.communicate(timeout=120)
    assert chat.returncode == 130
    wait_for(lambda: api.info("shop")["agent"]["activity"] != "working")


def test_a_conversation_asks_about_permissions(terminal):
    terminal.run("skerry chat shop")
    terminal.expect("^>")
    terminal.enter('tool webfetch {"url": "http://127.0.0.1:4096/site.webmanifest", "format": "text"}')
    terminal.expect(r"Allow it\?")
    terminal.enter("y")
    terminal.expect(r"(?s)Allow it\?.*^> *$")
    terminal.enter("say second turn")
    terminal.expect("^second turn")
    terminal.press("C-d")
    assert terminal.status() == 0


def test_chat_puts_the_agents_questions(terminal):
    terminal.run("skerry chat shop ask many")
    terminal.expect(r"(?s)Which colour\?.*2\. Blue +Pick Blue.*decline:")
    terminal.enter("Teal")
    terminal.expect(r"(?s)Which tools\?.*decline:")
    terminal.enter("1, 3")
    terminal.expect(r"colour\?.{1,4}Teal.*gcc, gdb")
    assert terminal.status() == 0


def test_logs_follow_until_the_reader_leaves(run, api, shared_world):
    api.exec("shop", "echo first >/proc/1/fd/1")
    wait_for(lambda: run("logs", "-n", 1).stdout == "first\n")
    assert re.fullmatch(r"[\d-]{10} [\d:]{8} first\n", run("logs", "-tn", 1).stdout)

    follower = shared_world.spawn(SKERRY, "logs", "shop", "-f", "-n1", "--json", stdout=subprocess.PIPE)
    assert json.loads(follower.stdout.readline())["message"] == "first"
    api.exec("shop", "echo second >/proc/1/fd/1")
    assert json.loads(follower.stdout.readline())["message"] == "second"
    follower.stdout.close()
    api.exec("shop", "echo third >/proc/1/fd/1")
    assert follower.wait(120) == -signal.SIGPIPE


def test_text_from_a_sandbox_cannot_command_the_terminal(run, api, shared_world):
    api.exec("shop", f"echo '{HOSTILE}' >/proc/1/fd/1")
    wait_for(lambda: "end" in run("logs", "-n", 1).stdout)
    for arguments in (["logs", "shop"], ["chat", "shop", "--title", HOSTILE, f"say {HOSTILE}"], ["sessions", "shop"],
                      ["chat", "shop", "--json", f"bash echo '{HOSTILE}' | tee '{HOSTILE}'"], ["diff", "shop"],
                      ["checkpoints", "shop"], ["undo", "shop"], ["info", HOSTILE]):
        printed = subprocess.run([SKERRY, *arguments], env=shared_world.env, stdout=subprocess.PIPE,
                                 stderr=subprocess.STDOUT, timeout=300).stdout.decode()
        assert "end" in printed and not CONTROLS.search(printed), arguments


def test_diff_and_undo(run, project):
    run("chat", "shop", "bash echo two >>notes.txt; rm src/a.txt; echo true >setup.py")
    diff = run("diff")
    assert " one\n+two\n" in diff.stdout and "Review setup.py" in diff.stderr
    assert sorted(line.split() for line in run("diff", "--stat").stdout.splitlines() if "txt" in line) == [
        ["deleted", "+0", "-1", "src/a.txt"], ["modified", "+1", "-0", "notes.txt"]]

    redo = re.search("skerry (undo .*)", run("undo", "shop").stdout)[1]
    assert (project / "notes.txt").read_text() == "one\n" and (project / "src/a.txt").exists()
    assert not (project / "setup.py").exists()

    run(*redo.split())
    assert (project / "notes.txt").read_text() == "one\ntwo\n"
    first = json.loads(run("checkpoints", "--json").stdout)[0]["id"]
    assert "not in the project" in run("undo", "shop", "--file", "../notes.txt", status=2).stderr
    run("undo", "--file", "", status=2)
    run("undo", "--since", first, "--file", "../notes.txt", cwd=project / "src")
    assert (project / "notes.txt").read_text() == "one\n" and (project / "setup.py").exists()
    run("undo", "shop", "--since", first, "--file", "./src/", cwd="/")
    assert (project / "src/a.txt").exists() and (project / "setup.py").exists()
    run("diff", "--checkpoint", 9999, status=3)


def test_undo_asks_about_a_file_that_changed_again(run, project, terminal):
    run("chat", "shop", "bash echo agent >notes.txt")
    run("diff")
    (project / "notes.txt").write_text("mine\n")
    refused = run("undo", status=4)
    assert "notes.txt" in refused.stderr and "--force" in refused.stderr
    assert (project / "notes.txt").read_text() == "mine\n"

    terminal.run("skerry undo shop")
    terminal.expect(r"\[o\]verwrite")
    terminal.enter("o")
    assert terminal.status() == 0
    assert (project / "notes.txt").read_text() == "one\n"


def test_shell_runs_a_command_like_a_local_one(run, shared_world):
    done = run("shell", "shop", "sh", "-c", "pwd; cat; echo \"$1\" >&2; exit 7", "--", "-x", input="in\n", status=7)
    assert (done.stdout, done.stderr) == ("/workspace\nin\n", "-x\n")
    assert run("shell", input="echo $((6 * 7))").stdout == "42\n"
    assert "not found" in run("shell", "shop", "--", "no-such-program", status=127).stderr

    data = bytes(range(256)) * 40_000
    assert subprocess.run([SKERRY, "shell", "shop", "cat"], env=shared_world.env, input=data, capture_output=True,
                          timeout=300).stdout == data


def test_shell_ends_when_nobody_reads_its_errors(run, shared_world):
    shell = shared_world.spawn(SKERRY, "shell", "shop", "sh", "-c", "while echo x >&2; do sleep .1; done",
                               stderr=subprocess.PIPE)
    shell.stderr.readline()
    shell.stderr.close()
    assert shell.wait(120) == 128 + signal.SIGPIPE


def test_shell_follows_the_size_and_passes_every_key(terminal, api):
    terminal.run("skerry shell shop")
    terminal.expect("/workspace")
    terminal.enter("stty size")
    terminal.expect("^40 120")
    terminal.press("C-p")
    terminal.expect(r"(?s)stty size.*stty size")

    terminal.press("C-u")
    terminal.enter("while sleep 0.2; do stty size; done")
    terminal.resize(90, 30)
    terminal.expect("^30 90")
    terminal.press("C-c")
    terminal.enter("exit 9")
    assert terminal.status() == 9
    terminal.run("stty -a")
    terminal.expect(" icanon .* echo ")


def test_closing_the_terminal_ends_what_ran_in_it(terminal, api):
    terminal.run("skerry shell shop")
    terminal.expect("/workspace")
    terminal.enter("sleep 54321")
    wait_for(lambda: "sleep 54321" in api.processes("shop"))
    terminal.close()
    wait_for(lambda: "sleep 54321" not in api.processes("shop"))


def test_attach_opens_the_agents_own_interface_on_a_session(terminal, api, run):
    session = api.chat("shop", "say remember the lighthouse")["sessionId"]
    terminal.run(f"skerry attach shop --session {session}")
    terminal.expect("remember the lighthouse")
    terminal.press("C-p")
    terminal.expect("Commands")
    terminal.close()
    wait_for(lambda: " attach " not in api.processes("shop"))
    assert "needs a terminal" in run("attach", status=2).stderr


def test_edit_adds_and_removes(run, api, model):
    run("edit", "--package", "bc", "--let-in", ".env", "--permission", "bash=ask",
        "--provider", "togetherai", "--base-url", model.url, "--model", "scripted",
        "--provider", "Together", "--context", "50k")
    [_, added] = api.info("shop")["spec"]["providers"]
    assert (added["id"], added["contextSize"]) == ("togetherai", 50000)
    assert api.exec("shop", "echo 6*7 | bc; cat .env") == "42\nTOKEN=secret"
    permissions = api.info("shop")["spec"]["permissions"]
    assert (permissions["bash"], permissions["webfetch"]) == ("ask", "ask")
    assert "jq" in run("edit", "--remove", "jq", status=2).stderr


def test_stop_and_start_go_on_past_a_wrong_name(run, api):
    run("stop", "ghost", "shop", status=3)
    assert api.info("shop")["status"] == "exited"
    assert "not running" in run("shell", status=4).stderr
    assert json.loads(run("start", "--json").stdout) == {"success": True}
    assert api.info("shop")["status"] == "running"


def test_names_complete(terminal):
    terminal.run(f"source {SKERRY.parents[3]}/src/cli/skerry.bash")
    terminal.status()
    terminal.type("skerry lo\t--tail 5 sho\t")
    terminal.expect("skerry logs --tail 5 shop")


def test_delete_asks_on_a_terminal(terminal, api, project):
    for answer, status, left in ("", 1, 1), ("y", 0, 0):
        terminal.run("skerry delete shop")
        terminal.expect(r"(?s)removes:.*•.*stays.*Delete it\?")
        terminal.enter(answer)
        assert (terminal.status(), len(api.own())) == (status, left)
    assert (project / "notes.txt").exists()
