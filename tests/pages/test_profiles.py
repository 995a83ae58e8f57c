"""The Profiles page, on a computer that has no engine and an administrator's file."""
import base64
import datetime
import json
import re
import struct
import subprocess

import pytest

from pages.pages import Pages
from support.window import NARROW, WIDE
from support.world import wait_for

SECRET = "a-token-that-ends-in-7f3a"
LOCKED = {"id": "corp", "name": "Corp", "network": "offline", "variables": [{"name": "MIRROR", "value": "m.example"}]}


def start(world, provided):
    path = world.root / "xdg/skerry/profiles.json"
    path.parent.mkdir(parents=True)
    path.write_text(provided)
    return Pages(world, env={"XDG_CONFIG_DIRS": str(world.root / "xdg"), "DOCKER_HOST": f"unix://{world.root}/none"})


def test_an_invalid_administrators_file_is_reported(world):
    with start(world, json.dumps({"profiles": [{"id": "corp", "memory": "lots"}]})) as window:
        window.open("Profiles")
        window.find(re.compile(r"profiles\.json.*lots", re.S), "label")
        window.find("General", "list item")


@pytest.fixture(scope="module")
def window(shared_world):
    with start(shared_world, json.dumps({"profiles": [LOCKED]})) as opened:
        yield opened


def test_pages_are_reached_in_every_way(window):
    window.resize(*WIDE)
    assert not window.find_all("Jobs", "button")
    window.act("Jobs", "Main Menu")
    window.find("No Jobs")
    window.screenshot("jobs-empty")
    window.press("alt+Home")
    window.find("Try Again", "button")
    window.resize(*NARROW)
    window.click("Sidebar", "button")
    window.act("Servers", "Main Menu")
    window.gone("Main Menu")
    window.find("Unreachable", "label")
    window.click("Sidebar", "button")
    window.click("Profiles", "button")
    window.find("General", "list item")
    window.resize(*WIDE)


def test_a_new_profile_with_errors_at_their_fields(window):
    window.open("Profiles")
    window.click("New Profile", "button")
    window.find("Create", "button")
    window.type("Data & <Science>")
    for name, text in {"ID": "a--b", "Memory": "lots", "CPUs": "0", "Description": "Notebooks and plots"}.items():
        window.fill(name, text)
    window.click("Create", "button")
    window.error_at("ID", "hyphens")
    window.error_at("Memory", "lots")
    window.screenshots("profile-errors")
    assert {"ID", "Choose an Image", "CPUs", "Memory", "Time Limit", "Back"} <= window.reachable()

    for name, text in {"ID": "", "Memory": "512 MB", "CPUs": ""}.items():
        window.fill(name, text)
    window.choose("Network Mode", 1)
    window.fill("Allowed Hosts", "*.example.org")
    window.click("Keep a Persistent Folder", "switch")
    window.fill("Path", "/etc/mine")
    window.click("Instruction", "tab")
    window.click("Create", "button")
    window.error_at("Path", "/etc")
    window.screenshot("profile-persistent")
    window.fill("Path", "")
    window.press("ctrl+s")

    card = window.find("Data & <Science>", "list item")
    assert "512 MiB" in card.description and "Guarded" in card.description
    made = window.profile("data-science")
    assert (made["cpus"], made["effective"]["cpus"], made["effective"]["persistentPath"]) == ("", 2, "/persist")


def test_instructions(window):
    def viewed():
        window.click("View", "button")
        text = window.find("An Assistant", "text box").text
        window.screenshot("instruction-view")
        window.press("Escape")
        window.gone("An Assistant")
        return text

    window.open("Profiles")
    default = window.api.call("GET", "/instruction")["text"]
    window.click("General Instruction", "list item")
    window.fill("General Instruction", " ")
    window.click("Save", "button")
    window.error_at("General Instruction", "blank|empty")
    window.screenshot("instruction-form")
    window.fill("General Instruction", "Today is {{date}}.")
    window.press("ctrl+Return")
    window.gone("Reset to Default")

    window.settings("General")
    window.click("Instruction", "tab")
    window.fill("Extra Instruction", "Be brief.")
    text = viewed()
    assert all(part in text for part in (f"Today is {datetime.date.today()}.", "Be brief.", "/workspace"))
    window.screenshot("profile-instruction")
    window.save()
    assert text in window.api.call("GET", "/profiles/general/instruction").values()

    window.click("General Instruction", "list item")
    window.click("Reset to Default", "button")
    window.click("Save", "button")
    wait_for(lambda: window.api.call("GET", "/instruction")["text"] == default)


def test_a_locked_profile(window):
    window.settings("Corp")
    window.find(re.compile("administrator provides"))
    assert not window.find_all("Save", "button") and not window.find("Memory", "text box").has("editable")
    window.click("Variables and Files", "tab")
    window.find("m.example")
    assert not window.find_all(re.compile("^(Add|Remove) "), "button")
    window.press("Escape")
    window.focused("Corp", "list item")


def test_by_keyboard_alone(window):
    window.open("Jobs")
    window.open("Profiles")
    window.tab_to("New Profile")
    window.press("Return")
    window.find("Create", "button")
    window.type("Keys")
    window.tab_to("Choose an Emoji")
    window.press("ctrl+Page_Down", "ctrl+Page_Down")
    window.tab_to("Add Variable")
    window.press("Return")
    window.find("Sensitive")
    window.type("TYPED\tits value\n")
    window.find("TYPED", "list item")
    window.focused("Add Variable")
    window.press("ctrl+s")
    window.focused("New Profile", "button")
    assert [variable["name"] for variable in window.profile("keys")["variables"]] == ["TYPED"]

    window.tab_to("Actions for Keys")
    window.press("Return")
    window.find("Delete…", "menu item")
    window.tab_to("Delete…")
    window.press("Return")
    window.find("Delete “Keys”?")
    window.press("alt+d")
    window.gone("Keys", "list item")


