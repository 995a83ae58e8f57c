"""Which version the installer chooses, and what the user hears of it before a build."""
import json
import subprocess

import pytest

from support.api import Service, skerry
from support.registry import Registry
from support.servers import upstream_proxy
from support.world import SOURCE

VERSIONS = "3.15.0rc2 3.14.0 3.14.0rc1 3.13.11 3.13.5 3.13.2 3.13.2 3.12.0 3.9.23 3.1.4 2.7.15"


@pytest.mark.parametrize("wanted, chosen", [
    ("3", "3.14.0"), ("3.1", "3.1.4"), ("3.13", "3.13.11"), ("3.13.2", "3.13.2"), ("3.13.1", "3.13.2"),
    ("3.13.3", "3.13.5"), ("3.13.99", "3.13.11"), ("3.14.0rc1", "3.14.0rc1"), ("3.15", "3.15.0rc2"),
    ("3.11", "- 2.7 3.1 3.9 3.12 3.13 3.14"), ("4.0.1", "- 3.9 3.12 3.13 3.14"),
])
def test_the_nearest_of_the_series_is_chosen(wanted, chosen):
    assert subprocess.check_output(["bash", SOURCE / "src/environment/installer/install.sh", "--pick", wanted, "2"],
                                   input=VERSIONS.replace(" ", "\n"), text=True).strip() == chosen


@pytest.mark.lab
def test_the_user_is_told_before_the_build(world, derive_image):
    """The registry is the test's own, behind the user's proxy. It lists versions, and has none to download."""
    versions = {version: {"name": "pnpm", "version": version} for version in ("8.15.9", "9.1.0", "9.3.0")}
    project = world.project()
    # A build with a proxy shares no cache with the others, and there is no network for apt.
    image = derive_image("node:24-trixie-slim", "RUN ln -s /bin/true /usr/local/bin/apt-get")
    with Registry(world.project("registry"), "registry.npmjs.org") as registry, upstream_proxy(registry) as proxy:
        registry.files = {"/pnpm": json.dumps({"name": "pnpm", "dist-tags": {"latest": "9.3.0"},
                                               "versions": versions}).encode()}
        with Service(world, {"https_proxy": f"http://{proxy.address}"}) as service:
            refused = service.api.call("POST", "/sandboxes", {"name": "a", "projectMount": project, "tools": ["pnpm"],
                                                              "versions": {"pnpm": "99"}, "image": image}, 400)
            assert "pnpm 99 is not available. The nearest versions are 8, 9." in json.dumps(refused)
            assert not service.api.list()
            near = skerry(world, "create", "--name", "b", "--tool", "pnpm@9.2.0", "--image", image, cwd=project)
    assert "pnpm 9.2.0 is not available, so 9.3.0 takes its place.\n" in near.stderr
