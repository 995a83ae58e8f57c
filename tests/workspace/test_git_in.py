"""The copy's repository, and how it follows the project's."""
import hashlib
import os
import shutil
import time

import pytest

from support.git import all_objects, check_whole, commit, describe, in_step, listed, sh
from support.rig import Rig, read_tree, write

LINES = "".join(f"line {number}\n" for number in range(200))
SECRET = "PASSWORD=hunter2hunter2\n"


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path) as made:
        sh(made.project, "git init -q")
        commit(made.project, {"a.txt": LINES, "src/b.txt": "b", "src/deep/c.txt": "c"}, "first")
        commit(made.project, {"a.txt": LINES + "more\n"}, "second")
        yield made


def test_the_copy_has_the_history_refs_and_staged_state_and_the_project_is_untouched(rig):
    sh(rig.project, "git tag -a v1 -m one HEAD~; git branch fix/a HEAD~; git notes add -m note; git gc -q;"
                    "git update-ref refs/remotes/origin/main HEAD; git tag blob HEAD:a.txt;"
                    "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main;"
                    "echo staged >new; git add new; echo more >>new; echo later >later; git add -N later;"
                    "git rm -q a.txt")
    before = read_tree(rig.project / ".git")
    rig.sync()
    assert read_tree(rig.project / ".git") == before
    in_step(rig)
    assert sh(rig.copy, "git show :new; git notes show; git describe --abbrev=0").split() == ["staged", "note", "v1"]
    sh(rig.copy, "git commit -qm staged")
    assert sh(rig.copy, "git ls-tree -r --name-only HEAD").split() == ["new", "src/b.txt", "src/deep/c.txt"]
    check_whole(rig.copy)


@pytest.mark.parametrize("variant", ["git update-index --index-version 4", "git config feature.manyFiles true",
                                     "git update-index --split-index; git config splitIndex.maxPercentChange 100;"
                                     "git rm -q src/b.txt; echo 2 >src/deep/c.txt",
                                     "git sparse-checkout set --sparse-index src/deep other",
                                     "git checkout -q --detach", "git checkout -q --orphan empty",
                                     "git -c repack.useDeltaBaseOffset=false repack -adfq; git reset -q HEAD~"])
def test_every_form_of_index_and_pack_is_read(rig, variant):
    commit(rig.project, {"docs/x/y": "y", "docs/z": "z"})
    sh(rig.project, f"{variant}; echo 1 >n; git add --sparse -A")
    in_step(rig)


def test_a_sha256_repository_works(tmp_path):
    with Rig(tmp_path) as rig:
        sh(rig.project, "git init -q --object-format=sha256")
        commit(rig.project, {f"d/{number}": str(number) for number in range(120)})
        rig.tell("let-commit")
        in_step(rig)
        commit(rig.copy, {"new": "new"})
        in_step(rig)
        check_whole(rig.project)


def test_git_need_not_read_the_files_to_see_that_they_are_unchanged(rig):
    sh(rig.project, "touch -d yesterday a.txt src/b.txt src/deep/c.txt; git status")
    rig.sync()
    assert sh(rig.copy, "git diff-files --name-only") == ""
    sh(rig.copy, "printf x >new; touch -r src/b.txt new; mv new src/b.txt")
    assert sh(rig.copy, "git status --porcelain") == " M src/b.txt"


def test_nothing_that_runs_or_authenticates_enters(rig):
    sh(rig.project, """git remote add origin https://ada:TOKEN@example.org/a.git
        git remote add b https://TOKEN@example.org/b.git?private_token=TOKEN
        git remote add c ssh://git:TOKEN@example.org/c; git remote add d git@example.org:d/e@f
        git remote add e 'ext::sh -c TOKEN'; git config branch.main.remote https://x:TO/KEN@example.org/f
        git config remote.https://TOKEN@example.org.promisor true
        for key in http.extraHeader credential.helper core.sshCommand core.fsmonitor core.hooksPath core.pager \
            include.path filter.x.clean alias.st url.x.insteadOf submodule.x.update remote.origin.uploadpack
        do git config $key TOKEN; done
        git config user.name 'Ada "L" #1'; git config core.autocrlf input
        echo TOKEN >.git/hooks/pre-commit; echo TOKEN >.git/FETCH_HEAD; git update-ref -m TOKEN HEAD HEAD~""")
    rig.sync()
    assert not [path for path, (_, content) in read_tree(rig.copy).items() if b"KEN" in (content or b"")]
    assert sh(rig.copy, "git config --get-regexp 'url$|user.name|autocrlf'").splitlines() == [
        "core.autocrlf input", "remote.origin.url https://example.org/a.git", "remote.b.url https://example.org/b.git",
        "remote.c.url ssh://git@example.org/c", "remote.d.url git@example.org:d/e@f", 'user.name Ada "L" #1']


