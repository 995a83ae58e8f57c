"""A second sandbox for a project against the first, each from POST /sandboxes until its set-up has passed.

The project's set-up is `npm ci` of 300 packages of 20 files and 100 KB each, from a server on this computer and through
the guard. Its image is the smallest that there is, so that the first sandbox has the least to build. Skerry has no
network in the lab, so tests/bench/second builds that image's layers from nothing beforehand, and gives this script the
base image and the seconds that it took. Those are added to the first sandbox's time. The first keeps running.
"""
import json
import random
import sys
import time

from support.api import Service
from support.model import Model
from support.registry import npm_package
from support.servers import Server
from support.world import World

PACKAGES, FILES, FILE_SIZE = 300, 20, 5000


def publish(served, url):
    """The project's files."""
    noise, packages = random.Random(1), {}
    for number in range(PACKAGES):
        files = {f"{each}.js": noise.randbytes(FILE_SIZE // 2).hex().encode() for each in range(FILES)}
        paths, packages[f"node_modules/p{number}"] = npm_package(url, f"p{number}", files)
        served.update(paths)
    project = {"dependencies": {f"p{number}": "1.0.0" for number in range(PACKAGES)}}
    return {"package.json": json.dumps(project),
            "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {"": project, **packages}})}


def make_ready(api, name, project, **fields):
    """The seconds until it runs, and until it is set up."""
    start = time.perf_counter()
    api.create(name, project, **fields)
    running = time.perf_counter()
    outcome = api.call("GET", f"/sandboxes/{name}/setup", {"wait": True})
    end = time.perf_counter()
    assert outcome["state"] == "passed" and f"added {PACKAGES} packages" in outcome["log"], outcome
    api.sessions(name)
    return running - start, end - start


def main(base, build):
    served = {}
    with World() as world, Model() as model, Service(world) as service, \
            Server(lambda request: request.reply(served[request.path]), keeps_alive=True) as registry:
        url = f"http://{registry.address}"
        project = world.project(files=publish(served, url))
        fields = {"image": base, "providers": [model.provider], "allowedHosts": [registry.address],
                  "setup": f"npm ci --no-audit --no-update-notifier --registry={url}/npm/"}
        first, second = (make_ready(service.api, name, project, **fields) for name in ("first", "second"))
    print(f"the first: {build:.1f} s to build, then running after {first[0]:.1f} s and set up after {first[1]:.1f} s")
    print(f"the second: running after {second[0]:.1f} s and set up after {second[1]:.1f} s, "
          f"{second[1] / (build + first[1]):.2f} times (at most 0.25)")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
