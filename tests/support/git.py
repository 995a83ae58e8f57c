"""Real git, as the user in a rig's project and as the agent in its copy."""
import os
import subprocess

from support.rig import write

ENVIRONMENT = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": "/dev/null", "GIT_EDITOR": "true", "LC_ALL": "C",
               "GIT_AUTHOR_NAME": "Ada", "GIT_AUTHOR_EMAIL": "ada@example.org", "GIT_COMMITTER_NAME": "Ada",
               "GIT_COMMITTER_EMAIL": "ada@example.org", "GIT_CONFIG_COUNT": "2",
               "GIT_CONFIG_KEY_0": "init.defaultBranch", "GIT_CONFIG_VALUE_0": "main",
               "GIT_CONFIG_KEY_1": "protocol.file.allow", "GIT_CONFIG_VALUE_1": "always"}


def sh(folder, script, check=True, **options):
    """Runs a script that stops at its first failure, and gives its output."""
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env={"PATH": os.environ["PATH"], **ENVIRONMENT},
                          capture_output=True, timeout=120, **options)
    assert not check or done.returncode == 0, (script, done.stdout, done.stderr)
    return os.fsdecode(done.stdout).rstrip("\n")


def commit(folder, files, message="change"):
    write(folder, files)
    return sh(folder, f"git add -A; git commit -q --allow-empty -m '{message}'; git rev-parse HEAD")


def describe(folder):
    """All that two repositories in step have in common."""
    return sh(folder, "git for-each-ref refs/heads refs/tags refs/remotes;"
                      "git symbolic-ref -q HEAD || git rev-parse HEAD; git ls-files --stage; git status --porcelain")


def check_whole(folder):
    assert sh(folder, "git fsck --strict --no-dangling 2>&1 | grep -v '^notice' || true") == ""


def in_step(rig):
    rig.sync()
    assert describe(rig.copy) == describe(rig.project)
    check_whole(rig.copy)


def all_objects(folder):
    """The content of every object, whether or not anything leads to it."""
    return sh(folder, "git cat-file --batch-all-objects --batch")


def listed(rig):
    """The commits that Changes shows, as their branch and subject."""
    return rig.query("SELECT branch, subject FROM git_commits ORDER BY repository, rowid")
