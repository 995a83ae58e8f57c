"""A profile, with its commands and jobs: the operations on it, and what must hold of it."""
from dataclasses import dataclass, field

from faults.ledger import ABSENT, Entry

PROFILE_LABEL = "io.github.skerry.command.profile"


@dataclass
class Profile(Entry):
    project: str = None
    robbed: bool = False
    notes: list = field(default_factory=list)  # Lines of a file in its persistent folder, which outlives it.
    jobs: dict = field(default_factory=dict)  # What each prints, by ID.
    unsafe: set = field(default_factory=set)  # The jobs whose container may have gone while they ran.
    results: dict = field(default_factory=dict)  # How each ended, once that has been seen.

    @property
    def container_prefix(self):
        return f"/skerry-run-{self.name}-"

    def command(self, text):
        return {"profile": self.name, "project": self.project, "command": text, "replace": True}


class ProfileOperations:
    """Like Operations."""

    def __init__(self, ledger, ask):
        self.ledger, self.ask = ledger, ask

    def choices(self):
        profile = self.ledger.profile
        if profile.fields is ABSENT:
            return [(10, self.add_profile, profile)]
        weights = {self.rename_profile: 3, self.change_secret: 2, self.delete_profile: 0.7, self.run: 5, self.job: 6}
        return [(weight, operation, profile) for operation, weight in weights.items()]

    def new_secret(self):
        """The description says what the secret is, so that a change of only one of them shows."""
        token = self.ledger.token("word")
        return {"description": token}, {"variables": [{"name": "TOKEN", "value": f"secret-{token}"}]}

    def add_profile(self, profile):
        fields, secret = self.new_secret()
        fields.update(name=self.ledger.token("Name"), image="node:24-trixie-slim", network="offline", persistent=True)
        body = {"id": profile.name, **fields, **secret}
        return lambda: profile.change(fields, lambda: self.ask("POST", "/profiles", body))

    def patch(self, profile, fields, unseen):
        return lambda: profile.change({**profile.fields, **fields},
                                      lambda: self.ask("PATCH", f"/profiles/{profile.name}", {**fields, **unseen}))

    def rename_profile(self, profile):
        return self.patch(profile, {"name": self.ledger.token("Name")}, {})

    def change_secret(self, profile):
        return self.patch(profile, *self.new_secret())

    def delete_profile(self, profile):
        return lambda: profile.change(ABSENT, lambda: self.ask("DELETE", f"/profiles/{profile.name}"))

    def run(self, profile):
        token = self.ledger.token("note")

        def call():
            reply = self.ask("POST", "/run", profile.command(f"echo {token} >>/persist/notes"))
            if acknowledged := reply and reply["exitCode"] == 0:
                profile.notes.append(token)
            return acknowledged
        return call

    def job(self, profile):
        token = self.ledger.token("job")

        def call():
            if reply := self.ask("POST", "/jobs", profile.command(f"echo {token}; sleep 1.5; echo $TOKEN; exit 3")):
                profile.jobs[reply["id"]] = f"{token}\n[secret:TOKEN]\n"
            return reply
        return call


class ProfileInspection:
    """Like Inspection, of which it is a part."""

    def __init__(self, api, profile):
        self.api, self.profile = api, profile
        self.found = next((each for each in api.call("GET", "/profiles")["profiles"] if each["id"] == profile.name),
                          ABSENT)
        self.jobs = {job["id"]: job for job in api.call("GET", "/jobs")["jobs"]}

    def owns(self, part):
        """The persistent folder is kept on purpose."""
        if "persist" in part.get("Name", ""):
            return True
        return self.found is not ABSENT and part["Labels"].get(PROFILE_LABEL) == self.profile.name

    def problems(self):
        profile = self.profile
        if not profile.match(self.found):
            yield f"the profile is {self.found}, which is none of {profile.possible}"
        yield from (f"the job {job} is gone" for job in profile.jobs.keys() - self.jobs.keys())
        yield from (f"the job {job['id']} still runs" for job in self.jobs.values() if job["status"] == "running")

    def adopt(self):
        self.profile.possible = self.profile.match(self.found)


def check_profile(api, profile):
    for job_id, output in profile.jobs.items():
        job = api.call("GET", f"/jobs/{job_id}")
        result = job["status"], job["exitCode"], job["output"]
        if profile.robbed and job_id not in profile.results:
            profile.unsafe.add(job_id)
        cut_short = job_id in profile.unsafe and job["status"] != "succeeded" and output.startswith(job["output"])
        if result != ("failed", 3, output) and not cut_short:
            yield f"the job {job_id} ended as {result}"
        if profile.results.setdefault(job_id, result) != result:
            yield f"the job {job_id} had ended as {profile.results[job_id]}, and now as {result}"
    profile.robbed = False

    if profile.fields is not ABSENT:
        command = f"touch /persist/notes; cat /persist/notes; [ $TOKEN = secret-{profile.fields['description']} ]"
        status, reply = api.request("POST", "/run", profile.command(command))
        if status != 200 or reply["exitCode"] != 0 or not set(profile.notes) <= set(reply["output"].split()):
            yield f"the profile has lost its secret or one of {profile.notes}: {status} {reply}"
