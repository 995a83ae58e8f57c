"""A base image on which installing does nothing and the agent only sleeps, for when the agent is beside the point.

Starting OpenCode takes seconds of processor time, which is more than all the rest of making a sandbox.
"""
import contextlib
import os

from support.world import docker

DOCKERFILE = r"""FROM node:24-trixie-slim
RUN mkdir -p /idle/package/bin && cd /usr/local/bin && rm -f npm \
 && printf '#!/bin/sh\nexec sleep infinity\n' >/idle/package/bin/opencode \
 && printf '#!/bin/sh\n[ $1 != pack ] || tar -czf a.tgz -C /idle package\necho https://npm.example.org\n' >npm \
 && printf '#!/bin/sh\n' >apt-get && chmod +x npm apt-get
"""


@contextlib.contextmanager
def idle_agent_image(world):
    """Its name is the world's own, so that what one Skerry builds on it and deletes is no other's."""
    name = f"skerry-idle:{world.root.name.encode().hex()}"
    docker("build", "-q", "-t", name, "-", input=DOCKERFILE, env=dict(os.environ, DOCKER_BUILDKIT="0"))
    try:
        yield name
    finally:
        docker("rmi", name, check=False)
