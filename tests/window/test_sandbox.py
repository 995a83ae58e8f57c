"""A real sandbox with a sidecar, and a second one, seen through the window."""
import re
import socket
import subprocess
import urllib.request

import pytest

from support.api import Api
from support.window import PROGRAM, Window
from support.world import docker, free_port, wait_for

RECORDER = '#!/bin/sh\nprintf "%s\\n" "$@" >"$0.new" && mv "$0.new" "$0.arguments"\n'


@pytest.fixture(scope="module")
def programs(shared_world):
    """A folder on the PATH, with a file manager that writes down its arguments."""
    folder = shared_world.project("bin", {"files": RECORDER, "my-terminal": RECORDER, "code": RECORDER})
    for program in folder.iterdir():
        program.chmod(0o755)
    shared_world.project(".local/share/applications", {
        "files.desktop": f"[Desktop Entry]\nType=Application\nName=Files\nExec={folder}/files %f\n",
        "code.desktop": f"[Desktop Entry]\nType=Application\nName=Code\nExec={folder}/code --new %F\n",
        "vim.desktop": "[Desktop Entry]\nType=Application\nName=Vim\nExec=true %F\nTerminal=true\n",
        "mimeapps.list": "[Default Applications]\ninode/directory=files.desktop\n"})
    return folder


@pytest.fixture(scope="module")
def running(shared_world, programs, model):
    with Window(shared_world, env={"PATH": str(programs) + ":/usr/bin", "TERMINAL": "my-terminal"}) as window:
        api = Api(shared_world).wait()
        api.create("web-api", shared_world.project("code/Wéb & <api>"), providers=[model.provider],
                   services=["postgres", "redis"], gitConfig={"userName": "Ada & Co", "userEmail": "ada@example.org"},
                   sharedFolders=[str(shared_world.project("data set"))])
        api.create("notes", shared_world.project("notes"), providers=[model.provider])
        api.stop("notes")
        yield window


@pytest.fixture
def api(shared_world, running):
    return Api(shared_world)


@pytest.fixture
def web(api):
    return api.info("web-api")


@pytest.fixture
def window(running, web):
    for dialog in running.root.children[1:]:  # What a failed test left open.
        dialog.do("window.close")
    running.show(web["sandboxId"], "info")
    running.find("Details")
    return running


def field(window, title):
    return window.find(title, "list item").description


def cards(window):
    found = window.find_all(re.compile("^(web-api|notes|stranger)$"), "list item", window.find("Sandboxes", "list"))
    return {card.name: card for card in found}


def says(window, name, text):
    window.wait(lambda: (card := cards(window).get(name)) and text in card.description,
                f"the card of {name} to say {text}")


def shown(window):
    return window.texts(window.find("Sandbox Actions"))[0]


def write_log(web, command):
    docker("exec", web["id"], "sh", "-c", f"({command}) >/proc/1/fd/1")


def recorded(program):
    path = program.with_suffix(".arguments")
    wait_for(path.exists, f"{program.name} to run")
    arguments = path.read_text().splitlines()
    path.unlink()
    return arguments


def copied(window, button, check):
    window.click(button, "button")
    return window.wait(lambda: check(text := window.clipboard()) and text, f"{button} to fill the clipboard")


def test_cards_and_search(window, web):
    says(window, "web-api", "Running")
    says(window, "web-api", "~/code/Wéb & <api>")
    says(window, "notes", "Stopped")
    assert [window.texts(card) for card in cards(window).values() if card.name == "web-api"] == [
        ["web-api", "~/code/Wéb & <api>"]]
    for text, expected in [(" WEB-api ", {"web-api"}), ("stopped", {"notes"}), ("code/WÉB running", {"web-api"}),
                           ("nothing-like-it", set()), (web["sandboxId"], {"web-api"}),
                           (window.world.home / "notes", {"notes"}), (web["id"][:12], {"web-api"}),
                           ("", {"web-api", "notes"}), (f"{web['image']} running", {"web-api"}),
                           ("", {"web-api", "notes"})]:
        window.fill("Search Sandboxes", text)
        window.wait(lambda: set(cards(window)) == expected, f"{text!r} to find {expected}")
        assert shown(window) == "web-api"
    assert cards(window)["web-api"].has("selected")


