"""`npm ci` through the gateway, which ends TLS, beside the same straight from the registry.

The registry is a TLS server on this computer with 300 packages of 20 files and 100 KB each. Each run has an empty
cache. The direct container shares this computer's network, and the other has none. The figures are medians of seven
runs each, in turn, after one that is not counted.
"""
import json
import random
import statistics
import time

from support import authority
from support.gateway import IMAGE, Gateway, start_container
from support.registry import Registry, npm_package
from support.world import World, docker

PACKAGES, FILES, FILE_SIZE, ROUNDS = 300, 20, 5000, 7
HOST = "source.test"


def publish(registry, url):
    """The project's package.json and lock file."""
    noise, packages = random.Random(1), {}
    for number in range(PACKAGES):
        files = {f"{each}.js": noise.randbytes(FILE_SIZE // 2).hex().encode() for each in range(FILES)}
        served, packages[f"node_modules/p{number}"] = npm_package(url, f"p{number}", files)
        registry.files.update(served)
    project = {"dependencies": {f"p{number}": "1.0.0" for number in range(PACKAGES)}}
    return {"package.json": project, "package-lock.json": {"lockfileVersion": 3, "packages": {"": project, **packages}}}


def put(container, name, text):
    docker("exec", "-i", container, "sh", "-c", f"cat >/tmp/{name}", input=text)


def install(container, url, *options):
    docker("exec", container, "rm", "-rf", "/tmp/node_modules", "/tmp/cache")
    start = time.perf_counter()
    docker("exec", "-w", "/tmp", container, "npm", "ci", "--cache=/tmp/cache", "--cafile=/tmp/authority.pem",
           "--no-update-notifier", f"--registry={url}/npm/", *options)
    return time.perf_counter() - start


with World() as world, Registry(world.project(), HOST) as registry:
    name = f"{HOST}:{registry.port}"
    url = f"https://{name}"
    guarded = start_container(world)
    direct = docker("run", "-d", "--init", "--network", "host", "--add-host", f"{HOST}:127.0.0.2", "--user", "4321",
                    "--label", f"io.github.skerry.state={world.state}", IMAGE, "sleep", "3600")
    for file, content in publish(registry, url).items():
        for container in guarded, direct:
            put(container, file, json.dumps(content))

    with Gateway(world, guarded) as gateway:
        gateway.allow(registry.address)
        gateway.do("source", HOST)
        gateway.tunnel(name)
        put(guarded, "authority.pem", (world.state / "authorities/driver.pem").read_text().split("KEY-----\n")[-1])
        put(direct, "authority.pem", (authority.LAB / "certificate.pem").read_text())

        times = [(install(guarded, url, "--https-proxy=http://127.0.0.1:4097"), install(direct, url))
                 for _ in range(ROUNDS + 1)][1:]
        ours, theirs = (statistics.median(column) for column in zip(*times))
        print(f"npm ci through the gateway: {ours:.2f} s; directly: {theirs:.2f} s; "
              f"{ours / theirs:.2f} times (target: at most 1.2)")
