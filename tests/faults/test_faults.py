"""A short run of the harness, with the engine really restarted."""
import pytest

from faults.harness import Harness
from faults.injection import FAULTS
from faults.rig import Rig


@pytest.mark.disruptive
def test_every_kind_of_fault_leaves_things_whole():
    outcomes = []
    with Rig(restarts_engine=True) as rig:
        Harness(rig, seed=1).run(len(FAULTS), outcomes.append)
    assert sorted(outcome["fault"] for outcome in outcomes) == sorted(fault.__name__ for fault in FAULTS)
