"""A command sandbox as its user sees it."""
import itertools
import subprocess

from support.api import TIMEOUT, skerry
from support.world import SKERRY, docker, inspect, wait_for

LABEL = "io.github.skerry.command"
numbers = itertools.count()


class Box:
    """A profile and a project."""

    def __init__(self, service, profile, project):
        self.world, self.api, self.profile, self.project = service.world, service.api, profile, project
        self.route = f"/profiles/{profile}"

    def command(self, *arguments):
        return [SKERRY, "run", "--profile", self.profile, *arguments]

    def run(self, *arguments, **options):
        """`skerry run`, with bytes in and out."""
        options = {"input": b"", "capture_output": True, **options}
        return subprocess.run(self.command(*arguments), env=self.world.env, cwd=self.project, timeout=TIMEOUT,
                              **options)

    def spawn(self, script, **options):
        options = {"stdout": subprocess.PIPE, **options}
        return self.world.spawn(*self.command("--", "sh", "-c", script), cwd=self.project, **options)

    def cli(self, *arguments):
        return skerry(self.world, *arguments, cwd=self.project)

    def post(self, route, status=200, **body):
        return self.api.call("POST", route, {"profile": self.profile, "project": self.project, **body}, status)

    def sh(self, script, **body):
        """The stripped output of a script that must succeed."""
        reply = self.post("/run", command=script, **body)
        assert reply["exitCode"] == 0, reply
        return reply["output"].strip()

    def edit(self, **settings):
        self.api.call("PATCH", self.route, settings)

    def start(self, script, **body):
        return self.post("/jobs", 201, command=script, **body)["id"]

    def job(self, job, **body):
        return self.api.call("GET", f"/jobs/{job}", body)

    def ended(self, job):
        return self.job(job, wait=TIMEOUT - 10)

    def await_output(self, job, text):
        wait_for(lambda: text in self.job(job)["output"], f"the job to print {text}")

    def parts(self, kind="container"):
        everything = ["--all", "--no-trunc"] if kind == "container" else []
        mine = docker(kind, "ls", "-q", *everything, "--filter", f"label={LABEL}.profile={self.profile}").split()
        return sorted(set(mine) & set(self.world.made(kind)))

    def container(self):
        [only] = self.parts()
        return only

    def is_running(self):
        return inspect(self.container())["State"]["Running"]

    def processes(self):
        return self.sh("cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '")

    def touch_inside(self, name):
        """Makes a file in the copy, also while Skerry does not run."""
        docker("exec", self.container(), "touch", f"/workspace/{name}")


def make_box(service, holding=None, profile=None, **settings):
    """With a project of its own, and a profile of its own unless one is named."""
    name = f"box{next(numbers)}"
    if profile is None:
        service.api.call("POST", "/profiles", {"id": name, "name": name, "network": "offline", **settings}, 201)
    return Box(service, profile or name, service.world.project(name, holding))
