"""Which records go when a sandbox is deleted."""
from support.api import Service
from support.records import add_sandboxes_of_another_engine


def test_deleting_a_sandbox_spares_a_profile_with_its_id(world):
    add_sandboxes_of_another_engine(world, 1)
    with Service(world) as service:
        service.api.call("POST", "/profiles", {"id": "box-000", "name": "Mine"}, status=201)
        service.api.delete("box-000")
        service.restart()
        assert service.api.request("GET", "/sandboxes/box-000")[0] == 404
        assert service.api.call("GET", "/profiles/box-000")["name"] == "Mine"
