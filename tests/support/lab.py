"""The lab, from inside a test session."""
import os
import subprocess
from pathlib import Path

LAB = Path(os.environ["DOCKER_HOST"].removeprefix("unix://")).parent


def lab(command):
    """With the mounts and the bare environment of the machine, not the session's, which end with the tests."""
    script = os.environ["SKERRY_CHECKOUT"] + "/tests/lab/lab"
    mirror = (LAB / "docker-registry.pid").read_text().strip()
    subprocess.run(["nsenter", f"--target={mirror}", "--mount", script, command],
                   env={"PATH": os.environ["PATH"], "LAB_DIR": str(LAB)}, stdout=subprocess.DEVNULL, check=True)
