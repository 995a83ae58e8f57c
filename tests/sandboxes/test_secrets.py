"""Sensitive variables and files reach neither the model, the chat nor a diff, with the real agents."""
import json
import re
import subprocess

import pytest

from support.api import Api, Service, skerry
from support.bus import start_bare_bus
from support.window import WIDE, Window
from support.world import wait_for

TOKEN, NEW_TOKEN = "token-5d1c0a77e2b9", "changed-41f6c3d8"
ODD = 'odd"9c3e\\7b1f\nsecond é🙂'
LOGIN = "bob-e71\npw-4a2\n"
PIECES = [TOKEN, NEW_TOKEN, "9c3e\\", "7b1f\\", "bob-e71", "pw-4a2"]


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as started:
        yield started


@pytest.fixture(scope="module", params=["opencode-1", "opencode-2"])
def box(request, service, shared_world, model):
    # The last two are also a role in the agent's events and the name of the model.
    variables = {"TOKEN": TOKEN, "ODD": ODD, "DEBUG": "true", "ROLE": "assistant", "MODEL": "scripted"}
    service.api.create(request.param, shared_world.project(request.param), agent=request.param,
                       providers=[model.provider], files=[{"path": "/home/sandbox/login", "content": LOGIN}],
                       variables=[{"name": name, "value": value} for name, value in variables.items()])
    yield request.param
    service.api.delete(request.param)


def assert_hidden(value, *names):
    text = json.dumps(value)
    assert [piece for piece in PIECES if piece in text] == []
    assert [name for name in names if f"[secret:{name}]" not in text] == []


def ask(service, model, box, prompt, *names):
    """The reply, after checking it, the model's requests and the session's export."""
    session = service.api.call("POST", f"/sandboxes/{box}/sessions", {}, 201)["id"]
    before = len(model.requests())
    reply = service.api.chat(box, prompt, session)
    assert_hidden(reply, *names)
    assert_hidden(model.requests()[before:], *names)
    assert_hidden(service.api.call("GET", f"/sandboxes/{box}/sessions/{session}"), *names)
    return reply["text"]


def test_the_environment_is_masked(service, model, box):
    text = ask(service, model, box, "bash env", "TOKEN", "ODD", "MODEL")
    assert "TOKEN=[secret:TOKEN]" in text and "DEBUG=[secret:DEBUG]" in text
    assert model.requests()[-1]["body"]["model"] == "scripted"
    assert "never write the marker" in json.dumps(model.requests()[-2:])


def test_values_printed_as_json_are_masked(service, model, box):
    script = "const s = JSON.stringify(process.env.ODD); console.log(s, JSON.stringify(s))"
    assert ask(service, model, box, f"bash node -e '{script}'", "ODD") == '"[secret:ODD]" "\\"[secret:ODD]\\""'


def test_a_file_of_short_lines_is_masked_when_the_agent_reads_it(service, model, box):
    service.api.exec(box, "cp ~/login /workspace/login")
    arguments = json.dumps({"filePath" if box == "opencode-1" else "path": "/workspace/login"})
    ask(service, model, box, f"tool read {arguments}", "/home/sandbox/login")


def test_a_value_in_a_prompt_is_masked(service, model, box):
    assert ask(service, model, box, f"say {TOKEN}", "TOKEN") == "[secret:TOKEN]"
    assert_hidden(service.api.sessions(box))
    assert_hidden(service.api.call("GET", f"/sandboxes/{box}/checkpoints"), "TOKEN")


def test_a_diff_is_masked_and_undo_restores_the_real_bytes(service, shared_world, model, box):
    leak = shared_world.home / box / "leak"
    ask(service, model, box, 'bash { echo "$TOKEN"; echo "$ODD"; cat ~/login; } >leak')
    assert leak.read_text() == f"{TOKEN}\n{ODD}\n{LOGIN}"
    assert_hidden(skerry(shared_world, "diff", box).stdout, "TOKEN", "ODD", "/home/sandbox/login")

    ask(service, model, box, "bash rm leak")
    assert_hidden(skerry(shared_world, "diff", box).stdout, "TOKEN", "ODD", "/home/sandbox/login")
    assert service.api.call("POST", f"/sandboxes/{box}/undo", {})["success"]
    assert leak.read_text() == f"{TOKEN}\n{ODD}\n{LOGIN}"


def test_earlier_values_stay_masked(service, model, box):
    service.api.exec(box, 'echo "$TOKEN" >~/earlier')
    service.api.edit(box, variables=[{"name": "TOKEN", "value": NEW_TOKEN}])
    assert ask(service, model, box, 'bash cat ~/earlier; echo "$TOKEN"').split() == ["[secret:TOKEN]"] * 2


def test_the_changes_tab_is_masked(world, model):
    with Window(world) as window:
        window.resize(*WIDE)
        api = Api(world).wait()
        made = api.create("seen", world.project(), providers=[model.provider],
                          variables=[{"name": "TOKEN", "value": TOKEN}])
        window.show(made["sandboxId"], "changes")
        api.chat("seen", 'bash { echo "real=$TOKEN"; echo "written=[secret:TOKEN]"; } >leak')
        window.click(window.find(re.compile("^leak, "), "list item"))
        shown = "+real=[secret:TOKEN]\n+written=[secret:TOKEN]\n \\ The line above contains the marker itself"
        window.wait(lambda: shown in window.find("Changed Lines").text)
        window.screenshot("changes-masked")


def start_keyring(world, env):
    """Unlocked, on the bus that `env` names."""
    daemon = world.spawn("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets", env=env,
                         stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    daemon.stdin.write(b"password")
    daemon.stdin.close()
    wait_for(lambda: "collection/login" in subprocess.run(
        ["dbus-send", "--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets",
         "org.freedesktop.Secret.Service.ReadAlias", "string:default"],
        env={**world.env, **env}, capture_output=True, text=True).stdout, "the keyring to start")
    return daemon


def test_nothing_is_shown_until_the_keyring_answers(world, model):
    env = {"DBUS_SESSION_BUS_ADDRESS": start_bare_bus(world)}
    keyring = start_keyring(world, env)
    with Service(world, env=env) as service:
        api = service.api
        api.create("shut", world.project(), providers=[model.provider], variables=[{"name": "TOKEN", "value": TOKEN}])
        api.chat("shut", 'bash echo "$TOKEN" >leak')
        keyring.terminate()
        keyring.wait()
        service.restart()

        for route in "sessions", "diff":
            assert "cannot read the sensitive values" in api.call("GET", f"/sandboxes/shut/{route}", None, 507)["error"]
        assert api.call("GET", "/sandboxes/shut/diff", {"patches": False})["added"] == 1

        start_keyring(world, env)
        assert api.chat("shut", "bash cat leak")["text"] == "[secret:TOKEN]"
