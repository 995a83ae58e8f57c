"""A user and an agent who change files at random, and remember what they wrote and have not themselves replaced."""
import ctypes
import os
import random
import re
import stat

LIBC = ctypes.CDLL(None, use_errno=True)
NAMES = ["a", "b", "c", "d"]
LINES = 9
TOKEN = re.compile(rb"<[a-z]+ \d+>")


def first_files():
    return {path: "".join(f"{path} {line}\n\n\n" for line in range(LINES)) for path in ["a", "b/a", "b/b/c", "c/d"]}


class Actor:
    """Each write adds a token of its own. The sync runs meanwhile, so whatever an actor destroys is first moved to its
    bin in one step, or changed through a descriptor, and only the tokens that it then finds there are given up."""

    def __init__(self, name, root, bin_folder, seed):
        self.name, self.root, self.bin, self.random = name, root, bin_folder, random.Random(f"{name} {seed}")
        self.bin.mkdir()
        self.written, self.destroyed = set(), set()
        self.count = 0

    def step(self):
        self.count += 1
        action = self.random.choice([self.save, self.save, self.edit, self.edit, self.edit, self.remove, self.rename,
                                     self.link, self.change_mode, self.make_folder])
        try:
            action(self.choose())
        except OSError:
            # The path does not suit the action, as in a real program's failed attempt.
            pass

    def choose(self):
        path = self.root
        for _ in range(self.random.choice([1, 2, 2, 3])):
            path = path / self.random.choice(NAMES)
        return path

    def token(self):
        return f"<{self.name} {self.count}>".encode()

    def discard(self, path):
        if path.is_dir() and not path.is_symlink():
            for child in path.iterdir():
                self.discard(child)
            path.rmdir()
            return
        if not path.is_symlink():
            self.destroyed.update(TOKEN.findall(path.read_bytes()))
        path.unlink()

    def empty_bin(self):
        """The sync may have been writing in a folder as that was moved to the bin."""
        self.discard(self.bin)

    def remove(self, path):
        os.rename(path, self.bin / str(self.count))
        self.discard(self.bin / str(self.count))

    def clear(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(path):
            self.remove(path)

    def save(self, path):
        """As an editor does: a new file takes the name."""
        draft = self.bin / "draft"
        draft.unlink(missing_ok=True)
        draft.write_bytes(self.token() + b"".join(b"\n\n\nline %d" % line for line in range(LINES)))
        self.clear(path)
        os.link(draft, path)
        draft.unlink()
        self.written.add(self.token())

    def edit(self, path):
        with open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+b", buffering=0) as file:
            # It was replaced in the middle of that one system call, which no program that replaces files can rule out.
            if os.fstat(file.fileno()).st_nlink == 0:
                return
            lines = file.read().split(b"\n")
            place = self.random.randrange(len(lines))
            self.destroyed.update(TOKEN.findall(lines[place]))
            lines[place] = self.token()
            file.seek(0)
            file.write(b"\n".join(lines))
            file.truncate()
        self.written.add(self.token())

    def rename(self, path):
        target = self.choose()
        if os.path.lexists(path) and not (path.is_relative_to(target) or target.is_relative_to(path)):
            self.clear(target)
            rename_to_free_name(path, target)

    def link(self, path):
        self.clear(path)
        path.symlink_to(f"nowhere-{self.count}")

    def change_mode(self, path):
        is_folder = stat.S_ISDIR(path.stat().st_mode)
        path.chmod(self.random.choice([0o700, 0o750, 0o755] if is_folder else [0o600, 0o644, 0o755]))

    def make_folder(self, path):
        self.clear(path)
        path.mkdir()


def rename_to_free_name(path, target):
    at_working_folder, no_replace = -100, 1
    if LIBC.renameat2(at_working_folder, bytes(path), at_working_folder, bytes(target), no_replace) != 0:
        raise OSError(ctypes.get_errno(), "could not rename")
