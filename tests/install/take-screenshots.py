"""Takes the metainfo's pictures of profiles and jobs. tests/window/take-screenshot.py takes the chat's.

    SKERRY_BUILD_DIR=/tmp/skerry/_build-test tests/lab/session env PYTHONPATH=tests \\
        /usr/bin/python3 tests/install/take-screenshots.py
"""
import importlib

from support.api import Api
from support.strict import STRICT_ENV
from support.window import Window, xdotool
from support.world import BUILD, World

frame = importlib.import_module("window.take-screenshot").frame

PROFILES = [
    {"id": "web", "name": "Web", "emoji": "🌐", "description": "Builds and tests the site", "network": "guarded"},
    {"id": "untrusted", "name": "Untrusted", "emoji": "🧪", "description": "For unknown code", "network": "offline"},
]
FILES = {
    "package.json": '{"scripts": {"build": "node --check server.js", "test": "node --test"}}',
    "server.js": "require('http').createServer((request, reply) => reply.end()).listen(3000)",
}
JOBS = [("web", "npm run build"), ("untrusted", "npm run lint"), ("web", "npm test"), ("general", "npm start")]

with World() as world, Window(world, env=STRICT_ENV) as window:
    api = Api(world).wait()
    project = world.project("code/site", FILES)
    for profile in PROFILES:
        api.call("POST", "/profiles", profile, 201)
    for profile, command in JOBS:
        api.call("POST", "/jobs", {"profile": profile, "command": command, "project": project}, 201)
    window.resize(1280, 760)
    window.find("1 running")
    xdotool("mousemove", 1500, 950)
    for page, keys, landmark in ("profiles", "ctrl+1", "Image Ready"), ("jobs", "ctrl+2", "Succeeded"):
        window.press(keys)
        window.find(landmark)
        frame(window.screenshot(page), BUILD.parent / f"data/screenshots/{page}.png")
