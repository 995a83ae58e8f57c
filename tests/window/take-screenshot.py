"""Takes data/screenshots/chat.png: the real window, engine and agent, with a model whose replies are written below.

    SKERRY_BUILD_DIR=/tmp/skerry/_build-test tests/lab/session env PYTHONPATH=tests \\
        /usr/bin/python3 tests/window/take-screenshot.py
"""
import importlib
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import ThreadingHTTPServer

from support.api import Api
from support.strict import STRICT_ENV
from support.window import Window, xdotool
from support.world import BUILD, SKERRY, World

scripted = importlib.import_module("lab.scripted-model")

PROMPT = "Add a rate limit of 5 tries a minute to the login route"
CODE = """const tries = new Map();

export function rateLimit(request, response, next) {
  const minuteAgo = Date.now() - 60_000;
  const recent = (tries.get(request.ip) ?? []).filter((at) => at > minuteAgo);
  if (recent.length >= 5) return response.status(429).end();
  tries.set(request.ip, [...recent, Date.now()]);
  next();
}
"""
ANSWER = f"""I wrote a small middleware in `src/rate-limit.js`:

```js
{CODE}```

- A sixth try within a minute gets **429 Too Many Requests**.
- Tries are counted in memory, for each address.

Shall I keep the counts in Redis, so that they survive a restart?"""


class Handler(scripted.Handler):
    def complete(self, request):
        last = request["messages"][-1]
        if not request.get("tools"):
            self.respond(request, scripted.Reply(["Rate limit for login"]))
        elif last["role"] == "tool":
            self.respond(request, scripted.Reply([ANSWER]))
        elif scripted.text_of(last) == PROMPT:
            self.respond(request, scripted.tool("write", {"filePath": "src/rate-limit.js", "content": CODE}))
        else:
            super().complete(request)

    def log_message(self, *_):
        pass


def frame(source, target):
    """Xvfb has no compositor, so the window lacks the corners and the shadow that a desktop gives it."""
    target.parent.mkdir(exist_ok=True)
    subprocess.run(["convert", source, "-shave", "5x5", "+repage", "-alpha", "set",
                    "(", "+clone", "-alpha", "transparent", "-fill", "white",
                    "-draw", "roundrectangle 0,0 1269,749 12,12", ")", "-compose", "DstIn", "-composite",
                    "(", "+clone", "-background", "black", "-shadow", "40x10+0+4", ")", "+swap",
                    "-background", "none", "-compose", "Over", "-layers", "merge", "+repage", "-strip", target],
                   check=True)


def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    provider = {"id": "local", "baseUrl": f"http://127.0.0.1:{server.server_port}/v1", "models": ["scripted"]}
    with World() as world, Window(world, env=STRICT_ENV) as window, ThreadPoolExecutor() as pool:
        api = Api(world).wait()
        window.find("Welcome to Skerry", timeout=20)  # Or the engine has leftovers, which would be in the picture.
        made = [api.create(name, world.project(f"code/{name}"), providers=[provider])
                for name in ("web-api", "docs-site", "mobile-app", "ledger")]
        pool.submit(api.stop, "ledger")
        world.spawn(SKERRY, "chat", "docs-site", "hang")
        pool.submit(api.chat, "mobile-app", "say Done.")
        api.chat("web-api", PROMPT)
        window.resize(1280, 760)
        window.show(made[0]["sandboxId"], "chat")
        for text in "Working", "Finished, unread", "Stopped", re.compile("survive a restart"):
            window.find(text)
        xdotool("mousemove", 1500, 950)
        frame(window.screenshot("readme"), BUILD.parent / "data/screenshots/chat.png")


if __name__ == "__main__":
    main()
