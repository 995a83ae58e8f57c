"""What a user asks for. Each operation draws its choices at once, and returns the call that asks and keeps the ledger.

That call returns whether Skerry acknowledged the request.
"""
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from faults.ledger import ABSENT, EXCHANGE, Box
from faults.profiles import Profile, ProfileOperations

MOST_BOXES = 3
PROJECT_FILES = {".env": "TOKEN=real\n", "src/main.js": "run()\n", "package.json": "{}", "node_modules/a/a.js": "",
                 f"{EXCHANGE}/contested": "first\n"}


class Operations:
    def __init__(self, rig, ledger, random, note):
        self.rig, self.ledger, self.random, self.note = rig, ledger, random, note
        self.on_profile = ProfileOperations(ledger, self.ask)
        ledger.profile = Profile(f"p{rig.world.proxy_port}", project=self.new_project("commands"))

    def ask(self, method, path, body=None):
        """The reply if it is an acknowledgement, else None."""
        try:
            status, reply = self.rig.api.request(method, path, body)
        except (ConnectionError, FileNotFoundError) as error:
            status, reply = 599, error
        self.note(f"{method} {path} {body or ''}: {status} {reply if status >= 300 else ''}")
        return reply if status < 300 else None

    def draw(self, taken=(), wanted=None):
        """(name, subject, call), for a subject that is not among those @taken. Most have one of the names @wanted."""
        choices = [choice for choice in self.choices() if not any(choice[2] is subject for subject in taken)]
        weights = [weight * (8 if operation.__name__ in (wanted or ()) else 1) for weight, operation, _ in choices]
        [(_, operation, subject)] = self.random.choices(choices, weights)
        subject = subject or self.new_box()
        return operation.__name__, subject, operation(subject)

    def choices(self):
        boxes = self.ledger.boxes
        yield 6 * max(MOST_BOXES - len(boxes), 0.1), self.create, None
        yield from self.on_profile.choices()
        for box in boxes:
            rarity = 1 - box.luck
            yield 4 * rarity, self.edit, box
            yield 1.5, self.allow, box
            if box.running:
                yield from [(2 * rarity, self.stop, box), (2 * rarity, self.restart, box), (3, self.write, box),
                            (5, self.exchange, box)]
            else:
                yield from [(6, self.start, box), (2, self.save, box)]
            if box.real_agent:
                yield 6, self.chat, box
            if box.keeper:
                yield 5, self.insert, box
            else:
                yield from [(3, self.delete, box), (1, self.rekey, box)]

    def new_project(self, name):
        return self.ledger.watch(self.rig.world.project(name, PROJECT_FILES))

    def new_box(self, **traits):
        # Skerry also takes in what an aborted run left on the engine, so names must not repeat.
        name = self.ledger.token(f"box{self.rig.world.proxy_port}")
        self.ledger.boxes.append(Box(name, project=self.new_project(name), **traits))
        return self.ledger.boxes[-1]

    def draw_fields(self, box):
        return {"processes": self.random.randrange(1000, 4000),
                "network": self.random.choice(["guarded", "offline", "offline", "open"]),
                "hiddenFiles": self.random.choice([{".env": ""}, {".env": self.ledger.token("TOKEN=stand-in")}]),
                "allowedHosts": [self.ledger.token("host") + ".example.org"],
                "services": ["postgres", "redis"] if box.keeper else self.random.choice([[], [], [], ["redis"]])}

    def create(self, box, **fixed):
        fields = {**self.draw_fields(box), **fixed}
        box.keys = [self.rig.model.key]
        body = {"name": box.name, "projectMount": box.project, "providers": [self.rig.model.provider], **fields}
        if not box.real_agent:
            body["image"] = self.rig.base_image
        return lambda: box.change(fields, lambda: self.ask("POST", "/sandboxes", body))

    def patch(self, box, changes):
        return lambda: box.change({**box.fields, **changes},
                                  lambda: self.ask("PATCH", f"/sandboxes/{box.name}", changes))

    def edit(self, box):
        return self.patch(box, self.draw_fields(box))

    def allow(self, box):
        return self.patch(box, {"allowedHosts": self.draw_fields(box)["allowedHosts"]})

    def rekey(self, box):
        provider = {**self.rig.model.provider, "apiKey": self.ledger.token("sk-changed")}

        def call():
            box.keys.append(provider["apiKey"])
            if reply := self.ask("PATCH", f"/sandboxes/{box.name}", {"providers": [provider]}):
                box.keys = box.keys[-1:]
            return reply
        return call

    def start(self, box):
        return lambda: self.ask("POST", f"/sandboxes/{box.name}/start")

    def stop(self, box):
        return lambda: self.ask("POST", f"/sandboxes/{box.name}/stop")

    def restart(self, box):
        return lambda: self.ask("POST", f"/sandboxes/{box.name}/restart")

    def delete(self, box):
        def call():
            # A second Delete in a row would be the user's word to discard what cannot come out.
            if box.refused_delete and not self.ask("POST", f"/sandboxes/{box.name}/stop"):
                return False
            box.refused_delete = True
            return box.change(ABSENT, lambda: self.ask("DELETE", f"/sandboxes/{box.name}"))
        return call

    def write(self, box):
        token = self.ledger.token("note")

        def call():
            reply = self.ask("POST", f"/sandboxes/{box.name}/exec", {"command": f"echo {token} >>~/notes"})
            if acknowledged := reply and reply["exitCode"] == 0:
                box.notes.append(token)
            return acknowledged
        return call

    def save(self, box):
        """The user writes a new file, and one that the sandbox writes too."""
        token = self.ledger.token("mine")

        def call():
            for name in token, "contested":
                (box.project / EXCHANGE / name).write_text(f"{token}\n")
                box.files[name] = f"{token}\n"
            return True
        return call

    def exchange(self, box):
        """The sandbox writes many files, and contests the user's while that is being saved."""
        token, save = self.ledger.token("theirs"), self.save(box)
        names = [f"{token}-{number}" for number in range(20)]
        script = (f"cd {EXCHANGE} && echo {token} >contested &&"
                  f"for name in {' '.join(names)}; do echo $name >$name || exit; done")

        def call():
            with ThreadPoolExecutor() as pool:
                saved = pool.submit(save)
                reply = self.ask("POST", f"/sandboxes/{box.name}/exec", {"command": script})
            # The sandbox may have seen the user's version, and then replaces it by right.
            del box.files["contested"]
            if acknowledged := saved.result() and reply and reply["exitCode"] == 0:
                box.files.update({name: f"{name}\n" for name in names})
            return acknowledged
        return call

    def insert(self, box):
        token = self.ledger.token("row")

        def call():
            try:
                said = self.rig.ask_postgres(box.id, f"CREATE TABLE IF NOT EXISTS kept (token text); "
                                                     f"INSERT INTO kept VALUES ('{token}')")
            except (OSError, HTTPException) as error:
                said = repr(error)
            self.note(f"INSERT {token}: {said.split()}")
            if acknowledged := "INSERT 0 1" in said:
                box.rows.append(token)
            return acknowledged
        return call

    def chat(self, box):
        token = self.ledger.token("chat")

        def call():
            reply = self.ask("POST", f"/sandboxes/{box.name}/chat", {"message": f"say {token}",
                                                                     "sessionId": box.session})
            if acknowledged := reply and reply["text"] == token:
                box.session = reply["sessionId"]
                box.chats.append(token)
            elif reply:
                self.note(f"The chat's reply was {reply}")
            return acknowledged
        return call
