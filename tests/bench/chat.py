"""How fast the chat is, in the real window with the real OpenCode 1.

The window draws with Cairo on Xvfb, and tells when each frame begins and ends and the transcript's last visible line.

- Latency: the model sends 200 numbered words, 20 a second. A word's latency runs from just before the model writes it
  to the end of the first frame that shows it. The baseline is its arrival at a bare reader of OpenCode's events.
- Frames: the model sends 5,000 deltas of Markdown (headings, lists and code), 1,000 a second; then as many of one
  code block. The baseline is the frames of the run above. Early and late frames show whether length matters.
- Opening: from asking for a session to the end of the first frame that shows its last message; the median of seven,
  alternating between imported sessions of 50 and of 5,000 messages.
- Searching: from setting the words to the end of the first frame with matches; the median of five. The archive has
  100,000 messages of 60 words in 200 sessions, drawn from 20,000 made-up words by Zipf's law. The baseline is three
  frames at 60 Hz.
"""
import contextlib
import itertools
import json
import random
import re
import runpy
import sqlite3
import statistics
import string
import threading
import time
import urllib.request
from http.server import ThreadingHTTPServer

from gi.repository import GLib

from support.api import Api
from support.traced import Traced
from support.world import World, docker

scripted = runpy.run_path("tests/lab/scripted-model.py")
written, arrived = {}, {}


class Paced:
    """Deltas at a steady rate, which notes when each is handed out."""

    def __init__(self, deltas, rate):
        self.deltas, self.rate = deltas, rate

    def __len__(self):
        return len(self.deltas)

    def __iter__(self):
        start = time.monotonic()
        for index, delta in enumerate(self.deltas):
            time.sleep(max(0, start + index / self.rate - time.monotonic()))
            written[delta.strip()] = time.monotonic()
            yield delta


class Model(scripted["Handler"]):
    scripts = {
        "words": Paced([f"w{number}" + ("\n\n" if number % 40 == 39 else " ") for number in range(200)], 20),
        "flood": Paced([*itertools.islice(itertools.cycle(scripted["MARKDOWN"]), 5000), "Ebb"], 1000),
        "listing": Paced(["```c\n", *itertools.islice(itertools.cycle(["int a ", "= 1; ", "/* b */", "\n"]), 5000),
                          "```\n\nEnd"], 1000),
    }

    def respond(self, request, reply):
        paced = self.scripts.get("".join(reply.deltas))
        super().respond(request, scripted["Reply"](paced) if paced else reply)

    def log_message(self, *_):
        pass


def in_background(function):
    threading.Thread(target=function, daemon=True).start()


def read_events(url):
    with urllib.request.urlopen(url) as stream:
        for line in stream:
            if word := re.search(rb'"delta":"(w\d+)', line):
                arrived[word[1].decode()] = time.monotonic()
            if "w199" in arrived:
                return


def show(window, sandbox, session):
    window.activate("show-chat", GLib.Variant("(ss)", (sandbox, session)))


def import_session(container, model_session, count):
    """Copies the two messages of a real session until there are @count."""
    exported = json.loads(docker("exec", container, "opencode", "export", model_session))
    session, messages = f"ses_long{count}", []
    for index in range(count):
        info = {**exported["messages"][index % 2]["info"], "id": f"msg_{count}x{index:05}", "sessionID": session}
        info["time"] = {moment: value + index * 10_000 for moment, value in info["time"].items()}
        text = "".join(scripted["MARKDOWN"]) + f"Last of {index + 1}" if index % 2 else "Go on"
        messages.append({"info": info, "parts": [{"id": f"prt_{count}x{index:05}", "sessionID": session, "type": "text",
                                                  "messageID": info["id"], "text": text}]})
    docker("exec", "-i", container, "sh", "-c", "cat >/tmp/session.json && opencode import /tmp/session.json",
           input=json.dumps({"info": {**exported["info"], "id": session}, "messages": messages}))
    return session


def p95(seconds):
    return statistics.quantiles(seconds, n=20)[-1] * 1000


