"""What the desktop reads about Skerry."""
import json
import subprocess

from support.world import BUILD, SOURCE

APP_ID = "io.github.skerry.Skerry"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_desktop_file_is_valid():
    assert run("desktop-file-validate", BUILD / f"data/{APP_ID}.desktop") == (0, "")


def test_metainfo_is_valid():
    status, report = run("appstreamcli", "validate", "--no-net", BUILD / f"data/{APP_ID}.metainfo.xml")
    assert status == 0, report


def test_metainfo_has_this_version():
    version = json.loads((BUILD / "meson-info/intro-projectinfo.json").read_text())["version"]
    assert f'<release version="{version}"' in (BUILD / f"data/{APP_ID}.metainfo.xml").read_text()


def test_schema_is_valid():
    assert run("glib-compile-schemas", "--strict", "--dry-run", SOURCE / "data") == (0, "")
