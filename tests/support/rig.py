"""A real sync between two folders of this computer, run by tests/workspace/sync-driver.c. It needs no engine."""
import json
import os
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

from support.world import BUILD

HELD, CONFLICT = 1, 2


class Gone(Exception):
    """The driver was killed."""


def read_tree(root):
    """Each path to its mode and content."""
    tree = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            mode = os.lstat(path).st_mode
            content = (os.fsencode(os.readlink(path)) if stat.S_ISLNK(mode) else
                       Path(path).read_bytes() if stat.S_ISREG(mode) else None)
            tree[os.path.relpath(path, root)] = (mode, content)
    return tree


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


class Rig:
    def __init__(self, root, files=None, project=None):
        root = Path(root).resolve()
        self.project, self.copy, self.journal = project or root / "project", root / "copy", root / "journal"
        self.project.mkdir(parents=True, exist_ok=True)
        self.copy.mkdir(exist_ok=True)
        write(self.project, files or {})
        self.driver = None

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        if self.driver is not None:
            self.driver.communicate(timeout=60)
            assert self.driver.returncode == 0

    def start(self, *wrapper, **options):
        self.driver = subprocess.Popen([*wrapper, BUILD / "tests/workspace/sync-driver", self.project, self.copy,
                                        self.journal], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                       **options)

    def kill(self):
        self.driver.kill()
        self.driver.communicate()
        self.driver = None

    def tell(self, line):
        if self.driver is None:
            self.start()
        try:
            self.driver.stdin.write(line.encode() + b"\n")
            return json.loads(self.driver.stdout.readline())
        except (BrokenPipeError, json.JSONDecodeError) as failure:
            raise Gone from failure

    def sync(self, barrier="before"):
        """Runs it, and insists that all is carried."""
        answer = self.tell(barrier)
        assert not (answer.get("error") or answer.get("problem") or answer["pending"]), answer

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.journal / "journal.db")) as database:
            return database.execute(sql, values).fetchall()

    def content(self, oid):
        chunks = self.query("SELECT oid FROM chunks WHERE content = ? ORDER BY position", oid) or [(oid,)]
        return b"".join(self.query("SELECT data FROM blobs WHERE oid = ?", chunk)[0][0] for chunk, in chunks)

    def version(self, mode, oid):
        return (mode, None if stat.S_ISDIR(mode) else self.content(oid)) if mode else None

    def writes(self):
        """Each write to the project, in order, as its path and the versions before and after."""
        rows = self.query("SELECT path, old_mode, old_oid, new_mode, new_oid FROM writes ORDER BY id")
        return [(os.fsdecode(path), self.version(*row[:2]), self.version(*row[2:])) for path, *row in rows]

    def waiting(self, kind):
        """Each path to the content of the sandbox's latest version, which is None if it deleted the file."""
        return {os.fsdecode(path): self.content(oid) if mode else None for path, mode, oid in
                self.query("SELECT path, mode, oid FROM waiting WHERE kind = ? AND NOT answered ORDER BY id", kind)}
