"""Let the Agent Commit: what reaches the project's repository, and what never does."""
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.git import all_objects, check_whole, commit, describe, in_step, listed, sh
from support.rig import Rig, read_tree, write
from support.world import wait_for

SECRET = "PASSWORD=hunter2hunter2\n"


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as made:
        sh(made.project, "git init -q")
        commit(made.project, {"a.txt": "a", "src/b.txt": "b"}, "first")
        commit(made.project, {"a.txt": "a2"}, "second")
        sh(made.project, "git gc -q")
        made.tell("let-commit")
        made.sync()
        yield made


def test_commits_branches_tags_and_switches_arrive(rig):
    for script in ["echo 3 >a.txt; git commit -qam third", "git switch -qc topic",
                   "git mv src lib; git commit -qm move", "git tag -a v1 -m v1; git tag v0 HEAD~; git branch other",
                   "git gc -q; git switch -q main",
                   "echo n >n; git add n; git commit -qm n; git gc -q; git merge -q --no-edit topic"]:
        sh(rig.copy, script)
        in_step(rig)
        assert sh(rig.project, "git status --porcelain") == "", script
    check_whole(rig.project)
    assert listed(rig) == []
    assert "skerry: from the sandbox" in sh(rig.project, "git reflog -1 main")


def test_the_journal_has_what_takes_a_commit_back(rig):
    before = describe(rig.project)
    sh(rig.copy, "git switch -qc topic")
    commit(rig.copy, {"a.txt": "agent"})
    sh(rig.copy, "git branch -f main")
    rig.sync()
    assert {path for path, _, _ in rig.writes()} == {"a.txt", ".git/HEAD", ".git/index", ".git/refs/heads/main",
                                                     ".git/refs/heads/topic"}
    for path, former, _ in rig.writes():
        write(rig.project, {path: former[1]}) if former else (rig.project / path).unlink()
    in_step(rig)
    assert describe(rig.project) == before


def test_what_the_user_has_staged_stays_staged(rig):
    write(rig.copy, {"a.txt": "agent", "new": "new"})
    sh(rig.copy, "git add -A; git commit -qm agent")
    sh(rig.project, "echo user >src/b.txt; git add src/b.txt")
    in_step(rig)
    assert sh(rig.project, "git log -1 --format=%s; git status --porcelain").splitlines() == ["agent", "M  src/b.txt"]


def test_a_commit_takes_the_place_of_a_staged_file_only_if_it_builds_on_it(rig):
    sh(rig.project, "echo user >a.txt; echo part >src/b.txt; git add -A; echo rest >>src/b.txt")
    rig.sync()
    sh(rig.copy, "echo agent >>a.txt; git commit -qam agent")
    rig.sync()
    assert sh(rig.project, "git status --porcelain; git show :src/b.txt").splitlines() == ["MM src/b.txt", "part"]
    assert sh(rig.copy, "git status --porcelain") == ""


def test_what_the_agent_has_staged_since_its_commit_stays_staged_inside(rig):
    commit(rig.copy, {"a.txt": "agent", "new": "new"})
    sh(rig.copy, "git rm -q new; git checkout -q HEAD~ a.txt")
    rig.sync()
    assert sh(rig.copy, "git status --porcelain").splitlines() == ["M  a.txt", "D  new"]
    assert sh(rig.project, "git status --porcelain").splitlines() == [" M a.txt", " D new"]


def test_no_commit_of_the_users_is_lost(rig):
    second = sh(rig.project, "git branch old; git tag v1; git rev-parse HEAD")
    rig.sync()
    sh(rig.copy, "git commit -q --amend -m amended; git branch -qD old; git tag -f v1; git tag main")
    rig.sync()
    assert sh(rig.project, "git log -1 --format=%s; git tag").split() == ["amended", "v1"]
    assert sh(rig.project, "git rev-parse old v1 --glob=refs/skerry/replaced").split() == [second] * 3

    sh(rig.copy, "git tag -d main")
    commit(rig.copy, {"agent": "agent"})
    users = commit(rig.project, {"user": "user"})
    rig.sync()
    assert sh(rig.project, "git rev-parse main") == sh(rig.copy, "git rev-parse main") == users