# The window is checked for leaks only until it opens a file chooser, so the tests that open one come late.


def test_avatars(window):
    photo = window.world.home / "photo.jpg"
    subprocess.run(["convert", "-size", "900x600", "gradient:orange-purple", photo], check=True)
    window.api.call("PATCH", "/profiles/general", {"emoji": "🐚"})
    window.api.call("POST", "/profiles", {"id": "art", "name": "Art"}, status=201)
    window.settings("Art")
    window.click("Choose an Image", "button")
    window.pick(photo)
    window.find("Remove Avatar", "button")
    window.save()
    assert struct.unpack(">II", base64.b64decode(window.profile("art")["picture"])[16:24]) == (128, 128)
    window.find("🐚", "label")
    window.screenshots("profiles")


def test_variables_and_files(window):
    env_file, binary = window.world.home / "site.env", window.world.home / "store.bin"
    env_file.write_bytes(b'\xef\xbb\xbf# keys\r\nexport API_URL="https://api.example"\r\nPATH=/bin\r\n')
    binary.write_bytes(b"\0\xff" * 10)
    window.settings("General")
    window.click("Variables and Files", "tab")
    window.click("Add Variable", "button")
    window.fill("Name", "HOME")
    window.fill("Value", SECRET)
    window.click("Add", "button")
    window.error_at("Name", "reserved")
    window.screenshot("variable-form")
    window.fill("Name", "TOKEN")
    window.click("Add", "button")
    window.find("Sensitive, ends in 7f3a")

    window.click("Import a .env File", "button")
    window.pick(env_file)
    window.click("The values are sensitive", "checkbox")
    window.click("Import", "button")
    window.find("https://api.example")

    window.click("Add File", "button")
    window.fill("Path in the Sandbox", "/opt/store.bin")
    window.click("Add", "button")
    window.error_at("Content", "byte|empty")
    window.screenshot("file-form")
    window.choose("Mode", 4)
    window.click("Load from File…", "button")
    window.pick(binary)
    window.find("store.bin")
    window.click("Add", "button")
    window.find("Sensitive · Mode 400")
    window.screenshot("profile-env")
    assert window.profile("general")["variables"] == []
    window.save()
    assert window.profile("general")["variables"] == [
        {"name": "API_URL", "value": "https://api.example", "sensitive": False},
        {"name": "TOKEN", "hint": "7f3a", "sensitive": True}]

    window.settings("General")
    window.click("Variables and Files", "tab")
    window.click("TOKEN", "list item")
    window.click("Sensitive", "switch")
    assert window.field("Value").text == ""
    window.click("Apply", "button")
    window.error_at("Value", ".")
    assert SECRET not in window.dump()
    window.click("Cancel", "button")
    window.click("Remove TOKEN", "button")
    window.answer("Remove “TOKEN”?", "Remove")
    window.click("Back", "button")
    window.answer("Save Changes?", "Discard")
    assert len(window.profile("general")["variables"]) == 2


def test_a_projects_own_variables(window):
    project = window.world.project("shop")
    (window.world.home / "link").symlink_to(project)
    window.open("Profiles")
    window.click("Add Project Folder", "button")
    window.pick(window.world.home / "link")
    window.add_variable("STAGE", "test", sensitive=False)
    window.click("Back", "button")
    window.find("1 variable · 0 files")
    assert "STAGE" in json.dumps(window.api.call("GET", "/projects/variables", {"project": project}))

    window.click("Copy Snippet", "button")
    assert json.loads(window.clipboard())["mcpServers"]["skerry"]["args"] == ["mcp"]
    window.screenshot("profiles-end")


def test_order_switch_export_delete_and_import(window):
    exported = window.world.home / "exported.json"
    window.api.call("POST", "/profiles", {"id": "last", "name": "Last", "variables": [{"name": "K", "value": SECRET}]},
                    status=201)
    window.open("Profiles")
    window.menu("Last", "Move Up")
    wait_for(lambda: window.profile_ids()[-2] == "last")
    window.focused("Last", "list item")
    window.click("Use Last")
    wait_for(lambda: not window.profile("last")["enabled"])

    window.click("More Actions")
    window.control("Export Profiles and Servers…", "menu item").do("click")
    window.pick(exported)
    wait_for(lambda: exported.exists() and '"Last"' in exported.read_text())
    assert SECRET not in exported.read_text()

    window.menu("Last", "Delete…")
    window.answer("Delete “Last”?", "Delete")
    window.gone("Last", "list item")
    window.api.call("PATCH", "/profiles/general", {"memory": "3"})
    window.click("More Actions")
    window.control("Import Profiles and Servers…", "menu item").do("click")
    window.pick(exported)
    window.find(re.compile("Added:\nlast\n.*other settings:\ngeneral\n.*last: K", re.S))
    window.screenshot("profiles-import")
    window.click("Replace", "button")
    window.answer(re.compile("Replaced:\ngeneral"), "Close")
    assert window.profile("general")["memory"] == "" and not window.profile("last")["enabled"]


def test_a_saved_key_is_forgotten(window):
    attributes = ["application", "skerry", "owner", "saved", "name", "openai https://api.openai.com/v1"]
    subprocess.run(["secret-tool", "store", "--label", "key", *attributes], input=b"sk-1", check=True)
    window.activate("preferences")
    window.click("Saved API Keys")
    window.click("Forget the Key for OpenAI", "button")
    window.answer("Forget This Key?", "Forget")
    window.find("No keys are saved")
    assert subprocess.run(["secret-tool", "lookup", *attributes]).returncode == 1
