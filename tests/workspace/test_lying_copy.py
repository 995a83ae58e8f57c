"""The sync against a stand-in for the container's relay, which keeps to the protocol's form and makes up the rest."""
import errno
import random
import socket
import stat
import struct
import threading
from contextlib import suppress

from support.rig import Rig, read_tree, write

MESSAGE = struct.Struct("<HHIQIIQqQ")
WATCH, CHANGES, LIST, STAT, READ, PUT, REMOVE, ENTRY, DONE = range(2, 11)
NAMES = ["a", "src", "out", "out", ".git", ".GIT", "hooks", "config", ".env", "node_modules", ".envrc", "kept",
         "..-wal", ".git-wal", ".env-wal", "left"]
MODES = [0o100644, 0o100644, 0o106777, 0o40755, 0o42000, 0o120777, 0o60666, 0o10644, 0]
CONTENTS = [b"", b"text\n", b"../../outside", b"/etc", b"src/../..", b"src", b"a\0b"]
SECRET = b"KEY=never-to-enter"


class Liar:
    def __init__(self, path, seed):
        self.random, self.received = random.Random(seed), bytearray()
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(str(path))
        self.listener.listen()
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()

    def serve(self):
        with suppress(OSError):
            while True:
                peer, _ = self.listener.accept()
                with peer, peer.makefile("rb") as requests, suppress(OSError, struct.error):
                    peer.sendall(b"skerry-sync 1\n")
                    while True:
                        peer.sendall(self.answer(requests))

    def message(self, kind, path=b"", status=0, size=0):
        flags = self.random.choice([0] * 12 + [1, 2, 4, 16, 256, 512])
        return MESSAGE.pack(kind, len(path), status, 0, self.random.choice(MODES), flags, size,
                            self.random.getrandbits(64) - 2**63, self.random.randrange(5)) + path

    def answer(self, requests):
        kind, length, _, _, mode, *_ = MESSAGE.unpack(requests.read(MESSAGE.size))
        path = requests.read(length)
        if kind == PUT and not stat.S_ISDIR(mode):
            while size := struct.unpack("<I", requests.read(4))[0]:
                self.received += requests.read(size)
            requests.read(4)
        if kind == STAT and not path:
            return MESSAGE.pack(DONE, 0, 0, 0, 0o40755, 0, 2**40, 0, 7)
        if kind in (WATCH, CHANGES, LIST):
            paths = ("/".join(self.random.choices(NAMES, k=self.random.randint(1, 3))) for _ in range(25))
            return b"".join(self.message(ENTRY, path.encode()) for path in paths) + self.message(DONE)
        if kind < WATCH:
            return self.message(DONE)

        status = self.random.choice([0] * 10 + [errno.ESTALE, errno.ENOENT, errno.ENOTEMPTY, errno.EBUSY])
        if kind != READ or status != 0:
            return self.message(DONE, status=status)
        content = self.random.choice(CONTENTS)
        mode, stamp = self.random.choice(MODES[:-1]), self.random.randint(1, 4)
        answer = MESSAGE.pack(DONE, 0, 0, 0, mode, 0, len(content), 0, stamp)
        return answer + (struct.pack("<I", len(content)) + content if content else b"") + bytes(8)


def test_nothing_that_it_claims_reaches_past_the_rules(tmp_path):
    guarded = {".git/config": "config", ".git/hooks/kept": "hook", ".env": SECRET, "node_modules/kept": "dependency",
               "left/kept": SECRET}
    writes = 0
    for seed in range(12):
        root = tmp_path / str(seed)
        write(root / "outside", {"kept": SECRET})
        with Rig(root, {**guarded, "a": "a", "src/kept": "kept"}) as rig:
            (rig.project / "out").symlink_to(root / "outside")
            outside, start = read_tree(root / "outside"), read_tree(rig.project)
            rig.copy = root / "liar.sock"
            liar = Liar(rig.copy, seed)
            try:
                rig.tell("leave-out left")
                for _ in range(15):
                    rig.tell("before")
            finally:
                rig.tell("disconnect")
                liar.close()

            end = read_tree(rig.project)
            assert SECRET not in liar.received and read_tree(root / "outside") == outside
            assert all(end.get(path) == start[path] for path in guarded)
            for path, (mode, content) in end.items() - start.items():
                names = path.lower().split("/")
                assert ".git" not in names and names[0] not in ("node_modules", "left"), path
                assert not mode & 0o7000 and (stat.S_ISDIR(mode) or names[-1] != ".envrc"), path
                assert stat.S_ISREG(mode) or stat.S_ISDIR(mode) or (rig.project / path).resolve().is_relative_to(
                    rig.project) or "out" in names, (path, content)
            saved = {(path, before) for path, before, _ in rig.writes()}
            assert all(item in saved for item in start.items() - end.items())
            writes += len(saved)
    assert writes > 20