@pytest.mark.parametrize("packing", ["true", "git gc -q", "git repack -adkq"])
def test_stashes_and_unreachable_objects_stay_out(rig, packing):
    # The stashed file is the larger, so the committed one is stored as a delta from it.
    write(rig.project, {"a.txt": LINES + "more\n" + SECRET, "notes": "n" + SECRET})
    sh(rig.project, "git stash -qu")
    commit(rig.project, {"oops": "o" + SECRET})
    sh(rig.project, "git reset -q --hard HEAD~")
    write(rig.project, {"staged": "s" + SECRET})
    sh(rig.project, f"git add staged; git rm -qf staged; {packing}")
    in_step(rig)
    assert "hunter2" in all_objects(rig.project)
    assert "hunter2" not in all_objects(rig.copy)


def test_a_secret_is_hidden_until_it_is_committed(rig):
    write(rig.project, {".env": SECRET, ".env.local": SECRET + "x"})
    sh(rig.project, "git add .env .env.local; rm .env.local")
    rig.sync()
    assert "hunter2" not in all_objects(rig.copy) + (rig.copy / ".env").read_text()
    assert sh(rig.copy, "git add -A; git status --porcelain") == ""
    sh(rig.project, "git commit -qm 'on purpose'")
    in_step(rig)
    assert (rig.copy / ".env").read_text() == SECRET


def test_git_sees_no_change_in_what_is_tracked_but_withheld(rig):
    commit(rig.project, {"ca.pem": "pem", ".env.test": SECRET, "data/big": "big"})
    rig.tell("hide ca.pem")
    rig.tell("leave-out data")
    rig.sync("after")
    assert [(rig.copy / name).read_text() for name in ("ca.pem", ".env.test")] == ["", SECRET]
    assert sh(rig.copy, "echo x >>a.txt; git commit -qam x; git diff --name-only HEAD~; git diff") == "a.txt"
    sh(rig.copy, "rm .git/index; git read-tree HEAD")
    rig.sync("run")
    assert sh(rig.copy, "git status --porcelain") == ""


def test_tracked_dependencies_follow_and_do_not_keep_the_rest_from_being_seeded(rig):
    commit(rig.project, {"node_modules/x/i.js": "1", "t/node_modules/y/gone": "y", "__pycache__/z": "z"})
    write(rig.project, {"node_modules/untracked": "u"})
    rig.sync("run")
    in_step(rig)
    sh(rig.project, "git rm -qr t; echo 2 >node_modules/x/i.js; git commit -qam newer")
    in_step(rig)
    assert sh(rig.copy, "git switch -qd HEAD~; cat node_modules/x/i.js") == "1"


def test_a_password_in_a_file_that_git_was_told_to_overlook_is_hidden(rig):
    commit(rig.project, {".env": "PASSWORD=\n"})
    sh(rig.project, "git update-index --assume-unchanged .env")
    write(rig.project, {".env": SECRET})
    rig.sync()
    assert "hunter2" not in (rig.copy / ".env").read_text()


@pytest.mark.parametrize("barrier", ["run", "before"])
def test_it_follows_commits_switches_and_rebases(rig, barrier):
    rig.sync()
    for script in ["git switch -qc topic; echo t >t; git add t", "git commit -qm t", "git switch -q main",
                   "echo m >m; git add m; git commit -qm m", "git rebase -q main topic", "git reset -q HEAD~",
                   "git switch -q main; git branch -qD topic; git switch -qc topic/a", "git gc -q --prune=now",
                   "git rm -qr src; echo file >src; git add src"]:
        sh(rig.project, script)
        rig.sync(barrier)
        assert describe(rig.copy) == describe(rig.project), script
    check_whole(rig.copy)


