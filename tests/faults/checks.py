"""What must hold after every fault, once Skerry has had time to tidy up. Each check yields what is wrong."""
import json

from gi.repository import GLib

from faults import engine
from faults.ledger import ABSENT, EXCHANGE, fingerprint
from faults.profiles import ProfileInspection

ENGINE_STATES = {"configured": "created", "initialized": "created", "stopped": "exited"}


class Inspection:
    """One look at Skerry, its database, its keyring and the engine."""

    def __init__(self, rig, ledger):
        self.rig, self.ledger = rig, ledger
        self.listed = {sandbox["name"]: sandbox for sandbox in rig.api.call("GET", "/sandboxes", {"details": True})
                       if sandbox["projectMount"].startswith(f"{rig.world.root}/")}
        self.ids = {sandbox["sandboxId"] for sandbox in self.listed.values()}
        self.profile = ProfileInspection(rig.api, ledger.profile)
        self.containers = rig.containers()
        self.networks = rig.parts("networks")
        self.volumes = rig.parts("volumes")
        self.records = rig.query("SELECT kind, id, body FROM records")
        ledger.sandbox_ids |= self.ids | {id for kind, id, body in self.records
                                          if kind == "sandbox" and str(rig.world.home) in body}

    def problems(self):
        try:
            self.secrets = self.rig.keyring.items()
        except GLib.Error as error:
            yield f"the keyring cannot be read: {error}"
            return
        for name in self.listed.keys() - {box.name for box in self.ledger.boxes}:
            yield f"{name} was gone, and is listed again"
        for box in self.ledger.boxes:
            yield from (f"{box.name} {problem}" for problem in self.check_box(box))
        yield from self.profile.problems()
        yield from (f"nobody owns {part}" for part in self.unowned())

    def spec_of(self, box):
        return self.listed[box.name]["spec"] if box.name in self.listed else ABSENT

    def check_box(self, box):
        spec = self.spec_of(box)
        if not box.match(spec):
            found = spec and {name: spec[name] for name in next(filter(None, box.possible), {})}
            yield f"is {found}, which is none of {box.possible}"
        if spec is ABSENT:
            return
        sandbox = self.listed[box.name]
        if sandbox["operation"] != "none":
            yield f"is still busy: {sandbox['operation']}"
        if not any(kind == "sandbox" and id == sandbox["sandboxId"] and not json.loads(body)["doomed"]
                   for kind, id, body in self.records):
            yield "is listed, but not in the database"
        if not any(owner == sandbox["sandboxId"] and secret in box.keys for owner, _, secret in self.secrets):
            yield "has lost its key"
        yield from self.check_parts(box, sandbox)

    def check_parts(self, box, sandbox):
        def own(parts):
            return [part for part in parts if part["Labels"].get("sandobox.group") == sandbox["sandboxId"]]

        containers = {container["Labels"].get("io.github.skerry.service", "main"): container
                      for container in own(self.containers)}
        wanted = ["main", *sandbox["spec"]["services"]]
        state = containers["main"]["State"] if "main" in containers else "missing"
        generations = {container["Labels"]["io.github.skerry.generation"] for container in own(self.containers)}

        if len(generations) > 1 or (sorted(containers) != sorted(wanted) and not box.robbed):
            yield f"has the containers {[container['Names'] for container in own(self.containers)]}, not {wanted}"
        if sandbox["status"] != ENGINE_STATES.get(state, state):
            yield f"is shown as {sandbox['status']}, but is {state}"
        if len(own(self.networks)) != (sandbox["spec"]["network"] == "open"):
            yield f"is {sandbox['spec']['network']}, and has {len(own(self.networks))} networks"
        for purpose in "home", "workspace":
            if not any(volume["Name"].endswith(f"-{purpose}") for volume in own(self.volumes)):
                yield f"has lost its {purpose} volume"
        down = [name for name in wanted if containers.get(name, {}).get("State") != "running"]
        if down and state in ("running", "missing") and sandbox["remedy"] == "none":
            yield f"lacks {down}, and does not say so"

    def unowned(self):
        for part in self.containers + self.networks + self.volumes:
            if part["Labels"].get("sandobox.group") not in self.ids and not self.profile.owns(part):
                yield f"the engine's {part.get('Names') or part['Name']}"
        gone = self.ledger.sandbox_ids - self.ids
        for sandbox_id in gone - self.ledger.cleared:
            # A volume that the engine makes by itself for a mount has no label.
            yield from (f"the volume {volume['Name']}" for volume in engine.listing("volumes", name=sandbox_id))
        yield from (f"the record {kind}/{id}" for kind, id, _ in self.records if id in gone)
        queued = {json.loads(body)["owner"] for kind, _, body in self.records if kind == "stale-keys"}
        if queued and self.ledger.closed:
            yield f"the keys that were to be forgotten later: {queued}"
        yield from (f"the secret {owner}/{name}" for owner, name, _ in self.secrets
                    if owner in gone and owner not in queued)
        yield from (f"the folder {path}" for path in (self.rig.world.state / "sandboxes").glob("*")
                    if path.name in gone)

    def adopt(self):
        """Whatever was uncertain is now known, and must stay as it is."""
        for box in self.ledger.boxes:
            box.possible = box.match(self.spec_of(box)) or box.possible[-1:]
            if sandbox := self.listed.get(box.name):
                box.id, box.running = sandbox["sandboxId"], sandbox["status"] == "running"
        self.profile.adopt()
        self.ledger.former_boxes += [box for box in self.ledger.boxes if box.name not in self.listed]
        self.ledger.boxes = [box for box in self.ledger.boxes if box.name in self.listed]
        self.ledger.cleared = self.ledger.sandbox_ids - self.ids