def test_keyboard_and_folder_argument_choose_a_sandbox(window, shared_world):
    window.press("ctrl+k")
    window.type("notes\n")
    window.wait(lambda: shown(window) == "notes")
    window.press("Escape")
    assert [tab.name for tab in window.find_all(role="tab")] == ["Chat", "Changes", "Network", "Info", "Logs"]
    assert window.texts(window.find("Sandbox Actions"))[1] == "Stopped"
    window.control("Start", "button")
    window.screenshots("stopped")

    (inner := shared_world.home / "code/Wéb & <api>/src").mkdir()
    (link := shared_world.home / "link").symlink_to(inner)
    subprocess.run([PROGRAM, link], env={**shared_world.env, **window.env}, check=True, timeout=120)
    window.wait(lambda: shown(window) == "web-api")
    window.press("alt+5")
    window.find("Search Log")


def test_narrow_sidebar_gives_way_to_the_chosen_sandbox(window):
    window.resize(1100)
    window.find("Sandboxes", "list")
    assert window.find("Chat", "tab").extents[1] < 20
    window.resize(490)
    window.wait(lambda: window.find("Chat", "tab").extents[1] > 700, "the tabs to go to the bottom")
    window.click("Sidebar", "button")
    window.find("Sandboxes", "list")
    window.screenshot("sidebar-narrow")
    window.click("notes", "list item")
    window.gone("Sandboxes", "list")
    assert shown(window) == "notes"
    for name in "Start", "More Actions", "Close", "Logs":
        x, _, width, _ = window.control(name).extents
        assert x + width <= 490, name
    window.screenshot("narrowest")
    window.resize(1280)


def test_info(window, web):
    window.find(re.compile("^The sandbox is running. Its network is guarded"))
    window.find(re.compile(r"^\d.* of 4\.0\sGiB$"))
    window.find(re.compile(r"^\d+%$"))
    window.screenshots("info")
    expected = {"Name": "web-api", "Image": web["image"], "Status": "Running", "ID": web["sandboxId"],
                "SDK URL": web["proxyUrl"], "Web URL": web["webUrl"], "Project Folder": "~/code/Wéb & <api>",
                "Permissions Denied": "Repeat Itself", "Runtimes": "Node.js", "Tools": "git", "Container ID": web["id"]}
    assert {title: field(window, title) for title in expected} == expected
    assert re.fullmatch(r"\d+ \w+, \d\d:\d\d", field(window, "Created"))
    texts = window.texts()
    assert not {"Profile", "Server", "None", "Further Packages"} & set(texts)
    leading = ["Previews and Ports", "Budget", "Disk Use", "Hidden Files", "Settings", "ID"]
    assert [text for text in texts if text in leading] == leading
    assert field(window, "Shared Folders") == ("~/data set as /shared/data set, read-only\n"
                                               "Nothing in a shared folder is hidden or can be undone.")
    window.wait(lambda: "Services: " in field(window, "Disk Use"), "the disk to be measured")
    window.scroll_to(window.find("Shared Folders", "list item"))
    window.screenshot("info-workspace")
    assert "Redis" in field(window, "Services")
    assert field(window, "Git").startswith("Ada & Co <ada@example.org>\nThe agent’s commits reach your")

    copied(window, "Copy Dockerfile", lambda text: text == web["dockerfile"])
    copied(window, "Copy Compose File", lambda text: text == web["compose"])
    window.click("Dockerfile", "label")
    assert window.find("Dockerfile", "text box").text == web["dockerfile"]
    window.scroll_to(window.find("Compose File", "label"))
    window.screenshot("info-docker")


def test_a_server_inside_shows_up_as_a_preview(window, web):
    serve = "require('http').createServer((_, reply) => reply.end('hi', process.exit)).listen(5173)"
    docker("exec", "-d", web["id"], "node", "-e", serve)
    url = field(window, "Port 5173")
    host = f"5173.web-api.localhost:{window.world.proxy_port}"
    assert url == f"http://{host}/"
    window.scroll_to(window.find("Port 5173"))
    window.screenshot("info-preview")
    request = urllib.request.Request(f"http://127.0.0.1:{window.world.proxy_port}/", headers={"Host": host})
    assert urllib.request.urlopen(request, timeout=90).read() == b"hi"
    window.gone("Port 5173")