def test_a_barrier_finds_what_no_watch_sees_and_the_mirror_comes_to_rest(rig):
    rig.sync()
    for script in ["git tag v1; git branch x", "git tag -d v1; git branch -f x HEAD~"]:
        sh(rig.project, script)
        in_step(rig)
    for _ in range(3):
        rig.sync("run")
    files = sh(rig.copy, "find .git -printf '%p %C@\\n'")
    rig.sync()
    rig.sync("after")
    assert sh(rig.copy, "find .git -printf '%p %C@\\n'") == files
    assert not rig.tell("look")["awake"]


def test_the_agents_work_stays_inside_and_outlives_the_users(rig):
    rig.sync()
    sh(rig.copy, "git switch -qc mine; git config core.hooksPath .husky; git config core.filemode false;"
                 "mkdir -p .git/info; echo scratch >>.git/info/exclude; echo s >>a.txt; git stash -q;"
                 "git mv src/b.txt b.txt")
    mine = commit(rig.copy, {}, "move \033 it")
    before = read_tree(rig.project / ".git")
    rig.sync()
    assert read_tree(rig.project / ".git") == before
    assert listed(rig) == [("mine", "move   it")]

    sh(rig.project, "git config user.name Grace; echo theirs >>.git/info/exclude")
    users = commit(rig.project, {})
    rig.tell("disconnect")
    rig.sync()
    assert sh(rig.copy, "git rev-parse HEAD main; git branch --show-current; git status --porcelain").split() == [
        mine, users, "mine"]
    assert sh(rig.copy, "for key in core.hooksPath core.filemode user.name; do git config $key; done").split() == [
        ".husky", "false", "Grace"]
    assert sh(rig.copy, "git check-ignore scratch theirs; git stash pop -q; tail -1 a.txt").split() == [
        "scratch", "theirs", "s"]


@pytest.mark.parametrize("start, move", [("true", "git add -A; git commit -qm user"),
                                         ("git checkout -q --detach", "git switch -qc other"),
                                         ("git switch -qc fix", "git switch -qc fix/a")])
def test_commits_that_the_users_move_displaces_are_kept(rig, start, move):
    rig.sync()
    sh(rig.copy, start)
    mine = commit(rig.copy, {"new": "new"})
    rig.sync()
    sh(rig.project, move)
    in_step(rig)
    assert sh(rig.copy, "git rev-parse --glob=refs/skerry/kept") == mine
    assert listed(rig) == []


def test_what_each_side_stages_is_merged(rig):
    rig.sync()
    sh(rig.copy, "echo mine >mine; git add mine")
    sh(rig.project, "echo theirs >theirs; git add theirs")
    rig.sync()
    assert sh(rig.copy, "git status --porcelain").splitlines() == ["A  mine", "A  theirs"]


def test_an_operation_inside_is_left_to_finish(rig):
    rig.sync()
    sh(rig.copy, "GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi HEAD~")
    rig.sync()
    state = sh(rig.copy, "git rev-parse HEAD main; git ls-files --stage")
    users = commit(rig.project, {"new": "new"})
    rig.sync()
    assert sh(rig.copy, "git rev-parse HEAD main; git ls-files --stage") == state
    mine = sh(rig.copy, "git commit -q --amend -m mine; git rebase --continue >/dev/null; git rev-parse main")
    in_step(rig)
    assert sh(rig.copy, "git rev-parse main --glob=refs/skerry").split() == [users, mine]


def test_a_lock_inside_is_respected_and_one_that_skerry_left_is_cleared(rig):
    rig.sync()
    write(rig.copy, {".git/index.lock": "git"})
    commit(rig.project, {"new": "new"})
    assert "index.lock" in rig.tell("before")["problem"]
    write(rig.copy, {".git/index.lock": "Locked by Skerry"})
    write(rig.project, {".git/HEAD.lock": "Locked by Skerry"})
    for lock in (rig.copy / ".git/index.lock", rig.project / ".git/HEAD.lock"):
        os.utime(lock, (time.time() - 60,) * 2)
    rig.tell("disconnect")
    in_step(rig)
    assert not (rig.project / ".git/HEAD.lock").exists()


def test_the_lock_of_a_git_that_was_killed_is_cleared_only_inside(rig):
    rig.sync()
    commit(rig.project, {"new": "new"})
    for folder in (rig.copy, rig.project):
        sh(folder, "cp .git/index .git/index.lock; touch -d '1 hour ago' .git/index.lock")
    in_step(rig)
    assert (rig.project / ".git/index.lock").exists()


