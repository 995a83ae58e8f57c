"""Whatever a sandbox of either kind does to the project can be undone, and nothing else is."""
import os
import subprocess

import pytest

from support.api import skerry
from support.rig import read_tree, write


@pytest.fixture(scope="module")
def box(new_box):
    return new_box({"a.js": "one\n", ".gitignore": "data/\nNOTES.md\n*.lock\n", "tracked.lock": "lock"})


def user(box, script):
    subprocess.run(script, shell=True, check=True, cwd=box.project, env={**box.world.env, "GIT_COMMITTER_NAME": "T",
                   "GIT_AUTHOR_NAME": "T", "EMAIL": "t@example.org"})


def undo(box):
    done = skerry(box.world, "undo", cwd=box.project)
    assert done.returncode == 0, done.stdout + done.stderr


def test_removing_everything_harms_no_repository_or_dependency_and_is_undone(box):
    write(box.project, {"data/app.sqlite": "rows", "NOTES.md": "notes", "data/large": os.urandom(51 << 20),
                        "lib/code.js": "lib", "a/b/c/d/e/node_modules/x.js": "x", "venv/pyvenv.cfg": "home"})
    user(box, "git -C lib init -q && git -C lib add . && git -C lib commit -qm lib && "
              "git init -q && git add -f a.js .gitignore tracked.lock && git commit -qm first")
    before = read_tree(box.project)
    box.sh("rm -rf ./* .git .gitignore")
    kept = read_tree(box.project)
    assert "a.js" not in kept and "data/large" not in kept
    assert all(kept.get(path) == version for path, version in before.items()
               if {".git", "node_modules", "venv"} & set(path.split("/")))
    undo(box)
    assert read_tree(box.project) == before


def test_the_users_own_edits_stay(box):
    write(box.project, {"a.js": "one\n", "mine.js": "old"})
    box.sh("echo two >a.js; echo made >made.js")
    write(box.project, {"mine.js": "edited", "new.js": "new"})
    undo(box)
    assert box.sh("cat a.js mine.js new.js; test ! -e made.js") == "one\neditednew"


def test_two_sandboxes_on_one_folder_each_undo_their_own(box):
    box.sh("echo first >first.txt")
    other = box.api.create(f"{box.name}-other", box.project, network="offline")["sandboxId"]
    box.api.exec(other, "cat first.txt >second.txt")
    box.api.call("POST", f"/sandboxes/{other}/undo")
    assert [path.name for path in box.project.glob("*.txt")] == ["first.txt"]
    box.api.call("DELETE", f"/sandboxes/{other}", {"eraseHistory": True})