def test_a_port_is_forwarded_once_it_is_free(window, api):
    port = free_port()
    window.click("Forward a Port")
    window.fill("Port to Forward", "4097")
    window.click("Forward", "button")
    window.find(re.compile("Skerry uses port 4097"))
    with socket.create_server(("127.0.0.1", port)):
        window.fill("Port to Forward", port)
        window.click("Forward", "button")
        window.wait(lambda: "in use by another program" in field(window, f"Port {port}"), "the reason")
        window.screenshot("info-port-taken")
    window.click(f"Try Port {port} Again")
    window.wait(lambda: field(window, f"Port {port}").startswith(f"http://localhost:{port}/"), "the forward")
    window.click(f"Forward Port {port}")
    window.gone(f"Port {port}")
    assert "forwards" not in api.info("web-api")["spec"]


def test_the_project_opens_in_the_chosen_editor(window, programs, shared_world):
    project = str(shared_world.home / "code/Wéb & <api>")
    window.press("ctrl+shift+o")
    assert recorded(programs / "code") == ["--new", project]
    window.activate("preferences")
    window.click(window.find("Automatic (Code)", "label"))
    window.click("Vim", "label")
    window.gone("Automatic (Code)")
    window.screenshot("preferences-editor")
    window.root.children[-1].do("window.close")
    window.gone("Open Projects and Files In")
    window.act("Open in Editor")
    assert recorded(programs / "my-terminal") == ["-e", "true", project]


def test_terminal_and_folder(window, programs, shared_world):
    window.act("Open the Agent in a Terminal")
    assert recorded(programs / "my-terminal") == ["-e", str(PROGRAM.parents[1] / "cli/skerry"), "attach", "web-api"]
    window.press("ctrl+shift+t")
    assert recorded(programs / "my-terminal")[-2:] == ["shell", "web-api"]
    window.act("Open Folder")
    assert recorded(programs / "files") == [str(shared_world.home / "code/Wéb & <api>")]


def test_without_a_terminal_the_command_is_offered(window, programs):
    (programs / "my-terminal").write_text("#!/no/such/interpreter\n")
    window.act("Open the Agent in a Terminal")
    window.find("Could Not Open a Terminal")
    window.screenshot("no-terminal")
    copied(window, "Copy Command", lambda text: text.endswith("/skerry attach web-api"))


def test_logs(window, web):
    write_log(web, "seq -f 'line %g' 300")
    window.click("Logs", "tab")
    window.find("line 300", "list item")
    lines = copied(window, "Copy Log", lambda text: "line 300" in text).splitlines()
    assert len(lines) == 100
    assert all(re.match(r"\d{4}-\d\d-\d\dT[\d:.]+Z ", line) for line in lines)

    write_log(web, r"printf '\033[31mred\033[0m <b>caf\351\n'; yes é | head -20000 | tr -d '\n'; echo end")
    window.find("red <b>caf\ufffd", "list item")
    long_line = window.find("é" * 400 + "…", "list item")
    window.screenshots("logs")
    window.click(long_line)
    window.press("Return")
    assert window.find("Log Line", "text box").text.replace("\n", "") == "é" * 20000 + "end"
    window.press("Escape")
    window.gone("Log Line")

    window.fill("Search Log", "LINE 17")
    window.find("No Matching Lines")
    window.click("Older Lines")
    window.find("line 17", "list item")
    lines = copied(window, "Copy Log", lambda text: "line 17\n" in text).splitlines()
    assert [line.split()[-1] for line in lines] == ["17", *map(str, range(170, 180))]
    window.press("F5")
    window.find("No Matching Lines")
    window.fill("Search Log", "")

    window.click("Container")
    window.click("Redis")
    window.find(re.compile("Ready to accept connections"), "list item")
    window.click("Container")
    window.click("Sandbox", "label")
    window.find("line 300", "list item")


def test_tab_takes_a_log_as_one_stop(window, web):
    write_log(web, "seq -f 'stop %g' 100")
    window.click("Logs", "tab")
    window.find("stop 100", "list item")
    for key in "Tab", "shift+Tab":
        stops = window.tab_stops(key)
        assert {"More Actions", "Container", "Search Log", "Search Sandboxes"} <= set(stops)
        assert len([name for name in stops if name.startswith("stop ")]) == 1
    write_log(web, "echo still following")
    window.find("still following", "list item")


def test_logs_follow_a_flood_only_while_the_reader_is_at_the_end(window, web):
    window.click("Logs", "tab")
    write_log(web, "seq -f 'flood %g' 120000")
    window.click(window.find("flood 120000", "list item"), button=4)
    window.find("Follow New Lines")
    write_log(web, "seq -f 'later %g' 500")
    window.click("Follow New Lines")
    window.find("later 500", "list item")
    window.gone("Follow New Lines")


