"""A container that hangs or floods cannot hold Skerry up, and what Skerry makes on the side does not pile up."""
from concurrent.futures import ThreadPoolExecutor

from support.world import docker, inspect, wait_for

HELPER = "io.github.skerry.helper"


def test_stop_does_not_wait_for_a_container_that_never_answers(service):
    project = service.world.project("hangs")
    container = service.api.create("hangs", project, network="offline")["containerId"]
    service.api.exec("hangs", "true")
    docker("exec", container, "sh", "-c", "pkill -STOP -x sync && touch late")
    service.api.stop("hangs")
    assert not inspect(container)["State"]["Running"] and not service.api.info("hangs").get("problem")
    assert not (project / "late").exists()
    service.api.start("hangs")
    assert (project / "late").exists()
    service.api.delete("hangs")


def test_the_probe_of_an_image_is_limited(service, derive_image):
    image = derive_image("node:24-trixie-slim", "RUN rm /usr/bin/head && printf '#!/bin/sh\\nuntil [ -e /tmp/go ]; "
                         "do sleep 0.1; done; exec yes' >/usr/bin/head && chmod +x /usr/bin/head")
    service.api.call("POST", "/profiles", {"id": "floods", "network": "guarded", "image": image}, 201)
    # The image is asked for its package sources when a host first needs an answer.
    script = ("require('http').get({host: '127.0.0.1', port: new URL(process.env.http_proxy).port, "
              "path: 'http://other.test/'}, answer => { console.log(answer.statusCode); process.exit() })")
    body = {"profile": "floods", "project": service.world.project("floods"), "command": f'node -e "{script}"',
            "unattended": True}

    def helpers(*options):
        return docker("ps", "-q", *options, "--filter", f"label={HELPER}={service.world.state}")

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(service.api.call, "POST", "/run", body)
        helper = wait_for(helpers, "the probe")
        host = inspect(helper)["HostConfig"]
        docker("exec", helper, "touch", "/tmp/go")
        assert (host["Memory"], host["PidsLimit"], host["NetworkMode"]) == (1 << 30, 512, "none")
        assert reply.result()["output"] == "403\n"
    wait_for(lambda: helpers("--all") == "", "the probe to go")
    service.api.call("DELETE", "/profiles/floods")


def test_a_profiles_image_goes_when_nothing_needs_it(service):
    api, project = service.api, service.world.project("packages")
    for name in "one", "other":
        api.call("POST", "/profiles", {"id": name, "network": "offline", "image": "debian:trixie-slim",
                                       "packages": "bc"}, 201)
    api.call("POST", "/run", {"profile": "one", "project": project, "command": "bc --version"})
    [container] = [made for made in service.world.made("container") if "-one-" in inspect(made)["Name"]]
    image = inspect(container)["Config"]["Image"]

    api.call("PATCH", "/profiles/one", {"packages": ""})
    api.call("POST", "/run", {"profile": "one", "project": project, "command": "true"})
    service.restart()
    wait_for(lambda: api.call("GET", "/profiles/other/image")["state"] == "ready", "the other profile's image")
    api.call("DELETE", "/profiles/other")
    wait_for(lambda: not docker("images", "-q", image), "the image to go")
    assert docker("images", "-q", "debian:trixie-slim")