def test_a_broken_repository_is_back_at_the_next_barrier(rig):
    commit(rig.project, {f"d/{number}": str(number) for number in range(120)})
    rig.sync()
    before = describe(rig.project)
    for damage in ["rm -rf .git", "rm -rf .git/*", "rm -rf .git; git init -q", "rm -rf .git; echo x >.git",
                   "rm -rf .git/objects/*", "chmod u+w .git/objects/pack/*; truncate -s 99 .git/objects/pack/*.pack",
                   "rm -rf .git/refs", "rm -rf .git/refs", "rm .git/packed-refs", "echo x >.git/packed-refs",
                   "echo x >.git/HEAD", "echo x >.git/refs/heads/main", "echo x >.git/index",
                   "rm .git/index; mkdir .git/index", "rm -rf .git/*", "rm -rf .git/*",
                   "echo [ >.git/config", "git config core.bare true", "git update-ref -d refs/heads/main"]:
        sh(rig.copy, damage)
        rig.sync("run")
        rig.sync()
        assert describe(rig.copy) == describe(rig.project) == before, damage
        assert sh(rig.copy, "git rev-list --objects --all --missing=print | grep -c '^?' || true") == "0", damage


def test_small_files_that_describe_huge_things_are_passed_over(rig):
    rig.sync()
    before = describe(rig.project)
    write(rig.copy, {".git/config": '[a "' + "b" * 100_000 + '"]\n' + "c\n" * 1_000_000})
    in_step(rig)

    head, tree = sh(rig.copy, "git rev-parse HEAD HEAD^{tree}").split()
    text = f"tree {tree}\n" + f"parent {head}\n" * 2000 + "author A <a> 1 +0000\ncommitter A <a> 1 +0000\n\nx\n"
    sh(rig.copy, "git branch wide $(git hash-object -w -t commit --stdin)", input=text.encode())
    rig.sync()
    assert listed(rig) == []
    assert describe(rig.project) == before


def test_a_repository_that_the_user_makes_or_removes_later_is_followed(tmp_path):
    with Rig(tmp_path, {"a": "a"}) as rig:
        rig.sync()
        sh(rig.project, "git init -q")
        in_step(rig)
        commit(rig.project, {})
        in_step(rig)
        shutil.rmtree(rig.project / ".git")
        rig.sync()
        assert not (rig.copy / ".git").exists()


@pytest.mark.parametrize("option", ["--depth 1", "--shared", "--filter=blob:none"])
def test_clones_that_lack_or_borrow_objects_work(rig, tmp_path, option):
    source = rig.project if option == "--shared" else f"file://{rig.project}"
    sh(tmp_path, f"git -C project config uploadpack.allowFilter true; git clone -q {option} {source} 2/project")
    with Rig(tmp_path / "2") as clone:
        in_step(clone)
        assert not (clone.copy / ".git/objects/info/alternates").exists()
        if option == "--depth 1":
            sh(clone.project, "git fetch -q --unshallow")
            in_step(clone)
        assert sh(clone.copy, "git log --format=%s").split() == ["second", "first"]


def test_submodules_and_nested_repositories_are_their_own(rig, tmp_path):
    sh(tmp_path, "git init -q upstream; git init -q project/nested")
    commit(tmp_path / "upstream", {"u": "u", ".env.test": SECRET})
    commit(rig.project / "nested", {"n": "n"})
    sh(rig.project, "echo nested >.gitignore; git submodule -q add ../upstream lib; git add -A; git commit -qm lib")
    write(rig.project, {"vendored/.git": "gitdir: ../.git/modules/gone"})
    in_step(rig)
    assert (rig.copy / "lib/.env.test").read_text() == SECRET
    for damage in ["cd nested; rm -rf .git; git init -q", "git submodule -q absorbgitdirs"]:
        sh(rig.copy, damage)
        commit(rig.project / "lib", {"u": damage})
        in_step(rig)
        for name in ("lib", "nested"):
            assert describe(rig.copy / name) == describe(rig.project / name)
    shutil.rmtree(rig.project / "nested")
    rig.sync()
    rig.sync()
    assert not (rig.copy / "nested").exists()


@pytest.mark.parametrize("place", ["disconnect", "as-on-server"])
def test_a_linked_worktree_works_unasked(rig, tmp_path, place):
    sh(rig.project, "git gc -q; git worktree add -q ../linked/project -b topic")
    with Rig(tmp_path / "linked") as linked:
        linked.tell(place)
        linked.tell("let-commit")
        in_step(linked)
        commit(linked.project, {"user": "user"})
        in_step(linked)
        commit(linked.copy, {"agent": "agent"})
        in_step(linked)
        # The other worktree has this branch checked out.
        sh(linked.copy, "git branch -f main topic")
        linked.sync()
        assert sh(rig.project, "git status --porcelain; git log -1 --format=%s") == "second"