@pytest.mark.parametrize("obstacle", ["index.lock", "HEAD.lock", "refs/heads/main.lock", "MERGE_HEAD"])
def test_commits_wait_while_the_users_git_is_at_work(rig, obstacle):
    head = sh(rig.project, "git rev-parse HEAD")
    write(rig.project / ".git", {obstacle: head})
    commit(rig.copy, {"new": "new"}, "waits")
    assert "cannot come out" in rig.tell("after")["problem"]
    assert sh(rig.project, "git rev-parse HEAD") == (rig.project / ".git" / obstacle).read_text() == head
    assert sh(rig.project, "git ls-files new") == ""
    for _ in range(3):
        rig.tell("run")
    assert not rig.tell("look")["awake"]
    (rig.project / ".git" / obstacle).unlink()
    in_step(rig)
    assert sh(rig.project, "git log -1 --format=%s; git status --porcelain") == "waits"


def test_no_lock_stays_in_the_users_repository_when_the_sync_is_cut_off(rig):
    sh(rig.copy, "seq -f 'create refs/heads/%g HEAD' 500 | git update-ref --stdin")
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(rig.tell, "after")
        wait_for(lambda: (rig.project / ".git/refs/heads/1").exists(), "the first branch")
        for relay in Path(f"/proc/{rig.driver.pid}/task/{rig.driver.pid}/children").read_text().split():
            os.kill(int(relay), signal.SIGKILL)
        answer.result()
    assert sh(rig.project, "find .git -name '*.lock'") == ""


def put(rig, kind, content):
    return sh(rig.copy, f"git hash-object -w --literally -t {kind} --stdin", input=content)


def test_only_sound_and_connected_objects_arrive(rig):
    blob, folder, head = sh(rig.copy, "git rev-parse HEAD:a.txt HEAD:src HEAD").split()
    forged = put(rig, "blob", b"forged")
    other = put(rig, "blob", b"other")
    os.replace(rig.copy / ".git/objects" / other[:2] / other[2:], rig.copy / ".git/objects" / forged[:2] / forged[2:])

    def tree(*entries):
        return put(rig, "tree", b"".join(start.encode() + b"\0" + bytes.fromhex(name) for start, name in entries))

    def commit_of(top, parent=head, person="A <a> 1 +0000"):
        return put(rig, "commit", f"tree {top}\nparent {parent}\nauthor {person}\ncommitter {person}\n\nx\n".encode())

    names = [".git", ".GIT", ".git.", "git~1", ".g\u200cit", "a\\.git", "..", ".", "a/b", ""]
    trees = [tree((f"40000 {name}", folder)) for name in names]
    trees += [tree(("40000 a", trees[0])), tree(("120000 .gitmodules", blob)), tree(("104755 a", blob)),
              tree(("120000 a", blob), ("100644 a.b", blob), ("40000 a", folder)), tree(("40000 a", blob)),
              tree(("100644 b", blob), ("100644 a", blob)), tree(("100644 a", "12" * 20)), tree(("100644 a", forged))]
    before = read_tree(rig.project / ".git")
    for tip in [*map(commit_of, trees), commit_of(folder, "12" * 20), commit_of(folder, person="nobody"), blob]:
        write(rig.copy, {".git/refs/heads/bad": tip + "\n"})
        assert "cannot come out" in rig.tell("after")["problem"], tip
    assert read_tree(rig.project / ".git") == before
    write(rig.copy, {".git/refs/heads/bad": commit_of(tree(("40000 a", folder))) + "\n"})
    rig.sync()
    assert describe(rig.project) == describe(rig.copy)
    check_whole(rig.project)


def test_a_commit_cannot_make_a_secret_enter_or_replace_it(rig, tmp_path):
    write(rig.project, {".env": SECRET})
    rig.sync()
    sh(rig.copy, "git add -f .env; git commit -qm env")
    assert "“.env”, which is hidden" in rig.tell("after")["problem"]
    assert listed(rig) == [("main", "env")]

    sh(rig.copy, "git reset -q HEAD~")
    commit(rig.copy, {".env.production": "PASSWORD=\n"})
    rig.sync()
    write(rig.project, {".env.production": SECRET})
    (tmp_path / "second").mkdir()
    with Rig(tmp_path / "second", project=rig.project) as second:
        for each in (rig, second):
            each.sync()
            assert "hunter2" not in sh(each.copy, "cat .env .env.production") + all_objects(each.copy)


def test_naming_the_users_stash_does_not_bring_it_in(rig):
    write(rig.project, {"notes": SECRET})
    stash = sh(rig.project, "git stash -qu; git rev-parse stash")
    write(rig.copy / ".git", {"refs/heads/stolen": stash + "\n", f"objects/{stash[:2]}/{stash[2:]}": "pretended"})
    assert stash in rig.tell("after")["problem"]
    assert sh(rig.project, "git branch") == "* main"


