"""The Chat tab against both real OpenCode lines."""
import contextlib
import json
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gi.repository import GLib

from support.window import xdotool
from support.world import docker, wait_for

RELEASED_DATABASE = Path(__file__).parents[1] / "store/databases/chat.db"

LATER_VERSION = """require("http").createServer((request, response) =>
  response.setHeader("Content-Type", "application/json").end('{"healthy":true,"version":"3.0.0"}')).listen(4096)"""

SAMPLE = """say ## Plan

I read **three** files and the [manual](https://example.org/manual), then changed `main()`.

1. Parse the options, which takes a rather long sentence so that this item has to wrap onto a second line somewhere
2. Report errors
   - to the log

| File | Lines |
|---|--:|
| main.c | 120 |

> Keep <b>this</b> as it is.

```c
int main (void) { return 0; }
```"""


def toggle_steps(chat):
    chat.menu("Show Intermediate Steps")
    chat.window.press("Escape")
    chat.window.gone("Show Intermediate Steps")


def choose(window, drop_down, item):
    box = window.control(drop_down, "combo box")
    window.click(box)
    window.click(item, "label", box)
    window.absent(role="list", within=box)


def test_markdown(chat):
    chat.send(SAMPLE)
    chat.shows("I read three files and the manual, then changed main().")
    chat.idle()
    assert {"Plan", "2.", "to the log", "main.c", "120", "Keep <b>this</b> as it is."} <= set(chat.transcript())
    chat.window.click("Copy Code")
    assert wait_for(chat.window.clipboard) == "int main (void) { return 0; }"
    if chat.line == 1:
        chat.window.screenshots("chat")


