import pytest

from support.api import Service


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as running:
        running.api.call("POST", "/profiles", {
            "id": "data", "instruction": "For data.", "network": "offline",
            "variables": [{"name": "TOKEN", "value": "correct-horse-battery"}]}, status=201)
        yield running


@pytest.fixture(scope="module")
def project(shared_world):
    return shared_world.project(files={"note.txt": "from the project\n"})