def check_exchange(box):
    for name, text in box.files.items():
        path = box.project / EXCHANGE / name
        if not path.is_file() or path.read_text() != text:
            yield f"the project of {box.name} has lost {name}"


def check_contents(rig, box):
    """For a sandbox that runs."""
    def lost(what, tokens, text):
        if missing := [token for token in tokens if token not in text.split()]:
            yield f"{box.name} has lost the {what} {missing}: {text[-300:]}"

    api = rig.api
    command = "cat /workspace/.env; echo; cat ~/notes"
    if box.keeper:
        command += "; bash -c ': </dev/tcp/postgres/5432' && echo reachable"
        yield from lost("rows", box.rows, rig.ask_postgres(box.id, "TABLE kept"))
    status, reply = api.request("POST", f"/sandboxes/{box.name}/exec", {"command": command})
    if status != 200:
        yield f"{box.name} runs no command: {status} {reply}"
        return
    yield from lost("notes", box.notes, reply["output"])
    yield from lost("way to Postgres", ["reachable"] * box.keeper, reply["output"])
    yield from lost("view of .env", box.fields["hiddenFiles"][".env"].split(), reply["output"])
    if "TOKEN=real" in reply["output"]:
        yield f"{box.name} can read the real .env"
    yield from check_exchange(box)
    inside = api.run(box.name, f"cd {EXCHANGE} && grep '' -r .")[1].split()
    outside = [f"./{path.name}:{line}" for path in (box.project / EXCHANGE).iterdir()
               for line in path.read_text().split()]
    if differences := set(inside) ^ set(outside):
        yield f"{box.name} and its project differ in {sorted(differences)[:10]}"

    status, reply = api.request("GET", f"/sandboxes/{box.name}/checkpoints")
    if status != 200:
        yield f"{box.name} has unreadable checkpoints: {status} {reply}"
    if box.chats:
        status, reply = api.request("GET", f"/sandboxes/{box.name}/sessions/{box.session}")
        answers = [part.get("text", "") for message in reply if message["info"]["role"] == "assistant"
                   for part in message["parts"]] if status == 200 else [str(reply)]
        yield from lost("chats", box.chats, " ".join(answers))


def check_files(rig, ledger):
    yield from (f"the project {folder.name} has changed" for folder, before in ledger.projects.items()
                if fingerprint(folder) != before)
    for box in ledger.former_boxes:
        yield from check_exchange(box)
    if (verdict := rig.query("PRAGMA integrity_check")) != [("ok",)] or list(rig.world.state.glob("*.damaged-*")):
        yield f"the database was damaged: {verdict}"
    if rig.service.process.poll() is not None:
        yield f"Skerry has ended with status {rig.service.process.returncode}"
