"""Every runtime and tool that the lab can download, in one image, used by a user who is not root."""
import json
from pathlib import Path

import pytest

from support.api import Service
from support.world import docker

EVERYTHING = json.loads(max((Path(__file__).parents[1] / "lab/recipes").read_text().splitlines(), key=len))

NPM_PACKAGE = ("""echo '{"name":"NAME","version":"1.0.0","bin":{"NAME":"x.js"}}' >package.json; """
               """printf '#!/usr/bin/env node\\nconsole.log(42)' >x.js; chmod +x x.js; """)
WHEEL = ("""mkdir w-1.dist-info; echo 'def main(): print(42)' >w.py; cd w-1.dist-info; touch RECORD; """
         """printf 'Metadata-Version: 2.1\\nName: w\\nVersion: 1\\n' >METADATA; """
         """printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' >WHEEL; """
         """printf '[console_scripts]\\nby-pip = w:main\\n' >entry_points.txt; cd ..; """
         """zip -qr w-1-py3-none-any.whl w.py w-1.dist-info; """)
USES = {
    "node": NPM_PACKAGE.replace("NAME", "by-npm") + "npm install -g --offline . >&2; by-npm",
    "python": WHEEL + "pip install --no-index *.whl >&2; python -m venv v; by-pip",
    "go": "go mod init by-go >&2; echo 'package main; func main() { println(42) }' >m.go; go install; by-go 2>&1",
    "java": "echo 'class M { public static void main(String[] a) { System.out.println(42); } }' >M.java; "
            "mvn --version >&2; java M.java",
    "ruby": "mkdir bin; echo 'puts 42' >bin/by-gem; echo 'Gem::Specification.new(\"g\", \"1\") { |s| s.summary = \"g\";"
            " s.authors = [\"a\"]; s.executables = [\"by-gem\"] }' >g.gemspec; gem build g.gemspec >&2; "
            "gem install --local g-1.gem >&2; bundle --version >&2; by-gem",
    "php": "composer --version >&2; php -r 'echo 42;'",
    "rust": "cargo init --name by-cargo >&2; echo 'fn main() { print!(\"42\") }' >src/main.rs; "
            "cargo install --offline --debug --path . >&2; by-cargo",
    "git": "git init -q; echo 42 >f; git add f; git show :f",
    "curl": "echo 42 >f; curl -s file://$PWD/f",
    "vim": "echo 41 >f; vim -es -c '%s/1/2/' -c wq f; cat f",
    "build-essential": "printf '#include <cstdio>\\nint main() { puts(\"42\"); }' >m.cc; g++ m.cc; ./a.out",
    "sqlite": "sqlite3 :memory: 'select 42'",
    "pnpm": NPM_PACKAGE.replace("NAME", "by-pnpm") + "pnpm add -g --offline $PWD >&2; by-pnpm",
    "bun": "bun -e 'console.log(42)'",
    "jq": "jq -n 6*7",
    "gh": "gh alias set answer '!echo 42' >&2; gh answer",
    "unzip": "echo 42 >f; zip -q z f; unzip -p z",
    "tree": "touch 42; tree -i --noreport | tail -1",
    "make": "printf 'all:\\n\\t@echo 42' >Makefile; make",
    "zip": "touch 42; zip -q z 42; zip -sf z | grep -o 42",
    "ripgrep": "echo 42 >f; rg -N 4 f",
    "cmake": "cmake -E echo 42",
}


@pytest.fixture(scope="module")
def container(shared_world):
    with Service(shared_world) as service:
        service.api.create("all", shared_world.project(), network="offline", **EVERYTHING)
        service.api.stop("all")
        # The tests may run as root, so the image gets a container with an ordinary user.
        made = docker("run", "-d", "--init", "--user", "1000", "--cap-drop", "ALL", "--network", "none",
                      service.api.info("all")["image"], "sleep", "900")
        yield made
        docker("rm", "-f", made)


@pytest.mark.parametrize("technology", ["node", "git", *EVERYTHING["runtimes"], *EVERYTHING["tools"]])
def test_it_runs_and_installs_without_root(container, technology):
    assert docker("exec", container, "bash", "-lc", f"set -e; cd $(mktemp -d); {USES[technology]}") == "42"
