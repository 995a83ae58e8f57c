"""Every runtime and most tools, in one image, used by a user who is not root."""
import json
from pathlib import Path

import pytest

from support.api import Service
from support.world import docker, inspect

EVERYTHING = json.loads(max((Path(__file__).parents[1] / "lab/recipes").read_text().splitlines(), key=len))

NPM_PACKAGE = ("""echo '{"name":"NAME","version":"1.0.0","bin":{"NAME":"x.js"}}' >package.json; """
               """printf '#!/usr/bin/env node\\nconsole.log(42)' >x.js; chmod +x x.js; """)
WHEEL = ("""mkdir w-1.dist-info; echo 'def main(): print(42)' >w.py; cd w-1.dist-info; touch RECORD; """
         """printf 'Metadata-Version: 2.1\\nName: w\\nVersion: 1\\n' >METADATA; """
         """printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' >WHEEL; """
         """printf '[console_scripts]\\nby-pip = w:main\\n' >entry_points.txt; cd ..; """
         """zip -qr w-1-py3-none-any.whl w.py w-1.dist-info; """)
ADDON = ("""echo '{"targets": [{"target_name": "a", "sources": ["a.c"]}]}' >binding.gyp; """
         """printf '#include <node_api.h>\\n#include <uv.h>\\nNAPI_MODULE_INIT() { return exports; }' >a.c; """)
USE_ADDON = "node -v | grep -q ^v24.14; npm install -g --offline . >&2; node -r ./build/Release/a -e 0; by-npm"
PYTHON_MODULE = ("""printf '#include <Python.h>\\nstatic PyModuleDef m = { PyModuleDef_HEAD_INIT, "m" };\\n"""
                 """PyMODINIT_FUNC PyInit_m() { return PyModule_Create(&m); }' >m.c; """
                 """$(python -c 'import sysconfig; print(sysconfig.get_config_var("LDSHARED"))') -fPIC """
                 """$(python3-config --includes) m.c -o m.so; python -c 'import m'; """)
USES = {
    "node": NPM_PACKAGE.replace("NAME", "by-npm") + ADDON + USE_ADDON,
    "python": WHEEL + PYTHON_MODULE + "python3.12 -m venv v; pip install --no-index *.whl >&2; by-pip",
    "dotnet": "dotnet new console -n a -o . --no-restore >&2; echo 'Console.Write(42);' >Program.cs; "
              "dotnet run --disable-build-servers",
    "go": "go mod init by-go >&2; printf 'package main\\n// int n = 42;\\nimport \"C\"\\n"
          "func main() { println(C.n) }' >m.go; go install; by-go 2>&1",
    "java": "echo 'class M { public static void main(String[] a) { System.out.println(42); } }' >M.java; "
            "mvn --version >&2; java M.java",
    "ruby": "mkdir bin; echo 'require \"n\"; puts 42' >bin/by-gem; echo 'void Init_n(void) {}' >n.c; "
            "echo 'require \"mkmf\"; create_makefile(\"n\")' >extconf.rb; "
            "echo 'Gem::Specification.new(\"g\", \"1\") { |s| s.summary = \"g\"; s.authors = [\"a\"]; "
            "s.executables = [\"by-gem\"]; s.files = [\"n.c\"]; s.extensions = [\"extconf.rb\"] }' >g.gemspec; "
            "gem build g.gemspec >&2; gem install --local g-1.gem >&2; bundle --version >&2; by-gem",
    "php": "composer --version 2>&1 | grep -qF $(php -r 'echo PHP_VERSION;'); php -r 'echo 42;'",
    "rust": "cargo init --name by-cargo >&2; echo 'fn main() { print!(\"42\") }' >src/main.rs; "
            "cargo install --offline --debug --path . >&2; by-cargo",
    "zig": "echo 'pub fn main() u8 { return 42; }' >m.zig; zig run m.zig || echo $?",
    "git": "git init -q; echo 42 >f; git add f; git show :f",
    "curl": "echo 42 >f; curl -s file://$PWD/f",
    "vim": "echo 41 >f; vim -es -c '%s/1/2/' -c wq f; cat f",
    "build-essential": "printf '#include <cstdio>\\nint main() { puts(\"42\"); }' >m.cc; g++ m.cc; ./a.out",
    "sqlite": "sqlite3 :memory: 'select 42'",
    "pnpm": NPM_PACKAGE.replace("NAME", "by-pnpm") + "pnpm store path | grep -q ^$HOME; "
            "pnpm add -g --offline $PWD >&2; by-pnpm",
    "yarn": """echo '{"packageManager": "yarn@4.5.0"}' >package.json; yarn install >&2; yarn node -p 6*7""",
    "uv": "echo 3.12.99 >.python-version; uv venv -q; uv run python -c 'print(42)'",
    "git-lfs": "git init -q; git lfs track f >&2; head -c 42 /dev/zero >f; git add f; "
               "git show :f | sed -n 's/size //p'",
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
def sandbox(shared_world):
    with Service(shared_world) as service:
        service.api.create("all", shared_world.project(), **EVERYTHING)
        service.api.stop("all")
        yield service.api.info("all")


@pytest.fixture(scope="module")
def container(sandbox):
    # The tests may run as root, so the image gets a container with an ordinary user.
    made = docker("run", "-d", "--init", "--user", "1000", "--cap-drop", "ALL", "--network", "none",
                  sandbox["image"], "sleep", "900")
    yield made
    docker("rm", "-f", made)


def test_every_package_manager_names_its_source(sandbox):
    sources = json.loads(inspect(sandbox["id"])["Config"]["Labels"]["io.github.skerry.record"])["packageSources"]
    words = ["debian", "npm", "pypi", "pythonhosted", "golang", "rubygems", "packagist", "nuget", "maven", "crates"]
    assert [word for word in words if word not in " ".join(sources)] == []


@pytest.mark.parametrize("technology", ["node", "git", *EVERYTHING["runtimes"], *EVERYTHING["tools"]])
def test_it_runs_and_installs_without_root(container, technology):
    assert docker("exec", container, "bash", "-lc", f"set -e; cd $(mktemp -d); {USES[technology]}") == "42"


def test_nothing_of_conda_shadows_the_system(container):
    found = docker("exec", container, "bash", "-lc", "command -v openssl ld cc clear bzip2; echo $LD_LIBRARY_PATH")
    assert {str(Path(program).parent) for program in found.split()} == {"/usr/bin"}
