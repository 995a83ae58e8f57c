"""A warm `skerry run -- true`, beside `docker exec CONTAINER true` in the same container.

Each figure is the wall time from starting the program to its exit, with no input. The two alternate, after five rounds
that are not counted. The rate is that of 256 MiB through `cat` and back, the median of three each, in turn.
"""
import statistics
import subprocess
import time

from support.api import Service
from support.world import SKERRY, World

ROUNDS = 60
SIZE = 256 << 20


def seconds(command, **options):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **{"stdin": subprocess.DEVNULL, **options})
    return time.perf_counter() - start


def alternate(commands, rounds, **options):
    """The median for each command."""
    times = [[seconds(command, **options) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


with World() as world, Service(world):
    place = {"env": world.env, "cwd": world.project()}
    first = seconds([SKERRY, "run", "--", "true"], **place)
    [container] = world.made("container")
    commands = [[SKERRY, "run", "--", "true"], ["docker", "exec", container, "true"]]
    alternate(commands, 5, **place)
    ours, theirs = alternate(commands, ROUNDS, **place)
    print(f"First skerry run, which makes the container: {first:.2f} s")
    print(f"Warm skerry run -- true: {ours * 1000:.1f} ms; docker exec: {theirs * 1000:.1f} ms; "
          f"{ours / theirs:.2f} times (target: at most 0.25)")

    piped = ["sh", "-c", f'head -c {SIZE} /dev/zero | "$@"', "sh"]
    ours, theirs = alternate([[*piped, SKERRY, "run", "cat"], [*piped, "docker", "exec", "-i", container, "cat"]], 3,
                             **place)
    print(f"Through cat: {SIZE / ours / 1e6:.0f} MB/s; docker exec: {SIZE / theirs / 1e6:.0f} MB/s")
