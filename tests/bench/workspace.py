"""The private copy of a repository with 50,000 files of 500 bytes in 2,550 folders, in a command sandbox.

- First copy: the first `skerry run -- true` in the folder, beside `tar` piped into `docker run` with a new volume. The
  best of three each, in turn. SKERRY_BENCH_FILES sets another number of files, and then only this is measured.
- Saving: from before a file is written on one side until a program that reads it every millisecond on the other has the
  new text. 100 times each way, 100 ms apart.
- Barrier: ten files in ten folders are changed, and at once the API runs `true`, which has a barrier before and after.
  That whole request is timed, beside `git status --porcelain`. Medians of 15.
- Build: Python compiles copies of its standard library, which writes a file for each module, until `skerry run` returns
  with all of them out. The baseline is `docker exec` of the same on a bind mount. The best of three each, in turn.
- Idle: the processor time of Skerry and both ends in 30 seconds. Memory: their resident sizes, less those for an empty
  project.
"""
import hashlib
import os
import random
import statistics
import subprocess
import time
from pathlib import Path

from support.api import Service
from support.world import BUILD, SKERRY, World, docker

FILES = int(os.environ.get("SKERRY_BENCH_FILES", 50_000))
PATHS = [f"package{n // 1000}/module{n // 20 % 50}/file{n}.c" for n in range(FILES)]
SOURCES = "for n in $(seq 6); do cp -rL /usr/lib/python3.* /w/$n; done; find /w -name __pycache__ | xargs rm -r"
INSIDE = """
import sys, time
for line in sys.stdin:
    verb, text = line.split()
    if verb == "write":
        open("package0/out", "w").write(text)
        continue
    while open("package0/in").read() != text:
        time.sleep(0.001)
    print(flush=True)
"""