@pytest.mark.parametrize("target", ["../../project/.git", "../../project/.git/worktrees/other", "inner", "/etc"])
def test_a_pointer_to_somebody_elses_repository_is_refused(rig, tmp_path, target):
    sh(rig.project, "git worktree add -q ../other")
    with Rig(tmp_path / "unpacked", {".git": f"gitdir: {target}\n", "a": "a"}) as unpacked:
        sh(unpacked.project.parent, "git init -q --bare project/inner")
        assert "not known to belong to this folder" in unpacked.tell("before")["problem"]
        assert (unpacked.copy / "a").exists() and not (unpacked.copy / ".git").exists()


def test_a_repository_that_the_user_names_is_believed(tmp_path):
    with Rig(tmp_path) as rig:
        sh(rig.project, "git init -q --separate-git-dir ../separate")
        commit(rig.project, {"a": "a"})
        rig.tell(f"repository {rig.project.parent}/separate")
        in_step(rig)


@pytest.mark.parametrize("place", ["disconnect", "as-on-server"])
def test_a_subfolder_has_only_its_own_history(rig, tmp_path, place):
    ignored = ["*.log", "/src/build/", "src/**/tmp", "**/src/gen", "/other"]
    commit(rig.project, {"src/b.txt": "b2", ".gitignore": "\n".join(ignored)}, "third")
    sh(rig.project, "git tag -a v1 -m v1; git remote add origin https://example.org/a")
    write(rig.project / "src", dict.fromkeys(["x.log", "build/x", "deep/tmp", "tmp", "gen", "other"], "x"))
    (tmp_path / "sub").mkdir()
    with Rig(tmp_path / "sub", project=rig.project / "src") as sub:
        sub.tell(place)
        sub.sync()
        assert sh(sub.copy, "git log --format=%s; git status --porcelain; git tag; git remote").splitlines() == [
            "third", "first", "?? other", "v1"]
        commit(rig.project, {"a.txt": "outside"}, "fourth")
        sub.sync()
        assert sh(sub.copy, "git log -1 --format=%s; git status --porcelain") == "fourth"
        assert "line 1" not in all_objects(sub.copy) and "a.txt" not in all_objects(sub.copy)
        check_whole(sub.copy)


def test_a_repository_above_is_left_alone_if_it_is_the_home_or_lacks_the_folder(rig, tmp_path):
    for name, folder, home in [("1", "src", rig.project), ("2", "untracked", tmp_path / "home")]:
        (tmp_path / name).mkdir()
        with Rig(tmp_path / name, {"x": "x"}, project=rig.project / folder) as sub:
            sub.start(env={**os.environ, "HOME": str(home)})
            sub.sync()
            assert not (sub.copy / ".git").exists()


def test_the_users_global_ignore_rules_apply(rig, tmp_path):
    write(tmp_path / "home", {".gitconfig": "[core]\nexcludesFile = ~/ignore", "ignore": "*.swp"})
    write(rig.project, {"a.swp": "x"})
    rig.start(env={**os.environ, "HOME": str(tmp_path / "home")})
    rig.sync()
    assert sh(rig.copy, "git status --porcelain") == ""


def large_file(content):
    """Its pointer, and where LFS keeps it."""
    name = hashlib.sha256(content.encode()).hexdigest()
    return (f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize {len(content)}\n",
            f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}")


def test_lfs_works_both_ways_without_git_lfs(rig):
    (old_pointer, old_path), (new_pointer, new_path) = large_file("old"), large_file("new")
    commit(rig.project, {".gitattributes": "*.bin filter=lfs -text", "x.bin": old_pointer})
    write(rig.project, {"x.bin": "old", old_path: "old"})
    rig.tell("let-commit")
    rig.sync()
    assert sh(rig.copy, "git status --porcelain; rm x.bin; git checkout -q x.bin; cat x.bin") == "old"
    commit(rig.copy, {"x.bin": "new"})
    rig.sync()
    assert sh(rig.project, "git cat-file blob HEAD:x.bin") + "\n" == new_pointer
    assert (rig.project / new_path).read_text() == "new"