def flood(window, api, session, script, last_word, title):
    began = time.monotonic()
    api.chat("bench", f"say {script}", session)
    run = window.frames_until(last_word, began)
    lengths, work = [frame.ended - frame.began for frame in run], [frame.worked * 1000 for frame in run]
    fifth = len(run) // 5
    last_delta = written[Model.scripts[script].deltas[-1]]
    print(f"longest of {len(run)} frames at 1,000 deltas/s of {title}: {max(lengths) * 1000:.1f} ms (limit 50), "
          f"p95 {p95(lengths):.1f} ms; last delta drawn after {(run[-1].ended - last_delta) * 1000:.0f} ms\n"
          f"  processor time: longest {max(work):.1f} ms; median {statistics.median(work[fifth:2 * fifth]):.1f} ms in "
          f"the second fifth of them, {statistics.median(work[-fifth:]):.1f} ms in the last")


def fill_archive(path, sandbox):
    """Returns the words, the commonest first."""
    chance = random.Random(18)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as archive, archive:
        for number in range(200):
            session = archive.execute("INSERT INTO sessions (sandbox, id, body) VALUES (?, ?, ?)",
                                      [sandbox, f"old{number}", json.dumps({"title": f"Old {number}"})]).lastrowid
            archive.executemany("INSERT INTO messages VALUES (?1, ?2, ?1, ?1, 500, 0, ?3, '{}')", (
                [number * 500 + index + 1, session, " ".join(chance.choices(words, cum_weights=weights, k=60))]
                for index in range(500)))
    return words


def search(window, words):
    def time_search(typed):
        window.drive("fill words")
        window.rest()
        began = time.monotonic()
        window.drive(f"fill words {typed}")
        return window.frames_until("matches", began)[-1].ended - began

    window.drive("do chat.search-all")
    for title, typed in (("a letter", words[0][0]), ("the commonest word", words[0]), ("a rare word", words[-1]),
                         ("two common words", " ".join(words[:2]))):
        took = statistics.median(time_search(typed) for _ in range(5))
        print(f"searching 100,000 messages for {title}: {took * 1000:.0f} ms, {took * 60:.1f} frames (limit 3)")


def main(world):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    in_background(server.serve_forever)
    window = Traced(world)
    api = Api(world).wait()
    made = api.create("bench", world.project(), providers=[
        {"id": "test", "baseUrl": f"http://127.0.0.1:{server.server_port}/v1", "models": ["scripted"]}])
    sandbox, base = made["sandboxId"], f"http://localhost:{world.proxy_port}/{made['sandboxId']}"

    session = api.chat("bench", "say Ready")["sessionId"]
    long_ones = {count: import_session(made["containerId"], session, count) for count in (50, 5000)}
    api.restart("bench")  # Importing sends no event.
    api.sessions("bench")
    show(window, sandbox, session)
    api.chat("bench", "stream 20", session)

    in_background(lambda: read_events(base + "/event"))
    api.chat("bench", "say words", session)
    calm = window.frames_until("w199", written["w0"])
    newest = [(ended, int(word[1])) for _, ended, _, text in calm if (word := re.search(r"w(\d+)$", text))]
    drawn = [next(ended for ended, last in newest if last >= number) - written[f"w{number}"] for number in range(200)]
    print(f"delta to screen, p95: {p95(drawn):.1f} ms (limit 35); "
          f"to a bare reader: {p95([arrived[word] - written[word] for word in arrived]):.1f} ms")

    print(f"longest frame at 20 deltas/s: {max(frame.ended - frame.began for frame in calm) * 1000:.1f} ms")
    flood(window, api, session, "flood", "Ebb", "Markdown")
    flood(window, api, session, "listing", "End", "one code block")

    times = {count: [] for count in long_ones}
    for _ in range(7):
        for count, each in long_ones.items():
            window.rest()
            began = time.monotonic()
            show(window, sandbox, each)
            times[count].append(window.frames_until(f"Last of {count}", began)[-1].ended - began)
    short, long = (statistics.median(times[count]) * 1000 for count in (50, 5000))
    print(f"opening 5,000 messages: {long:.0f} ms; 50 messages: {short:.0f} ms; ratio {long / short:.2f} (limit 2)")
    search(window, fill_archive(world.state / "chats.db", sandbox))


with World() as made_world:
    main(made_world)
