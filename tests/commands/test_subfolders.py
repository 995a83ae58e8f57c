"""Which project `skerry run` chooses from a subfolder, and where the command starts."""
import os
import subprocess

import pytest

from support.api import skerry

REPOSITORY = {".git/HEAD": "ref: refs/heads/main\n", "top.txt": "top\n", "web/src/app.js": "app\n"}
ODD = "-it's $HOME é\n*"


@pytest.fixture(scope="module")
def box(new_box):
    return new_box({**REPOSITORY, f"{ODD}/file": "odd\n", ".venv/pyvenv.cfg": "", ".venv/lib/six.py": "",
                    ".env": "A=1\n"})


def run(box, folder, script, *options):
    return skerry(box.world, "run", "--profile", box.profile, *options, "--", "sh", "-c", script, cwd=folder)


def sh(box, folder, script, *options):
    done = run(box, folder, script, *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def place(box, folder, *options):
    """The project of a job that is started in `folder`, and where it runs."""
    job = box.ended(sh(box, folder, "pwd", "--background", *options).strip())
    return job["project"], job["output"].strip()


def find(box, folder):
    return box.api.call("GET", "/project", {"project": folder, "findProject": True})


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always",
                    *arguments], cwd=folder, check=True, capture_output=True)


def test_a_subfolder_is_in_the_repositorys_sandbox(box):
    source = box.project / "web/src"
    box.sh("echo shared >~/mark")
    assert sh(box, source, "pwd; cat app.js ../../top.txt ../../.env ~/mark; echo made >new") == (
        "/workspace/web/src\napp\ntop\nshared\n")
    assert (source / "new").read_text() == "made\n" and len(box.parts()) == 1
    assert run(box, source, "exit 7").returncode == 7
    assert skerry(box.world, "run", "-p", box.profile, "no-such-program", cwd=source).returncode == 127

    job = box.ended(sh(box, source, "pwd", "--background").strip())
    assert (job["project"], job["output"], job["command"]) == (str(box.project), "/workspace/web/src\n", "pwd")


def test_odd_names_and_links(box, shared_world):
    assert sh(box, box.project / ODD, "pwd; cat file") == f"/workspace/{ODD}\nodd\n"

    shortcut = shared_world.home / "shortcut"
    shortcut.symlink_to(box.project / "web")
    assert box.post("/run", command="pwd", project=shortcut / "src", findProject=True)["output"] == (
        "/workspace/web/src\n")

    elsewhere = shared_world.project("linked-from-a-repository")
    (box.project / "out").symlink_to(elsewhere)
    assert find(box, box.project / "out") == {"project": str(elsewhere)}


def test_a_folder_that_the_sandbox_lacks_runs_nothing(box):
    package = box.project / ".venv/lib"
    done = run(box, package, "touch /workspace/ran")
    assert done.returncode == 125 and ".venv/lib" in done.stderr and "--project ." in done.stderr
    assert not (box.project / "ran").exists()
    assert sh(box, package, "ls", "--project", ".") == "six.py\n"


def test_a_named_project_is_taken_exactly(box):
    web = box.project / "web"
    assert place(box, web, "-C", ".") == (str(web), "/workspace")
    assert box.sh("pwd; ls", project=web).split() == ["/workspace", "src"]


def test_the_api_takes_a_folder_to_start_in(box):
    assert [box.sh("pwd", cwd=cwd) for cwd in ("web", "/workspace/web/src", "/tmp", "")] == [
        "/workspace/web", "/workspace/web/src", "/tmp", "/workspace"]
    for cwd in "missing", "top.txt", "-":
        reply = box.post("/run", command="echo ran", cwd=cwd)
        assert reply["exitCode"] == 125
        assert reply["output"] == f"skerry: The sandbox has no folder “{cwd}” to start in.\n"
    box.post("/run", 400, command="true", cwd=["web"])
    box.post("/run", 400, command="true", cwd="web", findProject=True)
    box.post("/run", 413, command="true", cwd="x" * 200_000)

    assert box.api.call("GET", "/project", {"project": box.project / "web/.."}) == {"project": str(box.project)}
    box.api.call("GET", "/project", {"project": box.world.home}, 400)


def test_worktrees_and_submodules_are_projects_of_their_own(box, shared_world):
    main = shared_world.project("main", {"sub/file": ""})
    git(main, "init")
    git(main, "add", ".")
    git(main, "commit", "-m", "First")
    git(main, "worktree", "add", "tree")
    git(main, "submodule", "add", str(main), "module")
    for name in "tree", "module":
        assert find(box, main / name / "sub") == {"project": str(main / name), "subfolder": "sub"}


# Only root can give a folder away.
@pytest.mark.parametrize("kind", ["none", "empty", "dangling", "link"]
                         + ["foreign", "foreign-git"] * (os.geteuid() == 0))
def test_without_a_sound_repository_of_the_user_the_folder_is_the_project(box, kind):
    top = box.world.project(f"unsound-{kind}", REPOSITORY if kind.startswith("foreign") else {"web/file": ""})
    if kind == "empty":
        (top / ".git").mkdir()
    elif kind == "dangling":
        (top / ".git").write_text("gitdir: /nowhere\n")
    elif kind == "link":
        (top / ".git").symlink_to(box.project / ".git")
    elif kind.startswith("foreign"):
        os.chown(top if kind == "foreign" else top / ".git", 4242, 4242)
    assert find(box, top / "web") == {"project": str(top / "web")}


def test_a_home_folder_that_is_a_repository_is_not_the_project(box, shared_world):
    notes = shared_world.project("notes")
    git(shared_world.home, "init")
    try:
        assert find(box, notes) == {"project": str(notes)}
    finally:
        (shared_world.home / ".git").rename(shared_world.home / "dotfiles")


def test_variables_follow_the_project_and_a_subfolder_keeps_its_own(new_box):
    box = new_box(REPOSITORY)
    web = box.project / "web"

    def put(project, value):
        box.api.call("PUT", "/projects/variables",
                     {"project": project, "name": "WHOSE", "value": value, "sensitive": False})

    put(box.project, "repository")
    assert sh(box, web, "echo $WHOSE $PWD") == "repository /workspace/web\n"
    put(web, "web")
    assert sh(box, web, "echo $WHOSE $PWD") == "web /workspace\n"
    assert sh(box, web / "src", "echo $WHOSE $PWD") == "web /workspace/src\n"
    box.api.call("DELETE", "/projects/variables", {"project": web, "name": "WHOSE"})
    assert sh(box, web, "echo $WHOSE $PWD") == "repository /workspace/web\n"
