"""What Skerry costs with ten running sandboxes, ten ready agents and no window.

The sandboxes are made one by one, each once the last one's agent answers, and left for five seconds. Then the time
that all of Skerry's threads spend on a processor in 30 seconds is read from the kernel's CPU clock for the process, and
likewise for the ten relays. The baseline is what the agents use in the same time. A relay's memory is its resident
size, counting the shared pages in full.
"""
import time
from pathlib import Path

from support.api import Service
from support.world import World, docker

SANDBOXES, SECONDS = 10, 30


def processor_seconds(pids):
    # The clock ID of another process, as clock_getcpuclockid() forms it.
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)


def resident_mb(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024 / 1e6


def find(containers, name):
    rows = [line.split() for container in containers
            for line in docker("top", container, "-o", "pid,comm").splitlines()]
    return [int(row[0]) for row in rows if row[1] == name]


def main(world, service):
    containers = []
    for name in (f"box-{number}" for number in range(SANDBOXES)):
        containers.append(service.api.create(name, world.project(name))["containerId"])
        service.api.sessions(name)
    groups = {"Skerry": [service.process.pid], "relays": find(containers, "relay"),
              "agents": find(containers, "opencode")}
    assert len(groups["relays"]) == SANDBOXES

    time.sleep(5)
    before = {name: processor_seconds(pids) for name, pids in groups.items()}
    time.sleep(SECONDS)
    share = {name: (processor_seconds(pids) - before[name]) / SECONDS for name, pids in groups.items()}

    print(f"idle with {SANDBOXES} sandboxes: agents {share['agents']:.2%} of a core, Skerry {share['Skerry']:.3%} "
          f"(under 0.2%), all relays {share['relays']:.3%}")
    print(f"resident: largest relay {max(map(resident_mb, groups['relays'])):.2f} MB (under 2), "
          f"Skerry {resident_mb(service.process.pid):.1f} MB")


if __name__ == "__main__":
    with World() as made, Service(made) as serving:
        main(made, serving)
