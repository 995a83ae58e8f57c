"""The GLib tests of text that need a display: its contrast, and the diff view."""
import subprocess

import pytest

from support.window import ASAN_OPTIONS, display
from support.world import BUILD


@pytest.mark.parametrize("program", ["text-contrast", "diff-view"])
def test_program(world, program):
    env = {**world.env, "DISPLAY": display(), "GSK_RENDERER": "cairo", "GDK_DEBUG": "gl-disable", "GTK_A11Y": "none",
           "GTK_USE_PORTAL": "0", "ASAN_OPTIONS": ASAN_OPTIONS, "SKERRY_BUILD_DIR": str(BUILD)}
    done = subprocess.run([BUILD / "tests/window" / program, "--keep-going"], env=env, timeout=300, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0 and "\nok " in done.stdout, done.stdout