def test_a_subfolders_commits_arrive_with_the_other_folders_as_they_were(rig, tmp_path):
    (tmp_path / "sub").mkdir()
    with Rig(tmp_path / "sub", project=rig.project / "src") as sub:
        sub.tell("let-commit")
        sub.sync()
        commit(sub.copy, {"b.txt": "one"}, "one")
        mine = commit(sub.copy, {"c.txt": "two"}, "two")
        sub.sync()
        assert sh(sub.copy, "git rev-parse HEAD") == mine
        sh(sub.copy, "git commit -q --amend -m amended")
        sub.sync()
        assert sh(rig.project, "git log --format=%s; git status --porcelain; git show HEAD:a.txt").split() == [
            "amended", "one", "second", "first", "a2"]
        check_whole(rig.project)

        head = commit(rig.project, {"a.txt": "outside"})
        sub.sync()
        sh(sub.copy, "git reset -q HEAD~")
        assert "outside the project" in sub.tell("after")["problem"]
        assert sh(rig.project, "git rev-parse HEAD") == head


@pytest.mark.parametrize("rule, option", [("for-commands", ""), ("let-commit", "--depth 1"), ("disconnect", "")])
def test_a_repository_that_the_sandbox_makes_comes_out_without_its_settings(rig, tmp_path, rule, option):
    (tmp_path / "new").mkdir()
    with Rig(tmp_path / "new") as new:
        new.tell(rule)
        new.sync()
        sh(new.copy, f"git clone -q {option} file://{rig.project} clone; cd clone; git config core.fsmonitor EVIL;"
                     "echo EVIL >.git/hooks/pre-commit; git init -q inner; git config core.fsmonitor false")
        new.sync("after")
        clone = new.project / "clone"
        assert (clone / "a.txt").exists() and not (clone / "inner/.git").exists()
        if rule == "disconnect":
            assert not (clone / ".git").exists() and listed(new) == []
            return
        assert sh(clone, "git log -1 --format=%s; git status --porcelain; git config --local --list").split() == [
            "second", "core.repositoryformatversion=0", "core.bare=false"]
        assert not (clone / ".git/hooks").exists()
        check_whole(clone)
        new.sync()
        assert sh(new.copy / "clone", "git remote") == "origin"


def test_the_users_commits_on_no_branch_outlive_a_switch(rig):
    sh(rig.project, "git switch -qd")
    users = commit(rig.project, {"user": "user"})
    rig.sync()
    sh(rig.copy, "git switch -q main")
    in_step(rig)
    assert sh(rig.project, "git branch --show-current; git rev-parse --glob=refs/skerry").split() == ["main", users]

    sh(rig.project, "git switch -qd HEAD~")
    rig.sync()
    sh(rig.copy, "git switch -q main")
    in_step(rig)
    assert sh(rig.project, "git rev-parse --glob=refs/skerry") == users


def test_a_file_that_the_user_only_meant_to_add_is_as_committed(rig):
    sh(rig.project, "echo n >new; echo l >later; git add -N new later")
    rig.sync()
    sh(rig.copy, "git commit -qm new new")
    in_step(rig)
    assert sh(rig.project, "git status --porcelain") == " A later"


def test_a_file_added_on_a_branch_that_the_user_merges_later_lets_no_secret_in(rig):
    sh(rig.copy, "git switch -qc topic")
    commit(rig.copy, {".env.production": "PASSWORD=\n"})
    sh(rig.copy, "git switch -q main")
    rig.sync()
    sh(rig.project, "git merge -q topic")
    write(rig.project, {".env.production": SECRET})
    rig.sync()
    assert "hunter2" not in (rig.copy / ".env.production").read_text()


def test_a_new_repository_cannot_have_a_substitute_in_place_of_a_secret(tmp_path):
    with Rig(tmp_path, {"a": "a", ".env": SECRET}) as new:
        new.tell("for-commands")
        new.sync()
        sh(new.copy, "git init -q; git add -Af; git commit -qm first")
        assert "“.env”, which is hidden" in new.tell("after")["problem"]
        assert not (new.project / ".git").exists()
        sh(new.copy, "git rm -q --cached .env; git commit -q --amend -m first")
        new.sync("after")
        assert sh(new.project, "git ls-files") == "a"
