"""Secrets stay out of both kinds of sandbox by default. The long lists of names and tokens are in test-rules.c."""
import os
import subprocess

import pytest

from container.conftest import AgentBox, new_box, service  # noqa: F401

SECRET = "hunter2"
TOKEN = "ghp_" + "Zq7Lm2Xv9Rt4Bn6Kc8Wd3Hf5Js1Pg0Ya7Ue2"
WHOLE = [".env~", ".dev.vars", "terraform.tfvars", ".aws/credentials", "a/b/c/d/e/.env", "apps/web/.env",
         "node_modules/x/.env", *(f"keys/{i}.pem" for i in range(70))]


@pytest.fixture(scope="module")
def box(new_box):  # noqa: F811
    made = new_box({
        **dict.fromkeys(WHOLE, SECRET),
        ".npmrc": f"registry=https://registry.example/\n//registry.example/:_authToken={SECRET}\n",
        "deploy.sh": f"curl -H 'Authorization: {TOKEN}' example.org\n",
        ".env.example": "KEY=\n",
        "private/notes.txt": "diary",
        "config/db.yml": "host: db",
    })
    yield made
    made.delete()


def git(box, *arguments):
    subprocess.run(["git", "-C", box.project, "-c", "user.name=A", "-c", "user.email=a@example.org", *arguments],
                   env=box.world.env, check=True, capture_output=True)


def test_secrets_are_hidden_and_settings_work(box):
    assert box.run(f"grep -r -e {SECRET} -e {TOKEN} .") == (1, "")
    assert box.sh("cat " + " ".join(WHOLE)) == ""
    assert box.sh("npm config get registry 2>/dev/null") == "https://registry.example/"
    assert box.sh("cat deploy.sh .env.example") == "curl -H 'Authorization: HIDDEN_BY_SKERRY' example.org\nKEY="


def test_a_secret_saved_later_is_never_read(box):
    container = box.container()
    (box.project / "loop").write_text("touch /tmp/reading; until [ -e stop ]; do cat .env .env.*; done >/tmp/read")
    box.sh("setsid sh loop >/dev/null 2>&1 & until [ -e /tmp/reading ]; do sleep 0.1; done")
    for i in range(5):
        (box.project / ".env.tmp").write_text(f"KEY={SECRET}{i}\n")
        os.rename(box.project / ".env.tmp", box.project / ".env")
        assert box.sh("cat .env") == ""
    (box.project / "stop").touch()
    assert SECRET not in box.sh("cat /tmp/read")
    assert box.container() == container


def test_the_sandbox_cannot_change_or_move_a_secret(box):
    assert box.sh("echo x >.dev.vars; rm terraform.tfvars; mv apps moved; cat moved/web/.env") == ""
    for path in ".dev.vars", "terraform.tfvars", "apps/web/.env":
        assert (box.project / path).read_text() == SECRET


def test_folders_and_patterns_are_hidden_and_a_file_is_let_in(box):
    container = box.container()
    assert box.change(hiddenFiles={"private/": "", "config/*.yml": "host: none\n"}, letIn=["keys/1.pem"]) == 200
    assert box.sh("cat private/notes.txt config/db.yml keys/1.pem keys/2.pem") == f"host: none\n{SECRET}"
    assert box.change(hiddenFiles={}, letIn=[]) == 200
    assert box.sh("cat private/notes.txt keys/1.pem") == "diary"
    assert (box.project / "keys/1.pem").read_text() == SECRET
    assert box.container() == container


def test_a_tracked_file_is_hidden_only_if_named(new_box):  # noqa: F811
    box = new_box()
    git(box, "init")
    git(box, "remote", "add", "origin", f"https://me:{TOKEN}@example.org/a.git")
    for path in ".env.test", "named.txt":
        (box.project / path).write_text("A=1\n")
    git(box, "add", ".")
    git(box, "commit", "-m", "start")
    assert box.sh("cat .env.test") == "A=1"
    assert TOKEN not in box.sh("cat .git/config")
    assert box.change(hiddenFiles={"named.txt": ""}) == 200
    assert box.sh("cat named.txt") == ""
    # The commands' image has no git.
    if isinstance(box, AgentBox):
        assert box.sh("git status --porcelain && git diff") == ""
    box.delete()
