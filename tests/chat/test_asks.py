"""The one queue of what needs an answer, and the notifications that stand in for it while there is no window."""
import re
from concurrent.futures import ThreadPoolExecutor

from support import accessible
from support.api import Service
from support.desktop import Desktop
from support.window import WIDE, xdotool
from support.world import docker, wait_for

FETCH = """node -e 'const {hostname, port} = new URL(process.env.HTTP_PROXY), host = process.argv[1];
require("http").get({hostname, port, path: `http://${host}/`, headers: {host}}, () => process.exit())' """


def reach(chat, host):
    docker("exec", "--detach", chat.container, "sh", "-c", FETCH + host)


def new_session(chat, title):
    return chat.api.call("POST", "/sandboxes/harbour/sessions", {"title": title}, status=201)["id"]


def step_to(window, text):
    window.wait(lambda: window.find_all(text) or window.click("Show Next"), f"the queue to show {text}")


def transcript_height(window):
    pane = next(node for node in window.find("Conversation").ancestors
                if "scroll bar" in accessible.roles(node.children))
    return window.settled(lambda: pane.extents[3])


def test_three_things_leave_half_of_the_height(chat, first_line_only):
    window = chat.window
    chat.send("fail 401")
    window.find(re.compile("did not accept the API key"))
    chat.idle()
    window.type("say still")
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(chat.api.chat, "harbour", "ask one", new_session(chat, "Paint"))
        window.find("From the session “Paint”")
        place = window.settled(lambda: window.find("Dismiss", "button").extents)

        # The host is the most urgent, but takes neither the question's place nor the typing.
        reach(chat, "tides.test")
        window.find("2 of 3")
        assert window.find("Dismiss", "button").extents == place
        window.type(" here")
        assert window.control("Message").text == "say still here"
        window.click("Blue")

        for name, shown in [("question", "Which colour?"), ("failure", re.compile("did not accept the API key")),
                            ("host", "The agent wants to reach tides.test")]:
            step_to(window, shown)
            assert len(window.find_all(role="alert")) == 1
            assert transcript_height(window) >= WIDE[1] / 2
            window.screenshot(f"asks-{name}")
        window.screenshots("asks")

        window.show(chat.id, "info")
        window.gone("Message")
        step_to(window, "Deny")
        assert len(window.find_all(role="alert")) == 1
        window.screenshot("asks-on-another-tab")

        # Submit Answer comes where Deny was, and the second half of a double click must not reach it.
        x, y, width, height = window.control("Deny", "button").extents
        xdotool("mousemove", "--window", window.x_window(), x + width // 2, y + height // 2, "sleep", 0.1,
                "click", "--repeat", 2, "--delay", 100, 1)
        window.gone("Deny")
        window.control("Submit Answer", "button")
        assert not reply.done()
        window.press("alt+s")
        assert "Blue" in reply.result()["text"]
    window.absent(role="alert")
    window.show(chat.id, "chat")
    window.find(re.compile("did not accept the API key"))


def test_a_long_command_says_that_it_is_not_all_in_view(chat, first_line_only):
    window = chat.window
    chat.send("bash true " + "long " * 120 + "; " + FETCH.replace("\n", " ") + "slow.test")
    window.find("Part is out of view")
    window.screenshot("asks-long")
    assert transcript_height(window) >= WIDE[1] / 2
    window.click("Show More", "button")
    window.gone("Part is out of view", timeout=20)
    window.screenshot("asks-unfolded")

    window.click("Allow Once", "button")
    window.find("The agent wants to reach slow.test")
    window.wait(lambda: len(window.find_all("Waiting to reach a host", "label")) == 2, "card and session")
    assert chat.busy() and not window.find_all(re.compile("^Working"))
    window.click("Deny", "button")
    chat.idle()


def test_a_diff_says_what_it_leaves_out(shared_chat, first_line_only):
    chat, window = shared_chat, shared_chat.window
    chat.api.edit("harbour", permissions={"bash": "ask", "edit": "ask"})
    chat.container = chat.api.info("harbour")["id"]
    lines = [f"{number:04} " + "wave " * 19 for number in range(600)]
    window.show(chat.id, "info")
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(chat.api.chat, "harbour", "write log.txt " + "\n".join(lines), new_session(chat, "Log"))
        asked = chat.notification("harbour needs your permission")
        assert [button["label"] for button in asked["buttons"]] == ["Reject"]

        missing = int(re.search(r"\d+", window.find(re.compile("^The change is too long to show")).name)[0])
        shown = window.find(re.compile("0000 wave"), "label").name
        assert sum(line.strip() in shown for line in lines) + missing in (600, 601)  # With the diff's last remark.
        window.find("Part is out of view")
        window.screenshot("asks-diff")
        window.click("Copy the Change", "button")
        assert lines[-1].strip() in wait_for(window.clipboard)
        window.click("Reject", "button")
        reply.exception()
    assert not (chat.project / "log.txt").exists()


def test_notifications_with_no_window(shared_chat, first_line_only):
    chat = shared_chat
    chat.window.quit()
    with Desktop() as desktop, Service(chat.world), ThreadPoolExecutor() as pool:
        reply = pool.submit(chat.api.chat, "harbour", "bash expr 6 + 7", new_session(chat, "Sums"))
        desktop.press(desktop.find("harbour needs your permission"), "Allow Once")
        assert reply.result()["text"] == "13"

        reach(chat, "night.test")
        asked = desktop.find("harbour wants to reach night.test")
        assert list(asked.buttons) == ["Allow Once", "Always for This Sandbox", "Deny", "Always for All"]
        desktop.press(asked, "Deny")
        wait_for(lambda: not desktop.shown, "the notifications to go")

        script = "again 1000 cat missing.txt"
        reply = pool.submit(chat.api.request, "POST", "/sandboxes/harbour/chat",
                            {"message": script, "sessionId": new_session(chat, "Circles")})

        def allow_until_stuck():
            for each in list(desktop.shown.values()):
                if each.title == "harbour may be stuck":
                    return each
                desktop.press(each, "Allow Once")
            return None

        desktop.press(wait_for(allow_until_stuck, "the turn to be called stuck"), "Stop")
        reply.result()
        wait_for(lambda: not desktop.shown, "the notifications to go")
    assert "night.test" not in chat.world.log()
    chat.open_window()
