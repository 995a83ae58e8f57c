"""Help, the manual and completion, none of which may start the core."""
import json
import re
import subprocess

import pytest

from support.api import skerry
from support.world import BUILD, SKERRY, SOURCE

CLI = SOURCE / "src/cli"


@pytest.fixture(autouse=True)
def no_core_starts(world):
    yield
    assert not (world.runtime / "skerry/api.sock").exists()


def commands(world):
    return re.findall(r"^  ([a-z][a-z-]*)  ", skerry(world, "--help").stdout.split("Commands:")[1], re.M)


def complete(world, line):
    script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_skerry "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
    return subprocess.run(["bash", "-c", script, CLI / "skerry.bash", SKERRY, *line.split(" ")], env=world.env,
                          cwd=world.home, capture_output=True, text=True, check=True).stdout.split()


def test_the_manual_has_every_command_and_option(world):
    page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbu", "-rHY=0", CLI / "skerry.1"],
                          capture_output=True, text=True, check=True)
    assert page.stderr == ""
    assert {"list", "info", "create", "start", "stop", "delete", "logs", "chat", "attach", "shell", "diff", "undo",
            "serve"} <= set(commands(world))

    offered = {"--version"}
    for command in commands(world):
        done = skerry(world, command, "--help")
        assert done.returncode == 0 and f"skerry {command} [OPTION" in done.stdout
        assert re.search(rf"^   {command}\b", page.stdout, re.M)
        offered |= set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", done.stdout, re.M))
    assert offered == set(re.findall(r"--[a-z-]+", page.stdout))


def test_the_manual_and_the_completion_are_installed():
    installed = json.loads((BUILD / "meson-info/intro-installed.json").read_text()).values()
    for place in ("bin/skerry", "skerry/skerry-serve", "skerry/skerry-terminal", "man/man1/skerry.1",
                  "bash-completion/completions/skerry"):
        assert any(path.endswith(place) for path in installed), place


@pytest.mark.parametrize("line, offers", [
    ("st", ["status", "start", "stop"]),
    ("help un", ["undo"]),
    ("proj", ["project"]),
    ("create p", ["project"]),
    ("create --no-de", ["--no-devcontainer", "--no-detect"]),
    ("create --network o", ["open", "offline"]),
    ("create --network = g", ["guarded"]),
    ("create --runtime go,r", ["go,ruby", "go,rust"]),
    ("create --name ", []),
    ("logs --f", ["--follow"]),
    ("logs ", []),
])
def test_completion(world, line, offers):
    world.project()
    assert complete(world, line) == offers


@pytest.mark.parametrize("kind", ["runtime", "tool", "service"])
def test_completion_has_the_whole_catalogue(world, kind):
    rows = "".join(path.read_text() for path in (SOURCE / "src/environment").rglob("*.c"))
    known = re.findall(rf'^  {{ {kind.upper()}, "([a-z-]+)"', rows, re.M)
    assert known and sorted(complete(world, f"create --{kind} ")) == sorted(known)


@pytest.mark.parametrize("arguments, cause", [
    (["lst"], "neither a command nor a folder"),
    (["--loud"], "--loud"),
    (["list", "--loud"], "skerry list --help"),
    (["list", "extra"], "extra"),
    ([".", "extra"], "extra"),
    (["delete"], "name"),
    (["info", ""], "name"),
    (["info", "\udcff"], "UTF-8"),
    (["edit", "demo"], "Nothing to change"),
    (["create", "--key-env", "HOME"], "after a --provider"),
    (["create", "--provider", "openai", "--key-file", "/no/such/file"], "/no/such/file"),
    (["create", "--provider", "openai", "--key-file", "/dev/zero"], "16.0"),
    (["create", "--provider", "openai", "--key-file", "-"], "empty"),
    (["create", "--cpus", "many"], "many"),
    (["create", "--permission", "bash"], "bash=ask"),
    (["chat", "demo", "--continue", "--title", "x", "hi"], "--continue"),
    (["undo", "demo", "--skip", "--force"], "only one"),
])
def test_wrong_usage_is_status_2_and_names_the_cause(world, arguments, cause):
    done = skerry(world, *arguments)
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_a_key_given_in_place_of_a_variable_is_not_repeated(world):
    done = skerry(world, "create", "--provider", "openai", "--key-env", "sk-secret")
    assert done.returncode == 2 and "sk-secret" not in done.stderr


def test_help_is_the_same_in_the_c_locale(world):
    assert skerry(world, "create", "--help", env={"LC_ALL": "C"}).stdout == skerry(world, "help", "create").stdout