def python_image():
    dockerfile = subprocess.check_output([BUILD / "tests/sandboxes/print-dockerfile", '{"runtimes": ["python"]}'])
    return "lab-cache:" + hashlib.sha256(dockerfile).hexdigest()[:16]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Bench:
    def __init__(self, world, service):
        self.world, self.service, self.image = world, service, python_image()
        self.project = world.project(files={path: f"int value{n};\n" * 33 for n, path in enumerate(PATHS)})
        self.profile = None
        self.shell("git init -qb main && git add -A && git -c gc.auto=0 -c user.name=T -c user.email=t@example.org "
                   "commit -qm all && git gc -q && git status -s && sync")

    def shell(self, command, folder=None):
        subprocess.run(command, shell=True, check=True, cwd=folder or self.project, env=self.world.env,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)

    def new_profile(self, name):
        if self.profile is not None:
            self.service.api.call("DELETE", f"/profiles/{self.profile}")
        self.service.api.call("POST", "/profiles", {"id": name, "image": self.image, "network": "offline"}, 201)
        self.profile = name

    def run(self, command, folder=None):
        self.shell(f"{SKERRY} run --profile {self.profile} -- {command}", folder)

    def first_copy(self):
        ours, theirs = [], []
        for number in range(3):
            self.new_profile(f"copy{number}")
            self.shell("sync")
            ours.append(seconds(lambda: self.run("true")))
            self.shell("sync")
            theirs.append(seconds(lambda: self.shell(
                f"tar -c . | docker run -i --name tar-bench --network none -v /w {self.image} tar -x -C /w")))
            docker("rm", "-v", "tar-bench")
        print(f"First copy of {FILES} files: {min(ours):.2f} s; tar: {min(theirs):.2f} s; "
              f"{min(ours) / min(theirs):.2f} times (target: at most 2)")

    def saving(self):
        incoming, outgoing = self.project / "package0/in", self.project / "package0/out"
        incoming.write_text("")
        outgoing.write_text("")
        inside = subprocess.Popen([SKERRY, "run", "--profile", self.profile, "--", "python3", "-c", INSIDE], text=True,
                                  cwd=self.project, env=self.world.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  bufsize=1)

        def go_in(text):
            inside.stdin.write(f"await {text}\n")
            incoming.write_text(text)
            inside.stdout.readline()

        def come_out(text):
            inside.stdin.write(f"write {text}\n")
            while outgoing.read_text() != text:
                time.sleep(0.001)

        go_in("first")
        for name, save in (("in", go_in), ("out", come_out)):
            times = [time.sleep(0.1) or seconds(lambda: save(str(number))) for number in range(100)]
            print(f"A saved file, {name}: {statistics.quantiles(times, n=20)[-1] * 1000:.0f} ms at the 95th percentile "
                  "(target: 100)")
        inside.communicate()

    def barrier(self):
        ours, theirs = [], []
        request = {"profile": self.profile, "project": str(self.project), "command": "true"}
        for number in range(15):
            for path in random.Random(number).sample(PATHS, 10):
                (self.project / path).write_text(f"int changed{number};\n" * 33)
            ours.append(seconds(lambda: self.service.api.call("POST", "/run", request)))
            theirs.append(seconds(lambda: self.shell("git --no-optional-locks status --porcelain")))
        ours, theirs = statistics.median(ours), statistics.median(theirs)
        print(f"Barrier with ten changed: {ours * 1000:.1f} ms; git status: {theirs * 1000:.0f} ms; "
              f"{ours / theirs:.2f} times (target: at most 0.25)")

    def processes(self):
        """Skerry, and the ends of the one workspace that is attached."""
        [container] = self.world.made("container")
        service = self.service.process.pid
        rows = [line.split() for line in docker("top", container, "-o", "pid,comm").splitlines()]
        beside = subprocess.check_output(["pgrep", "--parent", str(service)], text=True).split()
        return {"this computer": [service, *map(int, beside)],
                "the container": [int(pid) for pid, name in rows if name == "sync"]}

    def resident(self):
        return {side: sum(int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024
                          for pid in pids) for side, pids in self.processes().items()}

    def idle(self, resident_when_empty):
        pids = sum(self.processes().values(), [])
        time.sleep(3)
        # The clock ID of another process, as clock_getcpuclockid() forms it.
        before = sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)
        time.sleep(30)
        spent = sum(time.clock_gettime(~pid << 3 | 2) for pid in pids) - before
        print(f"Idle: {spent / 30:.3%} of a core (target: 0.2%)")
        for side, size in self.resident().items():
            print(f"Memory in {side}: {(size - resident_when_empty[side]) / FILES:.0f} bytes a file (target: 300)")

    def build(self):
        self.new_profile("build")
        ours, theirs = [], []
        compile_all = "python3 -m compileall -qq -x 'test|lib2to3' ."
        for number in range(3):
            copied, mounted = (self.world.project(f"{name}{number}") for name in ("copied", "mounted"))
            for folder in (copied, mounted):
                self.shell(f"docker run --rm --network none -v {folder}:/w {self.image} sh -c '{SOURCES}'")
            container = docker("run", "-d", "--network", "none", "-v", f"{mounted}:/workspace", self.image,
                               "sleep", "600")
            self.run("true", copied)
            self.shell("sync")
            ours.append(seconds(lambda: self.run(compile_all, copied)))
            self.shell("sync")
            theirs.append(seconds(lambda: self.shell(f"docker exec {container.strip()} {compile_all}")))
            docker("rm", "-f", container.strip())
            [count] = {len(list(folder.rglob("*.pyc"))) for folder in (copied, mounted)}
        print(f"A build that writes {count} files: {min(ours):.2f} s; on a bind mount: {min(theirs):.2f} s; "
              f"{min(ours) / min(theirs):.2f} times (target: at most 1.15)")


def main(world, service):
    bench = Bench(world, service)
    bench.new_profile("empty")
    bench.run("true", world.project("empty"))
    resident_when_empty = bench.resident()
    bench.first_copy()
    if "SKERRY_BENCH_FILES" not in os.environ:
        bench.saving()
        bench.barrier()
        bench.idle(resident_when_empty)
        bench.build()


if __name__ == "__main__":
    with World() as made, Service(made) as serving:
        main(made, serving)
