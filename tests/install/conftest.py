import subprocess
from pathlib import Path

import pytest

from install.debian import Debian, italian_locale


@pytest.fixture(scope="session")
def italian():
    return italian_locale()


@pytest.fixture(scope="session")
def results():
    """The folder that `prepare` fills. This waits for one that is under way."""
    done = subprocess.run([Path(__file__).with_name("prepare")], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())


@pytest.fixture(scope="module")
def with_prefix(results):
    with Debian(results, results / "opt", "/opt") as debian:
        yield debian


@pytest.fixture(scope="module")
def with_package(results):
    with Debian(results, results / "skerry.deb", "/tmp/skerry.deb") as debian:
        # A slim image would leave out the manuals and translations.
        debian.run("dpkg", "--path-include=*", "--install", "/tmp/skerry.deb")
        yield debian
