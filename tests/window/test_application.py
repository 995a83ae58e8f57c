"""The window before there is a sandbox."""
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from support.api import Service
from support.window import PROGRAM, Window, xdotool

# The engine may have containers to recover, which change the title.
HOME_PAGE = re.compile("^(Welcome to Skerry|Inbox)$")
ENGINE_SOCKET = os.environ["DOCKER_HOST"].removeprefix("unix://")


def test_welcome_sidebar_and_dialogs(world):
    with Window(world) as window:
        window.find(HOME_PAGE)
        window.screenshots("welcome")
        assert not window.find_all(re.compile("^(Profiles|Jobs|Servers|History|Usage)$"))
        window.resize(850)
        window.gone("Main Menu")
        window.click("Sidebar", "button")
        window.find("Main Menu")
        window.press("F9")
        window.gone("Main Menu")
        window.resize(950)
        window.find("Main Menu")

        window.press("ctrl+question")
        window.find("Ctrl+N")
        window.screenshot("shortcuts")
        window.press("Escape")
        window.gone("Ctrl+N")
        window.click("Main Menu")
        window.click("About Skerry")
        window.find("The Skerry Contributors")


def test_closing_ends_an_idle_skerry_and_keeps_the_size(world):
    with Window(world) as window:
        window.resize(900, 640)
        window.close()
        assert window.process.wait(60) == 0
    with Window(world) as window:
        assert window.size() == (900, 640)


def test_second_start_opens_the_wizard_in_the_first_window(world):
    project = world.project("café, <b>: one")
    with Window(world) as window:
        subprocess.run([PROGRAM, project], env={**world.env, **window.env}, check=True, timeout=120)
        window.find("Draft")
        name = window.fill("Name", "half-filled")
        assert "café, <b>: one" in window.control("Project Folder", state="editable").text

        window.click("Home")
        window.find(HOME_PAGE)
        window.click("Draft")
        window.gone(HOME_PAGE)
        assert name.text == "half-filled"
        assert len(window.root.children) == 1


def test_dropped_folder_opens_the_wizard(world):
    def drag():
        xdotool("windowmove", source, 1450, 0, "mousemove", 1500, 50, "mousedown", 1)
        for x in range(1480, 700, -60):
            xdotool("mousemove", x, 400 if x < 1400 else 60, "sleep", 0.05)
            window.sync()
        xdotool("mouseup", 1)
        return window.find_all("Draft")

    with Window(world) as window:
        window.resize(1280)
        world.spawn(sys.executable, Path(__file__).with_name("drag-source.py"), world.project("my app"), env=window.env)
        source = window.wait(lambda: xdotool("search", "--onlyvisible", "--name", "Drag Source").strip())
        window.wait(drag, "the drop")
        assert window.control("Project Folder", state="editable").text.endswith("/my app")


def test_window_takes_over_from_the_service(world):
    with Service(world) as service, Window(world) as window:
        assert service.api.role() == "window"
        window.quit()
        service.api.wait("headless")


def test_engine_not_running_recovers_by_itself(world):
    address = world.root / "engine.sock"
    with Window(world, env={"DOCKER_HOST": f"unix://{address}"}) as window:
        window.find("The Container Engine Is Not Running")
        window.screenshots("engine-not-running")
        window.click("Copy Command")
        window.wait(lambda: window.clipboard() == "sudo systemctl start docker")
        address.symlink_to(ENGINE_SOCKET)
        window.find(HOME_PAGE)


def test_engine_not_installed(world):
    with Window(world, env={"DOCKER_HOST": f"unix://{world.root}/engine.sock", "PATH": str(world.home)}) as window:
        window.find("No Container Engine Is Installed")
        window.screenshot("engine-not-installed")


def test_engine_permission_denied(world):
    address = world.root / "engine.sock"
    # Root would be let in whatever the socket's mode.
    launch = [shutil.which("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else [shutil.which("env")]
    with socket.create_server(str(address), family=socket.AF_UNIX):
        address.chmod(0)
        with Window(world, *launch[1:], PROGRAM, program=launch[0], env={"DOCKER_HOST": f"unix://{address}"}) as window:
            window.find("No Permission to Use the Container Engine")
            window.find(re.compile("usermod -aG docker"))
            window.screenshot("engine-permission-denied")


def test_damaged_database_is_said_and_kept(world):
    world.state.mkdir(parents=True)
    (world.state / "skerry.db").write_text("not a database " * 100)
    with Window(world) as window:
        window.find("The Database Was Damaged")
        kept = re.search(r"kept as (.*)\.$", window.find(re.compile("kept as"), "label").name)[1]
        assert open(kept).read() == "not a database " * 100


def test_taken_port_is_said_and_another_offered(world):
    with socket.create_server(("127.0.0.1", world.proxy_port)), Window(world) as window:
        offer = window.control(re.compile(r"^Use Port \d+$"), "button")
        port = int(offer.name.split()[-1])
        window.find(re.compile(str(world.proxy_port)), "label")
        window.screenshot("port-taken")
        # A notice stays under the header bar of any page.
        for keys, landmark in ("ctrl+1", "New Profile"), ("ctrl+n", "Project Folder"):
            window.press(keys)
            window.find(landmark)
            offer = window.control(re.compile("^Use Port"), "button")
            assert offer.extents[1] > window.find("Sidebar").extents[1]
        window.click(offer)
        window.gone(re.compile("^Use Port"))
        socket.create_connection(("127.0.0.1", port)).close()


def test_preferences(world):
    def apply(entry, text):
        window.click(window.control(entry, state="editable"))
        window.press("ctrl+a")
        window.type(text + "\n")

    with Window(world) as window:
        window.press("ctrl+comma")
        window.find(re.compile(r"^(Docker|Podman) \d"), "label")
        window.find(os.environ["DOCKER_HOST"], "label")
        window.find(re.compile("DOCKER_HOST"), "label")
        window.screenshot("preferences")

        apply("Custom Command", "no-such-terminal")
        window.find("The terminal “no-such-terminal” was not found.")
        apply("Port", "70000")
        window.find("A port is a number from 1 to 65535.")
        apply("Custom Address", f" unix://{world.root}/none.sock ")
        window.find("The Container Engine Is Not Running")
        apply("Custom Address", " ")
        window.find(HOME_PAGE)
