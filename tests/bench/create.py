"""Creating a sandbox from a cached image until its agent answers, against `docker run` of that image until it answers.

Skerry's time runs from POST /sandboxes, with the defaults and one provider, until GET …/sessions is answered. The
baseline is `docker run` of the same image with the same command, environment and project, a new home volume and no
network, until the agent answers the same question. It is asked every 20 ms from the container's network namespace,
which costs no process. Skerry answers only once the agent has also listed its models and modes, without which nobody
can chat, so the baseline is given with those questions too. The two take turns, and nothing else runs meanwhile.
Figures are medians.
"""
import base64
import ctypes
import http.client
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from support.api import Service
from support.model import Model
from support.world import World, docker, inspect

ROUNDS = 7
CLONE_NEWNET = 0x40000000


def wait_for_agent(pid, password):
    """When it had listed its sessions, and its models. For a thread of its own, left in the container's network."""
    with open(f"/proc/{pid}/ns/net") as namespace:
        assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
    headers = {"Authorization": "Basic " + base64.b64encode(f"opencode:{password}".encode()).decode()}

    def answers(path, timeout):
        connection = http.client.HTTPConnection("127.0.0.1", 4096, timeout=timeout)
        try:
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status == 200
        except OSError:
            return False
        finally:
            connection.close()

    # A request that comes just as OpenCode begins to listen may never be answered.
    while not answers("/global/health", 0.25):
        time.sleep(0.02)
    assert answers("/session", 120)
    listed = time.perf_counter()
    assert answers("/config/providers", 120) and answers("/agent", 120)
    return listed, time.perf_counter()


def run_bare(world, config, project):
    variables = dict(variable.split("=", 1) for variable in config["Env"])
    options = [word for variable in config["Env"] for word in ("-e", variable)]
    start = time.perf_counter()
    container = docker("run", "-d", "--init", "--network", "none", "-l", f"io.github.skerry.state={world.state}",
                       "-v", f"{project}:/workspace", "-v", variables["HOME"], *options,
                       "--entrypoint", *config["Entrypoint"], config["Image"], *config["Cmd"])
    running = time.perf_counter()
    with ThreadPoolExecutor(1) as thread:
        pid = inspect(container)["State"]["Pid"]
        listed, ready = thread.submit(wait_for_agent, pid, variables["OPENCODE_SERVER_PASSWORD"]).result()
    docker("rm", "-fv", container)
    return running - start, listed - start, ready - start


def run_in_skerry(api, model, project):
    start = time.perf_counter()
    api.create("timed", project, providers=[model.provider])
    running = time.perf_counter()
    api.sessions("timed")
    end = time.perf_counter()
    api.delete("timed")
    return running - start, end - start


def main(world, model, api):
    project = world.project(files={"README.md": "A project\n"})
    # This one keeps the image.
    config = inspect(api.create("first", project, providers=[model.provider])["containerId"])["Config"]
    api.sessions("first")
    api.stop("first")

    rounds = [(*run_bare(world, config, project), *run_in_skerry(api, model, project)) for _ in range(ROUNDS)]
    bare_running, bare, bare_ready, running, whole = (statistics.median(column) * 1000 for column in zip(*rounds))
    print(f"until the container runs: docker run {bare_running:.0f} ms, Skerry {running:.0f} ms")
    print(f"until the agent answers: docker run {bare:.0f} ms, Skerry {whole:.0f} ms, {whole / bare:.2f} times "
          "(at most 1.15)")
    print(f"until it has listed its models too: docker run {bare_ready:.0f} ms, {whole / bare_ready:.2f} times")


if __name__ == "__main__":
    with World() as made, Model() as scripted, Service(made) as service:
        main(made, scripted, service.api)
