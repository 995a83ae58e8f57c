import subprocess
from pathlib import Path

import pytest

from support.world import World
from upgrade.user import User

HERE = Path(__file__).parent
RELEASES = dict(line.split() for line in (HERE / "releases").read_text().splitlines() if line[:1].isdigit())


@pytest.fixture(scope="session")
def builds():
    """The folder that `prepare` fills. This waits for one that is under way."""
    done = subprocess.run([HERE / "prepare"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())


@pytest.fixture(scope="module", params=RELEASES.values(), ids=[f"format-{version}" for version in RELEASES])
def user(request, builds, model):
    """Someone who worked with a release and has just quit it."""
    with World() as world:
        yield User(world, model, builds / request.param / "build")
