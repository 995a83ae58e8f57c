"""The form's pages, without building anything."""
import os
import re

import pytest

from providers.servers import Ollama
from wizard.form import FIRST, Form
from wizard.local_server import LocalServer


@pytest.fixture(scope="module")
def opened(shared_world):
    (shared_world.home / ".gitconfig").write_text('[user]\nname = Zoë "Z" O\'Neil\n[include]\npath = ~/.more\n')
    (shared_world.home / ".more").write_text("[user]\nemail = zoe@example.org\n[core]\nautocrlf = Input\n")
    with Form(shared_world) as window:
        yield window


@pytest.fixture
def window(opened):
    yield opened
    opened.find("Draft")
    opened.discard()


def test_folder_and_name_are_refused_at_their_fields(window):
    world = window.world
    (world.home / "link").symlink_to("/etc")
    window.begin()
    for path, words in [("", "folder"), ("~/missing", "exist"), ("/", "whole computer"), ("~", "home"),
                        ("~/link", "system"), ("~/.local/share/skerry", "Skerry")]:
        window.fill("Project Folder", path)
        window.click("Create", "button")
        window.error_at("Project Folder", words)
    window.screenshot("wizard-base")
    window.type("~/typed")
    window.wait(lambda: window.field("Project Folder").text == "~/typed", "the focus to be at the error")

    window.fill("Project Folder", f" {world.project('My Café')}/ ")
    window.wait(lambda: window.field("Name").text == "my-cafe", "the suggested name")
    for name in "-dash", "a b", "x" * 65:
        window.fill("Name", name)
        window.click("Create", "button")
        window.error_at("Name", "name")
    assert window.step() == FIRST


def test_a_newcomer_is_asked_only_for_a_folder_and_a_provider(window):
    window.begin()
    assert not {"Settings", "Technology", "Mistral", "OpenCode 1", "Profile"} & set(window.texts())
    assert {"Anthropic", "Ollama (Local)", "Other Address…", "More Providers"} <= set(window.texts())
    window.screenshot("wizard-empty")
    window.click("Cancel", "button")
    window.gone("Project Folder")

    window.begin(window.world.project("new", {"pyproject.toml": "", "uv.lock": "", ".env": "A=1"}))
    window.sums_up("Technology", "Python.* · Set-up: uv sync")
    window.sums_up("Project Files", r"^Hidden from the agent: \.env$")
    window.sums_up("Budget and Limits", r"^\$20 a day")
    window.click("Anthropic", "button")
    window.fill("API Key", "sk-typed")
    window.screenshots("wizard-first")
    window.click("Cancel", "button")
    window.find("Discard Draft?")
    window.click("Keep Editing", "button")
    window.gone("Discard Draft?")
    assert window.field("Name").text == "new"


def test_every_choice_reaches_the_review_and_survives_back(window, model):
    project = window.world.project("shop", {"go.mod": "", ".env": "A=1", "a&b/<i>.pem": "x", "opencode.json": "{}",
                                            "node_modules/x/index.js": ""})
    window.begin(project)
    window.fill("Name", "mine")
    window.add_scripted(model)
    window.go("Technology")
    assert "Go" in window.texts() and "Python" not in window.texts()
    window.add_service("Postgres")
    window.click("More Options")
    window.fill("More Debian Packages", "bc; rm")
    window.fill("Base Image", "no such image")
    window.go(FIRST)
    window.sums_up("Technology", "Needs your attention")
    window.click("Create", "button")
    window.error_at("More Debian Packages", "bc;")
    window.error_at("Base Image", "image")
    window.fill("More Debian Packages", " bc,  file ")
    window.fill("Base Image", "node:24-trixie")
    window.choose("Agent", 1)

    window.go("Permissions and Git")
    assert window.field("Git Name").text == "Zoë Z O'Neil" and window.field("Git Email").text == "zoe@example.org"
    window.find("LF in Commits (input)")
    window.click("Trust the Project’s OpenCode Configuration")
    window.click("What the Agent May Do")
    window.choose("Run Commands", 1)
    window.click("What the Agent May Do")
    window.click("Let the Agent Commit")

    def mend(*fields):
        for name, bad, _ in fields:
            window.fill(name, bad)
        window.click("Create", "button")
        for name, _, _ in fields:
            window.error_at(name, ".")
        window.screenshot("wizard-errors")
        for name, _, good in fields:
            window.fill(name, good)

    window.go("Project Files")
    assert window.ticked(".env") and window.ticked("a&b/<i>.pem")
    window.click("a&b/<i>.pem", "checkbox")
    mend(("Hide a File, Folder or Pattern", "../outside", "notes.txt"))
    window.go("Network")
    window.click("Code Hosts", "checkbox")
    mend(("Other Allowed Hosts", "a.example *", "https://A.example/"))
    window.go("Budget and Limits")
    mend(("Memory", "lots", "1,5 g"), ("Processors (Empty for All)", "-1", " 1,5"), ("Processes", "1.5", "512 "))

    window.go(FIRST)
    window.sums_up("Project Files", "^Let in: a&b/<i>.pem · Hidden from the agent: .env, notes.txt$")
    window.sums_up("Permissions and Git", "^Asks first: Run Commands · .* trusted · Commits arrive")
    window.screenshot("wizard-changed")
    window.go("Review")
    summary = window.texts()
    for line in ["mine", str(project), "Node.js, Go", "Postgres", f"{model.url} (scripted)",
                 "OpenCode 2, with your instructions, skills and commands",
                 "12 allowed, 1 asks first, 1 denied, unless the project’s configuration says otherwise",
                 "Commits arrive in your repository, Zoë Z O'Neil, zoe@example.org", ".env, notes.txt", "a&b/<i>.pem",
                 "Guarded, 8 more hosts allowed", "1536 MiB of memory, 1.5 processors, 512 processes"]:
        assert line in summary
    window.click("Advanced")
    window.fill("Custom RUN Commands", "echo custom")
    dockerfile = window.find("Dockerfile", "text box")
    window.wait(lambda: "echo custom" in dockerfile.text, "the Dockerfile to follow")
    assert "FROM node:24-trixie\n" in dockerfile.text and re.search(r"\bbc\b", dockerfile.text)
    assert model.key not in dockerfile.text and "zoe@" not in dockerfile.text
    window.screenshot("wizard-review")

    summary = window.texts()
    window.go("Review")
    assert window.texts() == summary


