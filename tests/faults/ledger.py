"""What Skerry has acknowledged, and so may not lose."""
import hashlib
from dataclasses import dataclass, field
from pathlib import Path

ABSENT = None
# The one folder of each project that is written to, from both sides.
EXCHANGE = "exchange"


def fingerprint(folder):
    """Changes with any name, mode, owner, time or byte in the folder, but for what EXCHANGE holds."""
    digest = hashlib.sha256()
    for path in [folder, *sorted(folder.rglob("*"))]:
        if path.is_relative_to(folder / EXCHANGE):
            continue
        status = path.lstat()
        digest.update(repr((path, status.st_mode, status.st_uid, status.st_mtime_ns)).encode())
        digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.digest()


@dataclass
class Entry:
    """Something that Skerry stores. A request that was not acknowledged may have happened or not, but not in part."""
    name: str
    possible: list = field(default_factory=lambda: [ABSENT])
    id: str = None

    @property
    def fields(self):
        return self.possible[0]

    def change(self, fields, request):
        """Calls request(), which returns whether Skerry acknowledged it."""
        self.possible.append(fields)
        acknowledged = request()
        if acknowledged:
            self.possible = [fields]
        return acknowledged

    def match(self, found):
        """Which of the possibilities @found is, as a list of one or none."""
        def agrees(fields):
            if fields is ABSENT or found is ABSENT:
                return fields is found
            return all(found.get(name) == value for name, value in fields.items())

        return list(filter(agrees, self.possible))[:1]


@dataclass
class Box(Entry):
    project: Path = None
    keeper: bool = False  # The one that has Postgres, and is never deleted.
    real_agent: bool = False
    running: bool = False
    refused_delete: bool = False
    robbed: bool = False  # The harness has removed one of its containers.
    keys: list = field(default_factory=list)  # The possible ones.
    notes: list = field(default_factory=list)  # Lines of a file in its home folder.
    files: dict = field(default_factory=dict)  # What the project must have in EXCHANGE, by name.
    rows: list = field(default_factory=list)
    chats: list = field(default_factory=list)
    session: str = None

    @property
    def container_prefix(self):
        return f"/skerry-{self.name}-"

    @property
    def luck(self):
        """How often it is spared what would restart it, since the real agent takes seconds to start."""
        return 0.9 if self.real_agent else 0.8 if self.keeper else 0


class Ledger:
    def __init__(self):
        self.boxes = []
        self.profile = None
        self.projects = {}
        self.former_boxes = []
        self.sandbox_ids = set()  # All that there have been.
        self.cleared = set()  # Those that were seen to be wholly gone.
        self.closed = False  # Nothing may be put off any longer.
        self.serial = 0

    def token(self, prefix):
        self.serial += 1
        return f"{prefix}-{self.serial}"

    def watch(self, project):
        self.projects[project] = fingerprint(project)
        return project
