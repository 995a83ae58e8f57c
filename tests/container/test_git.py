"""Git inside both kinds of sandbox. tests/workspace has the details, without an engine."""
import pytest

from support.api import skerry
from support.git import commit, describe, sh
from support.rig import read_tree
from support.world import docker

AS_AGENT = "git -c user.name=Agent -c user.email=agent@example.org"


def start_repository(box):
    sh(box.project, "git init -q; git remote add origin https://ada:hunter2@example.org/a.git")
    return commit(box.project, {"a.txt": "a", ".env.test": "KEY=tracked"}, "first")


@pytest.fixture(scope="module")
def agent_box(new_agent_box):
    box = new_agent_box(gitWritable=True)
    start_repository(box)
    yield box
    box.delete()


@pytest.fixture(scope="module")
def box(new_box, agent_box):
    made = new_box()
    if made.label.startswith("io.github.skerry.command"):
        # The commands' usual image has no git.
        assert made.change(image=docker("inspect", "--format", "{{.Config.Image}}", agent_box.container())) == 200
    start_repository(made)
    yield made
    made.delete()


def test_git_works_inside_and_cannot_harm_the_projects_repository(box):
    head = commit(box.project, {"b.txt": "b"}, "second")
    assert box.sh("git status --porcelain; git rev-parse HEAD; git remote get-url origin; cat .env.test").split() == [
        head, "https://example.org/a.git", "KEY=tracked"]
    before = read_tree(box.project / ".git")
    box.sh(f"git mv b.txt c.txt && {AS_AGENT} stash -q && git stash pop -q && {AS_AGENT} commit -qam inside &&"
           "git config core.hooksPath .husky")
    assert (box.project / "c.txt").exists()
    box.sh("rm -rf .git")
    assert read_tree(box.project / ".git") == before
    assert box.sh("git rev-parse HEAD") == head


def test_a_commit_that_came_out_is_undone_with_its_files(agent_box):
    box, before = agent_box, describe(agent_box.project)
    box.sh(f"git switch -qc topic && echo agent >a.txt && {AS_AGENT} commit -qam agent")
    assert sh(box.project, "git log -1 --format='%D %s'; git status --porcelain") == "HEAD -> topic agent"
    undone = skerry(box.world, "undo", box.name)
    assert undone.returncode == 0, undone
    assert describe(box.project) == before
    assert box.sh("git branch; git status --porcelain") == "* main"


def test_delete_does_not_discard_commits_that_wait(agent_box):
    box = agent_box
    sh(box.project, "git rev-parse HEAD >.git/MERGE_HEAD")
    box.sh(f"{AS_AGENT} commit -q --allow-empty -m waits")
    refused = skerry(box.world, "delete", box.name)
    assert refused.returncode != 0 and "commits that could not come out" in refused.stderr
    sh(box.project, "rm .git/MERGE_HEAD")
    box.sh("true")
    assert sh(box.project, "git log -1 --format=%s") == "waits"