def test_what_the_project_needs_comes_first(window):
    devcontainer = '{"image": "node:24-trixie", "postCreateCommand": "make <b>", "forwardPorts": [3000], %s}'
    project = window.world.project("needs", {
        "a&b/pyproject.toml": "", "a&b/.python-version": "3.12", "a&b/uv.lock": "", "package.json": "{",
        "compose.yml": "services:\n  db: {image: 'postgres:16', privileged: true}\n"
                       "  docs: {image: 'nginx:1', profiles: [docs]}\ninclude: [private.yml]\n",
        "private.yml": "services:\n  cache: {image: 'redis:7'}\n",
        ".devcontainer.json": devcontainer % '"privileged": true'})
    window.begin(project)
    window.sums_up("Technology", "^1 file could not be used · The project’s dev container.*3000.*make <b>")
    window.add_no_provider()
    window.go("Technology")
    assert "make <b>" in window.field("Set-Up Command").text and window.field("Forwarded Ports").text == "3000"
    window.screenshot("wizard-devcontainer")
    # Nothing is built from a dev container before Review has shown it.
    assert not window.find_all("Create", "button")
    window.click("Next", "button")
    window.at("Review")
    assert {"Used", "Ignored", "privileged"} <= set(window.texts())
    assert sum("make <b>" in text for text in window.texts()) == 2
    window.scroll_to(window.find("privileged", "label"))
    window.screenshot("wizard-review-devcontainer")

    (project / ".devcontainer.json").write_text(devcontainer % '"containerEnv": {"A": "b"}')
    window.click("Create", "button")
    window.find(re.compile("^The dev container has just changed"))
    window.gone("privileged", "label")
    window.go("Technology")
    window.click("Use the Project’s Dev Container")
    window.find("From a&b/.python-version")
    assert window.field("Python Version").text == "3.12" and "uv sync" in window.field("Set-Up Command").text
    assert window.ticked("db") and window.ticked("cache") and not window.ticked("docs")
    window.screenshot("wizard-technology")

    window.add_service("Other Image…")
    window.fill("Image", "rabbitmq:4")
    window.fill("Host Name", "db")
    window.fill("Variables", "no value")
    window.click("Add", "button")
    window.error_at("Variables", "no value")
    window.screenshot("wizard-service")
    window.fill("Variables", "A=b\n")
    window.click("Add", "button")
    window.error_at("Host Name", "db")
    window.fill("Host Name", "")
    window.click("Add", "button")
    window.click("db", "checkbox")
    window.fill("Python Version", "three")
    window.fill("Forwarded Ports", "80 http")
    window.click("Create", "button")
    window.error_at("Python Version", "three")
    window.error_at("Forwarded Ports", "http")
    window.fill("Python Version", " 3.11")
    window.fill("Forwarded Ports", "8000,80")
    # A file that is hidden afterwards takes its service back.
    window.go("Project Files")
    window.fill("Hide a File, Folder or Pattern", "private.yml")
    window.go("Review")
    summary = window.texts()
    assert {"Node.js, Python 3.11", "rabbitmq (rabbitmq:4)", "80, 8000"} <= set(summary)
    assert "Dev Container" not in summary


def test_tab_passes_a_fixed_tile_and_a_row_without_controls(window):
    window.begin(window.world.project("tabs"))
    window.go("Technology")
    assert {"Node.js Version", "Add or Remove…", "Add Service", "Create"} <= window.reachable()
    window.click("Add or Remove…", "button")
    window.find("Python", "checkbox")
    window.screenshot("wizard-catalog")
    window.tab_to("Python")
    window.press("Escape")
    window.gone("Python", "checkbox")
    window.go(FIRST)
    window.add_no_provider()
    window.go("Review")
    window.click("Advanced")
    assert {"Custom RUN Commands", "Copy Dockerfile", "Create"} <= window.reachable()