def test_only_web_links_open(chat, first_line_only):
    for address in "file:///etc/passwd", "https://example.org/tides?a=1&b=2":
        chat.send(f"say [{'Look at ' + address[:4] * 8}]({address})")
        x, y, _, height = chat.window.settled(lambda: chat.shows("Look at " + address[:4] * 8).extents)
        xdotool("mousemove", "--window", chat.window.x_window(), x + 30, y + height // 2 + 4, "sleep", 0.1, "click", 1)
        chat.idle()
    assert chat.launched() == ["https://example.org/tides?a=1&b=2"]


def test_a_localhost_link_opens_the_preview(chat, first_line_only):
    chat.send("say `http://localhost:5173/tides?a=1` is up")
    x, y, _, height = chat.window.settled(lambda: chat.shows("http://localhost:5173/tides?a=1 is up").extents)
    xdotool("mousemove", "--window", chat.window.x_window(), x + 30, y + height // 2 + 4, "sleep", 0.1, "click", 1)
    assert chat.launched() == [f"http://5173.harbour.localhost:{chat.world.proxy_port}/tides?a=1"]
    chat.idle()


def test_allow_once_despite_the_project(chat):
    chat.send("bash echo once-$((6*7))")
    chat.window.find("Permission Needed: Run Commands")
    chat.window.find("echo once-$((6*7))", "label")
    if chat.line == 1:
        chat.window.screenshots("chat-permission")
        assert {"Allow Once", "Chat Menu", "Model", "Debug", "More Actions"} <= chat.window.reachable()
    chat.window.click("Allow Once")
    chat.shows("once-42")
    assert "PERIWINKLE" in json.dumps(chat.last_request())
    assert not (chat.project / "plugin-ran").exists()

    chat.send("bash touch rejected")
    chat.window.click("Reject")
    chat.window.gone("Allow Once")
    chat.idle()
    assert not (chat.project / "rejected").exists()


def test_always_allow(chat):
    chat.send("bash basename /first")
    chat.window.find(re.compile(r"Always Allow covers “basename \*” in all sessions"))
    chat.window.click("Always Allow")
    chat.shows("first")
    chat.send("bash basename /second")
    chat.shows("second")


def test_single_choice(chat):
    chat.send("ask one")
    chat.window.find("Which colour?")
    assert not chat.window.find("Submit Answer", "button").has("sensitive")
    chat.window.click("Red")
    chat.window.click("Blue")
    chat.window.click("Submit Answer")
    chat.shows(re.compile(r"Which colour\?.{1,4}Blue"))

    chat.send("ask one")
    chat.window.click("Dismiss")
    chat.window.gone("Which colour?")
    chat.idle()


def test_several_questions(chat):
    chat.send("ask many")
    assert [entry["sessionId"] for entry in chat.api.needs_you("question")] == [chat.session]
    chat.window.click("Red")
    chat.window.fill("Your Own Answer for Colour", " Teal ")
    chat.window.click("gcc")
    chat.window.click("gdb")
    if chat.line == 1:
        chat.window.screenshots("chat-question")
    chat.window.click("Submit Answer")
    chat.shows(re.compile(r"colour\?.{1,4}Teal[^ ].*gcc, gdb"))


def test_abort_keeps_the_draft(chat):
    chat.send("hang")
    chat.window.find("Working…")
    chat.window.type("say one")
    chat.window.press("shift+Return")
    chat.window.type("two")
    assert chat.window.control("Message").text == "say one\ntwo"
    chat.window.click("Abort", "button")
    chat.idle()
    chat.window.click("Send")
    chat.shows("one\ntwo")


def test_provider_errors(chat):
    chat.send("fail 401")
    chat.window.find(re.compile("did not accept the API key"))
    chat.window.control("Edit Sandbox", "button")
    chat.window.screenshot(f"chat-error-{chat.line}")

    chat.send("fail 429 2")
    chat.window.find(re.compile("will try again"))
    chat.shows("recovered")
    chat.window.gone(re.compile("will try again|did not accept"))


def test_ways_out_of_errors(chat):
    chat.send("fail 400 1")
    chat.window.click("Try Again", "button")
    chat.shows("recovered")
    chat.idle()

    chat.send("fail 402 1")
    chat.window.click("Choose Model", "button")
    chat.window.click("spare · test", "label", chat.window.control("Model", "combo box"))
    chat.send("say spared")
    chat.shows("spared")
    assert chat.last_request()["model"] == "spare"


def test_a_turn_waits_and_goes_on(chat, first_line_only):
    chat.send("limit 7200 2")
    chat.window.find(re.compile(r"rate limit was reached\. The turn goes on at \d\d:\d\d"))
    chat.window.wait(lambda: len(chat.window.find_all("Waiting out a rate limit", "label")) == 2, "card and session")
    chat.window.click("Go On Now", "button")
    chat.shows("Skerry told the agent")
    chat.shows(re.compile("^Your work was interrupted by the model provider's rate limit"))
    chat.window.control("Go On Now", "button")
    chat.window.screenshot("chat-waiting")
    chat.window.click("Give Up", "button")
    chat.idle()
    chat.window.gone(re.compile("The turn goes on"))


def test_a_stuck_turn_is_pointed_out(chat, first_line_only):
    script = "again 1000 cat missing.txt"
    stuck = chat.session
    chat.begin("Elsewhere")
    with chat.api.connect() as connection:
        connection.send("POST", "/sandboxes/harbour/chat", {"message": script, "sessionId": stuck})
        chat.window.click("Always Allow", "button")
    notification = chat.notification("harbour may be stuck")
    assert "keeps getting the same error" in notification["body"]
    assert [button["label"] for button in notification["buttons"]] == ["Stop"]
    assert [entry["sessionId"] for entry in chat.api.needs_you("stuck")] == [stuck]

    chat.session = stuck
    chat.window.activate("show-chat", GLib.Variant("(ss)", (chat.id, stuck)))
    chat.window.find(re.compile("keeps getting the same error from “cat missing.txt”"))
    chat.window.screenshot("chat-stuck")
    chat.window.activate("abort-turn", GLib.Variant("(ss)", notification["buttons"][0]["target"]))
    chat.idle()
    chat.window.gone(re.compile("keeps getting the same error"))


def test_link_cut_mid_reply(chat):
    chat.send("stream 60 100")
    chat.shows("Résumé")
    chat.signal("KILL", "/opt/skerry/relay")
    chat.idle()
    chat.connected()

    # The model's own stream went through the link too, so what the agent made of that is the measure.
    def in_step():
        messages = chat.api.call("GET", f"/sandboxes/harbour/sessions/{chat.session}")
        stored = "".join(part["text"] for message in messages for part in message["parts"] if part["type"] == "text")
        shown = chat.transcript()
        return not chat.busy() and "Résumé" in stored and all(
            shown.count(text) == stored.count(text) for text in ("stream 60 100", "Résumé", "Привет"))

    chat.window.wait(in_step, "each text to show as often as it is stored")
    chat.send("say onwards")
    chat.shows("onwards")


def test_stuck_agent_restarts(chat):
    chat.send("say before")
    chat.shows("before")
    chat.send("hang")
    wait_for(lambda: "hang" in json.dumps(chat.last_request()["messages"][-1]), "the model to be asked")
    chat.signal("STOP", "opencode serve")
    chat.window.click("Abort", "button")
    chat.window.click("Restart Agent", "button")
    chat.window.find("The agent was restarted before it had finished.")
    chat.send("say after")
    chat.shows("after")
    assert chat.transcript() == ["say before", "before", "hang", "say after", "after"]


def test_a_crash_loses_no_message(chat):
    chat.signal("STOP", "opencode serve")
    chat.send("say precious")
    chat.window.find("Working…")
    chat.signal("KILL", "opencode serve")
    chat.window.find("say precious", "label", chat.window.find("Queued Messages"))
    chat.window.click("Send Now")
    chat.shows("precious")
    assert chat.transcript() == ["say precious", "precious"]


def test_sub_agent_asks_and_is_answered_elsewhere(chat):
    choose(chat.window, "Model", re.compile("DeepSeek V4 Pro", re.I))
    task = {"description": "Scout", "prompt": "bash printf scouted"}
    chat.send(f"tool task {json.dumps({**task, 'subagent_type': 'general'})}" if chat.line == 1
              else f"tool subagent {json.dumps({**task, 'agent': 'general'})}")
    chat.window.find(re.compile("From the sub-agent “Scout"))
    if chat.line == 1:
        [asked] = chat.opencode("GET", "/permission")
        chat.opencode("POST", f"/permission/{asked['id']}/reply", {"reply": "once"})
    else:
        [asked] = chat.opencode("GET", "/api/permission/request")["data"]
        chat.opencode("POST", f"/api/session/{asked['sessionID']}/permission/{asked['id']}/reply", {"decision": "once"})
    chat.window.gone("Allow Once")
    chat.idle()
    row = chat.window.find("Sub agent asks and is answered elsewhere", "list item")
    listed = chat.opencode("GET", "/session") if chat.line == 1 else chat.opencode("GET", "/api/session")["data"]
    costs = [each["cost"] for each in listed if chat.session in (each["id"], each.get("parentID"))]
    assert len(costs) == 2 and min(costs) >= 0.0001
    chat.window.find(f"440 tokens · ${sum(costs):.4f}", within=row)


def test_notifications(chat):
    chat.window.show(chat.id, "info")
    chat.window.gone("Message")
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(chat.api.chat, "harbour", "bash expr 6 + 7", chat.session)
        asked = chat.notification("harbour needs your permission")
        assert asked["body"] == "Run Commands: expr 6 + 7"
        allow = next(button for button in asked["buttons"] if button["label"] == "Allow Once")
        chat.window.activate("answer-permission", GLib.Variant("(ssb)", allow["target"]))
        assert reply.result()["text"] == "13"
    finished = chat.notification("harbour has finished")
    chat.window.activate("show-chat", GLib.Variant("(ss)", finished["default-action-target"]))
    chat.shows("13")
    wait_for(lambda: not any("harbour" in title for title in chat.notifications.titles()), "them to be withdrawn")


def test_turn_cut_off_by_a_stop_is_not_called_finished(chat):
    chat.send("stream 600 100")
    chat.shows("Résumé")
    chat.window.show(chat.id, "info")
    chat.window.gone("Message")
    chat.api.stop("harbour")
    chat.api.start("harbour")
    [told] = wait_for(lambda: [title for title in chat.notifications.titles() if re.match("harbour .*finish", title)])
    assert told == "harbour could not finish"
    chat.window.find("Failed, unread")
    chat.window.show(chat.id, "chat")
    chat.window.find("The agent was restarted before it had finished.")


def chat_records(path, sandbox):
    """By kind, without OpenCode's own IDs."""
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        rows = database.execute("SELECT kind, body FROM records WHERE id LIKE ? "
                                "AND kind IN ('draft', 'draft-files', 'requests')", [sandbox]).fetchall()
    return {kind: json.loads(re.sub(r"\b(per|ses)_\w+", r"\1", body)) for kind, body in rows}


def test_request_and_draft_outlast_skerry(chat, first_line_only):
    (chat.world.home / "chart.txt").write_text("shoals to the east")
    chat.send('tool glob {"pattern": "**/*.c"}')
    chat.window.find("Permission Needed: Find Files")
    chat.drop(chat.world.home / "chart.txt")
    chat.window.fill("Message", "say naïve\n<draft>")
    chat.api.call("POST", "/sandboxes/harbour/queue", {"message": "say queued", "sessionId": chat.session}, status=201)
    chat.window.quit()
    # So what is read back below is also what a released version wrote.
    assert chat_records(chat.world.state / "skerry.db", chat.id) == chat_records(RELEASED_DATABASE, "%")
    chat.open_window()
    chat.api.wait().sessions("harbour")
    chat.window.show(chat.id, "chat")
    chat.window.click("Allow Once")
    chat.shows(re.compile("lighthouse.c"))
    chat.shows("queued")
    assert chat.window.control("Message").text == "say naïve\n<draft>"
    chat.window.click("Send")
    chat.shows("naïve\n<draft>")
    assert "shoals to the east" in json.dumps(chat.last_request())


def test_steps_and_plan(chat):
    chat.send("write notes.txt calm sea")
    chat.shows(re.compile("successfully"))
    chat.shows("1 edit")
    assert not chat.window.find_all("write: notes.txt")
    toggle_steps(chat)
    chat.window.click("write: notes.txt", "label")
    assert chat.window.find("Changes", "text box").text == "notes.txt\n+calm sea"
    chat.window.wait((chat.project / "notes.txt").exists, "the file to come out")
    chat.window.click("Open notes.txt in Editor")
    assert chat.launched() == [str(chat.project / "notes.txt")]
    chat.send("think The <tide> *turns*")
    chat.window.click("Reasoning", "label")
    chat.shows("The <tide> *turns*")
    if chat.line == 1:
        todos = [{"content": text, "status": status, "priority": "high"}
                 for text, status in [("Chart it", "completed"), ("Sail", "in_progress"), ("Moor", "pending")]]
        chat.send("tool todowrite " + json.dumps({"todos": todos}))
        chat.window.click("To-Do List: 1 of 3 done · Sail", "label")
        chat.window.find("Moor")
        chat.window.click("Debug", "label")
        chat.window.screenshot("chat-steps")
    chat.idle()
    toggle_steps(chat)

    choose(chat.window, "Agent", "Plan")
    choose(chat.window, "Model", "spare · test")
    chat.send("write planned.txt no")
    wait_for(lambda: chat.last_request()["model"] == "spare", "the other model to be asked")
    chat.idle()
    assert not (chat.project / "planned.txt").exists()


def test_files(chat):
    window = chat.window
    notes = chat.world.home / "tide table.txt"
    notes.write_text("high water at noon")
    window.click("Message")
    chat.paste("text/uri-list", chat.project.as_uri().encode())
    window.find("“harbour” cannot be attached: it is not a file")
    chat.paste("text/uri-list", notes.as_uri().encode())
    window.find("Remove tide table.txt")
    chat.paste("image/png", subprocess.check_output(["convert", "-size", "8x8", "xc:red", "png:-"]))
    window.find("Remove image.png")
    window.type("say see @lightho")
    window.find("src/lighthouse.c", "list item")
    window.screenshot(f"chat-files-{chat.line}")
    window.press("Tab")
    window.click("Send")
    window.find("Agent", "group")
    assert {"tide table.txt", "image.png", "say see @src/lighthouse.c"} <= set(chat.transcript())
    window.find("View image.png", "button", window.find("Conversation"))
    sent = json.dumps(chat.last_request())
    assert "high water at noon" in sent and "beacon_range" in sent


def test_sessions_panel(chat):
    window = chat.window
    chat.api.call("POST", "/sandboxes/harbour/sessions", {"title": "  Buoys <b> "}, status=201)
    window.click("Buoys <b>", "list item")
    window.wait(lambda: window.find("Buoys <b>", "list item").has("selected"), "the session to be chosen")
    window.fill("Search Sessions", " BUOY")
    window.gone("Sessions panel", "list item")
    window.click("Actions for Buoys <b>")
    window.click("Rename…")
    window.fill("Title", "Buoys and bells")
    window.click("Rename", "button")
    window.click("Actions for Buoys and bells")
    window.click("Delete…")
    window.click("Delete", "button")
    window.find("No matching sessions")
    window.fill("Search Sessions", "")
    assert not any("Buoys" in session["title"] for session in chat.api.sessions("harbour"))


def test_refresh_finds_what_no_event_told(chat, first_line_only):
    exported = chat.opencode("GET", f"/session/{chat.session}")
    docker("exec", "-i", chat.container, "sh", "-c", "cat >/tmp/session.json && opencode import /tmp/session.json",
           input=json.dumps({"info": {**exported, "id": "ses_imported", "title": "Imported"}, "messages": []}))
    assert not chat.window.find_all("Imported")
    chat.window.press("F5")
    chat.window.find("Imported", "list item")


def test_sign_in_inside(chat, first_line_only):
    chat.menu("Sign In Inside the Sandbox…")
    said = chat.window.find(re.compile("where the agent can read it"))
    chat.window.screenshot("chat-sign-in")
    chat.window.click("Open Terminal", "button", said.ancestors[-2])
    assert chat.launched()[-2:] == ["attach", "harbour"]

    chat.opencode("PUT", "/auth/groq", {"type": "api", "key": "made-inside"})
    chat.opencode("POST", "/instance/dispose")
    chat.window.wait(lambda: chat.api.request("POST", "/sandboxes/harbour/sessions", {
        "title": "Signed in", "provider": "groq", "model": "openai/gpt-oss-120b"})[0] == 201, "the provider")
    chat.window.click("Signed in", "list item")
    chat.window.find(re.compile("so the agent can read that sign-in"))


def test_earlier_messages(chat):
    chat.window.show(chat.id, "info")
    for number in range(22):
        chat.api.chat("harbour", f"say {number}", chat.session)
    chat.window.show(chat.id, "chat")
    chat.shows("21")
    assert "say 0" not in chat.transcript()
    chat.window.scroll_to(chat.window.control("Show Earlier Messages"))
    everything = [text for number in range(22) for text in (f"say {number}", str(number))]
    chat.window.wait(lambda: chat.transcript() == everything, "every message, in order")
    chat.window.click("Go to the Latest Message")
    chat.window.gone("Go to the Latest Message")

    # A match is shown among its neighbours, however far back it is.
    chat.window.show(chat.id, "info")
    chat.window.gone("Message")
    chat.window.show(chat.id, "chat")
    chat.window.click("Search Messages")
    chat.window.fill("Words to Find", '"say 0"')
    chat.window.click("say 0", "list item")
    chat.window.wait(lambda: chat.transcript() == everything[:9], "the start of the session")
    chat.window.screenshot("chat-search")
    chat.window.click("Go to the Latest Message")
    chat.shows("21")
    chat.window.click("Close Search")


def test_messages_queue_and_steer(chat):
    window = chat.window
    chat.send("bash expr 2 + 3")
    window.find("Allow Once")
    for text in "say first", "say dropped", "say urgent":
        chat.send(text)
    window.click("Remove “say dropped”")
    window.click("Edit “say first”")
    window.fill("Edited Message", "say edited")
    window.click("Save", "button")
    window.find("say edited", "label")
    if chat.line == 1:
        window.screenshots("chat-queue")
    window.click("Send Now", "button", window.find("say urgent", "group"))
    chat.shows("say urgent")

    window.click("New Session", "button")
    window.find(re.compile("“Messages queue and steer” is still at work .* share the same files"))
    chat.send("say aside")
    chat.shows("aside")
    window.click("Allow Once")
    window.click("Messages queue and steer", "list item")
    chat.shows("edited")
    assert chat.transcript() == ["bash expr 2 + 3", "say urgent", "urgent", "say edited", "edited"]

    window.click("Message")
    window.press("Up", "Up")
    window.wait(lambda: window.control("Message").text == "say urgent", "the earlier prompt")
    window.press("Down", "Down")
    window.wait(lambda: window.control("Message").text == "", "an empty draft")


def test_commands_context_and_effort(chat):
    window = chat.window
    chat.send("/shipt now")
    window.find(re.compile("There is no command /shipt"))
    window.click(window.fill("Message", ""))
    window.type("/sh")
    window.find("Send it to sea")
    window.screenshot("chat-commands")
    window.press("Tab")
    window.type("now")
    window.press("Return")
    chat.shows("shipped now")
    chat.idle()

    window.click("Context: 110 tokens")
    window.screenshot("chat-context")
    window.click("Compact")
    chat.shows("Conversation compacted")
    chat.idle()

    # OpenCode 2 offers levels for a model that it knows nothing of, too.
    assert bool(window.find_all("Reasoning Effort")) == (chat.line == 2)
    choose(window, "Model", re.compile("DeepSeek V4 Pro", re.I))
    for effort, sent in ("Most effort", "max"), ("Default effort", None):
        choose(window, "Reasoning Effort", effort)
        chat.send(f"say {sent}")
        chat.shows(str(sent))
        chat.idle()
        assert chat.last_request().get("reasoning_effort") == sent
    window.find(re.compile("^Context: 110 tokens of "))


def go_back(chat, prompt, item):
    chat.idle()
    bubble = chat.shows(prompt)
    row = next(node for node in bubble.ancestors if chat.window.find_all("Edit, Retry or Fork", within=node))
    chat.window.click("Edit, Retry or Fork", within=row)
    chat.window.control(item, "menu item").do("click")


def test_edit_retry_and_fork(chat):
    window = chat.window
    chat.send("say kept")
    chat.shows("kept")
    chat.send("write draft.txt barnacle")
    wait_for((chat.project / "draft.txt").exists)
    go_back(chat, "write draft.txt barnacle", "Edit and Resend…")
    window.fill("Edited Message", "say instead")
    window.click("Take back the 1 change made since")
    window.screenshot("chat-edit")
    window.click("Resend", "button")
    window.click("Restore Everything", "button")
    chat.shows("instead")
    assert not (chat.project / "draft.txt").exists()
    assert "barnacle" not in json.dumps(chat.last_request())
    assert [text for text in chat.transcript() if "draft.txt" not in text and "Skerry" not in text] == [
        "say kept", "kept", "say instead", "instead"]

    asked = len(chat.model.requests())
    go_back(chat, "say instead", "Retry…")
    window.click("Retry", "button")
    wait_for(lambda: len(chat.model.requests()) > asked, "the model to be asked again")
    window.wait(lambda: chat.transcript().count("instead") == 1, "one reply")
    assert json.dumps(chat.last_request()).count("say instead") == 1
    assert json.dumps(chat.last_request()).count("The user undid changes") == 1

    go_back(chat, "say instead", "Fork from Here…")
    window.click("Fork", "button")
    window.wait(lambda: chat.transcript() == ["say kept", "kept"], "the fork")
    window.wait(lambda: window.control("Message").text == "say instead", "the prompt in the draft")
    window.fill("Message", "")
    assert "say instead" in json.dumps(chat.api.call("GET", f"/sandboxes/harbour/sessions/{chat.session}"))


def test_a_message_that_lost_its_session_opens_a_new_one(chat, first_line_only):
    lost = chat.session
    chat.send("bash expr 4 + 5")
    chat.window.find("Allow Once")
    chat.send("say adrift")
    chat.window.click("Abort", "button")
    chat.idle()
    chat.begin("Another")
    chat.opencode("DELETE", f"/session/{lost}")
    chat.window.click("Send Now", "button", chat.window.find("say adrift", "group"))
    chat.shows("adrift")


def test_a_stopped_chat_is_read_and_sending_starts_it(chat):
    window, route = chat.window, f"/sandboxes/harbour/sessions/{chat.session}"
    chat.send("bash echo Ｍöwe; exit 3")
    window.click("Allow Once")
    chat.shows("1 failed (exit code 3)")
    chat.idle()
    running = chat.api.call("GET", f"{route}/markdown")["text"]
    assert "## You\n\nbash echo Ｍöwe; exit 3\n\n## Agent\n\n- `" in running and "(exit code 3)" in running

    chat.api.stop("harbour")
    window.find("Start", "button")
    chat.shows("1 failed (exit code 3)")
    assert chat.session in [each["id"] for each in chat.api.call("GET", "/sandboxes/harbour/sessions")]
    assert chat.api.call("GET", route)[0]["parts"][0]["text"] == "bash echo Ｍöwe; exit 3"
    assert chat.api.call("GET", f"{route}/markdown")["text"] == running
    assert {each["sessionId"] for each in chat.api.call("GET", "/search", {"words": "Ｍöw"})} == {chat.session}
    if chat.line == 1:
        window.click("1 command", "label")
        chat.shows("exit code 3")
        window.screenshots("chat-stopped")
        chat.send("say awake")
    else:
        assert chat.api.chat("harbour", "say awake", chat.session)["text"] == "awake"
    chat.shows("awake")


# The window is checked for leaks only until it opens a file chooser, so this comes late.
def test_export(chat, first_line_only):
    chat.send("say ahoy")
    chat.shows("ahoy")
    chat.idle()
    chat.menu("Export as Markdown…")
    chat.window.pick(file := chat.world.home / "voyage.md")
    chat.window.find("Session exported")
    assert file.read_text().endswith("## You\n\nsay ahoy\n\n## Agent\n\nahoy\n")


def test_unknown_version(chat):
    docker("exec", chat.container, "sh", "-c",
           "read server </tmp/.opencode-server.pid; kill -STOP $(ps -o ppid= $server); kill -KILL $server")
    docker("exec", "-d", chat.container, "sh", "-c", 'until node -e "$0"; do sleep 1; done', LATER_VERSION)
    chat.window.find(re.compile(f"The server in this sandbox is not OpenCode {chat.line}"))
    chat.window.screenshot(f"chat-unknown-version-{chat.line}")
    chat.api.restart("harbour")
