"""Clicks that arrive between a change to the widgets and the next frame."""
import subprocess

from support.window import click_at, display, x_windows_of
from support.world import BUILD, wait_for

HEADER, FOOTER = (100, 50), (100, 150)


def test_a_widget_shown_again_takes_no_click_before_it_is_in_its_place(world):
    program = world.spawn(BUILD / "tests/window/late-footer", stdin=subprocess.PIPE, bufsize=0,
                          env={"DISPLAY": display(), "GSK_RENDERER": "cairo", "GTK_A11Y": "none"})

    def times(line):
        return world.log().splitlines().count(line)

    wait_for(lambda: times("drawn"), "the first frame")
    x_window = wait_for(lambda: x_windows_of(program.pid), "the window")[0]
    click_at(x_window, *FOOTER)
    wait_for(lambda: times("stalled"), "the footer to be shown again")
    click_at(x_window, *HEADER)
    program.stdin.write(b"\n")
    wait_for(lambda: times("drawn") == 2 and times("header"), "the header to be clicked")
    click_at(x_window, *FOOTER)
    wait_for(lambda: times("footer") == 2, "the footer to take clicks again")