def test_another_folder_takes_back_what_the_first_brought(window):
    window.begin(window.world.project("first", {"Cargo.toml": "", ".env": "A=1"}))
    window.go("Technology")
    window.add_technology("Ruby")
    window.go(FIRST)
    window.fill("Project Folder", window.world.project("second", {"pyproject.toml": ""}))
    window.go("Technology")
    assert [name in window.texts() for name in ("Rust", "Ruby", "Python")] == [False, True, True]
    window.go("Project Files")
    assert not window.find_all(".env")
    window.go(FIRST)
    window.add_no_provider()
    window.go("Review")
    assert "second" in window.texts()


def test_secrets_patterns_and_large_folders(window):
    project = window.world.project("large", {".npmrc": "a=b\n_authToken=x\n", "data/set": "",
                                             **{f"keys/{i:02}.pem": "x" for i in range(14)}})
    os.truncate(project / "data/set", 6 * 10 ** 9)
    window.begin(project)
    window.sums_up("Project Files", "Needs your attention")
    window.add_no_provider()
    window.go("Project Files")
    window.find("Enters with only the secret removed")
    window.click("keys/00.pem", "checkbox")
    window.find(re.compile("^Let in: "))
    window.fill("Hide a File, Folder or Pattern", "config/*.yml")
    window.fill("Add a Folder", "~/library")
    window.click("Create", "button")
    window.find(re.compile("^This makes the copy very large"))
    window.find("Matches nothing in the project now")
    window.find("The agent can read all of it, secrets too")
    window.screenshot("wizard-folders")
    window.click("Show 3 More Hidden Files")
    assert window.ticked("keys/13.pem")
    window.choose("data", 4)

    window.go("Review")
    summary = window.texts()
    for title, value in ("Let In", "keys/00.pem"), ("Left Out", "data"), ("Shared Folders", "~/library (read-only)"):
        assert summary[summary.index(title) + 1] == value
    assert summary[summary.index("Hidden Files") + 1].endswith("keys/07.pem, config/*.yml, 6 more")
    window.screenshot("wizard-review-files")

    window.go("Project Files")
    window.click("Remove ~/library", "button")
    window.go("Review")
    assert "Shared Folders" not in window.texts()


def test_providers_and_the_test_button(window, model):
    project = window.world.project("keys")
    window.begin()
    window.click("Choose Folder", "button")
    window.wait(lambda: len(window.x_windows()) > 1, "the chooser")
    window.find("Choose a Project Folder")
    window.press("ctrl+l")
    window.type(str(project))
    window.press("Return")
    window.wait(lambda: window.field("Name").text == "keys", "the chosen folder")
    window.click("Create", "button")
    window.find("Choose a provider above, or tick this.")

    window.click("More Providers", "button")
    window.find("Mistral", "button")
    window.screenshot("wizard-providers")
    window.fill("Search providers", "anthro")
    window.gone("OpenAI", "button")
    window.click("Anthropic", "button")
    assert window.field("Model").text.startswith("claude-")
    window.click("Create", "button")
    window.error_at("API Key", "Paste")
    window.click("Remove Anthropic")

    window.click("Other Address…", "button")
    window.field("Address")
    # From there back out of the card, and in again as far as Test.
    window.press(*["shift+Tab"] * 4, "Tab", "Tab", "space")
    window.error_at("Address", "needs an address")
    window.fill("Address", model.url.removeprefix("http://") + "/")
    window.fill(re.compile("API Key"), "wrong")
    window.click("Test", "button")
    window.error_at(re.compile("API Key"), "refused the key")
    window.fill(re.compile("API Key"), f" {model.key} ")
    window.click("Test", "button")
    window.find(re.compile("^The test passed"))
    assert window.field("Model").text == "scripted"
    assert model.key not in window.dump()
    window.screenshot("wizard-tested")


def test_a_local_model_with_a_small_context(window):
    window.begin(window.world.project("local"))
    window.click("Ollama (Local)", "button")
    with LocalServer(Ollama()) as server:
        window.fill("Address", server.address)
        window.fill("Model", "codr")
        window.click("Test", "button")
        window.error_at("Model", "Did you mean “coder:latest”")
        assert window.field("Address").text == f"{server.url}/v1"
        window.fill("Model", "coder")
        window.click("Test", "button")
        window.find(re.compile("4,?096 tokens.*OLLAMA_CONTEXT_LENGTH"))
    window.screenshot("wizard-small-context")
    window.fill("Context Size (Optional)", "64")
    window.click("Create", "button")
    window.error_at("Context Size (Optional)", "64k")
    window.fill("Context Size (Optional)", "64k")
    window.go("Review")