def test_card_shows_what_the_agent_is_doing(window, api, web):
    gate = window.world.home / "code/Wéb & <api>/go"
    chat = window.world.spawn(PROGRAM.parents[1] / "cli/skerry", "chat", "web-api",
                              "bash until [ -e go ]; do sleep 0.2; done")
    says(window, "web-api", "Working")
    gate.touch()
    assert chat.wait(120) == 0
    says(window, "web-api", "Finished, unread")
    window.find("Usage", "button")


def test_dead_sidecar_is_named_with_the_way_out(window, api, web):
    docker("kill", next(sidecar for sidecar in docker("ps", "--filter", f"label=sandobox.group={web['sandboxId']}",
                                                      "--format", "{{.Names}}").split() if "redis" in sidecar))
    window.find(wait_for(lambda: api.info("web-api").get("problem")), "label")
    says(window, "web-api", "Has a problem")
    window.screenshot("problem")
    window.click("Restart", "button")
    says(window, "web-api", "Running")
    assert not window.find_all("Has a problem")
    assert api.exec("web-api", "redis-cli -h redis ping") == "PONG"


def test_start_pause_stop_and_recreate(window, api):
    window.click("notes", "list item")
    window.click("Start", "button")
    says(window, "notes", "Running")
    container = api.info("notes")["id"]
    api.pause("notes")
    says(window, "notes", "Paused")
    window.click("Resume", "button")
    says(window, "notes", "Running")
    window.act("Stop")
    says(window, "notes", "Stopped")

    docker("rm", container)
    window.find("Recreate", "button")
    window.screenshot("missing")
    window.click("Recreate", "button")
    says(window, "notes", "Running")
    assert api.info("notes")["id"] != container
    assert cards(window)["notes"].has("selected")


def test_install_package(window, api):
    window.click("notes", "list item")
    window.act("Install Package…")
    window.find("Package Name")
    window.screenshot("install-package")
    window.type(" bc\n")
    assert window.find("Further Packages", "list item", timeout=300).description == "bc"
    api.start("notes")
    assert api.exec("notes", "echo 6*7 | bc") == "42"


def test_delete_asks_first(window, api, shared_world):
    (kept := shared_world.home / "notes/kept.txt").write_text("mine")
    window.click("notes", "list item")
    window.act("Delete Sandbox…")
    window.find(re.compile("~/notes is not touched"))
    assert any("container" in text for text in window.texts(window.find("Delete “notes”?", "dialog")))
    window.screenshot("delete")
    window.press("Return")
    window.gone("Delete “notes”?")
    assert api.info("notes")

    api.start("notes")
    api.exec("notes", "touch written")
    journal = next((shared_world.home / ".local/share/skerry").glob(f"*/{api.info('notes')['sandboxId']}/journal.db"))
    window.act("Delete Sandbox…")
    window.click("Remove Its History Too", "checkbox")
    window.click("Delete", "button")
    wait_for(lambda: not journal.exists(), "the history to go")
    window.find("Inbox")
    assert set(cards(window)) == {"web-api"}
    assert kept.read_text() == "mine"


def test_container_of_another_program(window, shared_world):
    labels = {"sandobox.manager": "true", "sandobox.id": "stranger-id", "sandobox.group": "stranger-id",
              "sandobox.project.mount": shared_world.home / "notes", "io.github.skerry.state": shared_world.state}
    docker("run", "--detach", "--tty", "--init", "--network=none", "--name=stranger",
           *(f"--label={name}={value}" for name, value in labels.items()), "node:24-trixie-slim",
           "sh", "-c", "sleep 600")
    says(window, "stranger", "Running")
    window.click("stranger", "list item")
    window.find(re.compile("^Another program made this sandbox"))
    assert [tab.name for tab in window.find_all(role="tab")] == ["Info", "Logs"]
    window.click("More Actions")
    assert not window.find("Open the Agent in a Terminal", "menu item").has("sensitive")
    window.screenshot("foreign")
    window.press("Escape")
    window.click("Logs", "tab")
    window.find("Nothing Logged Yet")
    docker("exec", "stranger", "sh", "-c", "echo from a terminal >/proc/1/fd/1")
    window.find("from a terminal", "list item")
