"""A real OpenCode 1 that a client's hanging up has left unable to list its models."""
from pathlib import Path

from support.api import Service
from support.world import docker, wait_for

HANG_UP = Path(__file__).with_name("hang-up.js").read_text()


def test_an_agent_that_refuses_for_good_is_restarted(world, model):
    with Service(world) as service:
        container = service.api.create("wedged", world.project(), providers=[model.provider])["containerId"]
        service.api.sessions("wedged")
        service.stop()
        wait_for(lambda: docker("exec", container, "node", "-e", HANG_UP) == "499", "OpenCode to be stuck", 300)
        service.start()
        assert service.api.chat("wedged", "say free")["text"] == "free"
