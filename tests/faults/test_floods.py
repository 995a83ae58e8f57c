"""One sandbox floods Skerry with more than it may hold, while the agent of another is asked something."""
import pytest

from faults.flood import LoudSandbox, forget_peak_memory, peak_memory
from support.api import Service
from support.world import wait_for

MIB = 1 << 20


@pytest.fixture(scope="module")
def scene(shared_world, model):
    # The sanitizer's quarantine would count as growth.
    with Service(shared_world, env={"ASAN_OPTIONS": "quarantine_size_mb=0:malloc_context_size=2"}) as service:
        service.api.create("quiet", shared_world.project(), providers=[model.provider])
        with LoudSandbox(shared_world, service.api) as loud:
            yield service, loud, service.api.chat("quiet", "say hello")["sessionId"]


@pytest.mark.disruptive
@pytest.mark.parametrize("kind, bound", [("link", 48 * MIB), ("log", 320 * MIB), ("gateway", 128 * MIB)])
def test_a_flood_costs_bounded_memory_and_others_still_answer(scene, kind, bound):
    service, loud, session = scene
    forget_peak_memory(service.process)
    before = peak_memory(service.process)
    with loud.flooding(kind):
        loud.wait_for_more(bound // 4)
        assert service.api.chat("quiet", f"say {kind}", session)["text"] == kind
        assert service.api.exec("quiet", "echo here") == "here"
        wait_for(lambda: loud.sent() > bound * 1.25, "more than the bound", timeout=300)
    assert peak_memory(service.process) - before < bound
    assert service.api.exec("loud", "echo back") == "back"
