"""Fixtures for every test, and the C test programs as pytest items."""
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import tap
from support.model import Model
from support.strict import STRICT_ENV
from support.world import BUILD, World

os.environ.update(STRICT_ENV)
# A shell starts background jobs with Ctrl+C ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def world():
    with World() as made:
        yield made


@pytest.fixture(scope="module")
def shared_world():
    """For a file whose tests share one sandbox, since making one takes seconds."""
    with World() as made:
        yield made


@pytest.fixture(scope="module")
def model():
    with Model() as made:
        yield made


def pytest_addoption(parser):
    parser.addoption("--only", choices=["meson", "lab"], help="only the tests that `meson test` runs, or only the rest")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if config.getoption("only") == "meson":
        config.pluginmanager.register(tap)


def pytest_collection_modifyitems(config, items):
    def name(path):
        """The same for a source and its program, wherever the checkout is mounted."""
        return path.parent.name, path.stem

    def runner(item):
        return "meson" if name(item.path) in declared and not item.get_closest_marker("lab") else "lab"

    if only := config.getoption("only"):
        tests = json.loads((BUILD / "meson-info/intro-tests.json").read_text())
        declared = {name(Path(test["cmd"][-1])) for test in tests}
        items[:] = [item for item in items if runner(item) == only]


def pytest_collect_file(file_path, parent):
    if file_path.match("test-*.c"):
        return GLibProgram.from_parent(parent, path=file_path)
    return None


class GLibProgram(pytest.File):
    def collect(self):
        program = BUILD / "tests" / self.path.parent.name / self.path.stem
        listing = subprocess.run([program, "-l"], capture_output=True, text=True, check=True).stdout
        for line in listing.splitlines():
            name = line.removeprefix("# ")
            if name.startswith("/"):
                yield GLibCase.from_parent(self, name=name, program=program)


class GLibCase(pytest.Item):
    def __init__(self, *, program, **arguments):
        super().__init__(**arguments)
        self.program = program

    def runtest(self):
        with World() as made:
            env = {**made.env, "G_TEST_SRCDIR": str(self.path.parent)}
            done = subprocess.run([self.program, "-p", self.name], env=env, cwd=made.root, timeout=300,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        if done.returncode != 0 or f"ok 1 {self.name}\n" not in done.stdout:
            pytest.fail(done.stdout, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name


def pytest_runtest_logreport(report):
    """A run is long, so a failure is shown when it happens rather than only at the end."""
    if report.failed:
        print(f"\nFAILED {report.nodeid} ({report.when})\n{report.longreprtext[-3000:]}", file=sys.stderr, flush=True)
