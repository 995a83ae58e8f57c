import pytest

from support.api import Service


@pytest.fixture(scope="module")
def service(shared_world):
    with Service(shared_world) as running:
        yield running


@pytest.fixture
def api(service):
    """With a fresh profile `p`. Every profile but `general` is gone after the test."""
    service.api.call("POST", "/profiles", {"id": "p"}, status=201)
    yield service.api
    for profile in service.api.call("GET", "/profiles")["profiles"]:
        if profile["id"] != "general":
            service.api.call("DELETE", f"/profiles/{profile['id']}")
