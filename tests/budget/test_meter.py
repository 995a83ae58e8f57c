"""Model requests against the budget, with no container between the client and the gateway's route."""
import gzip
import http.client
import json
import random
import threading
import time

import pytest

from support.meter import AGENT, Meter, answer, chat
from support.model import Model
from support.servers import TIMEOUT, Server, read_response, read_to_end
from support.world import free_port, wait_for

REQUEST = 110  # What the scripted model counts for a short chat completion.
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}
FORMATS = {
    "chat": lambda script, stream: ("/chat/completions", chat(script, stream=stream)),
    "anthropic": lambda script, stream: ("/messages?beta=true", chat(script, stream=stream, max_tokens=9000)),
    "responses": lambda script, stream: ("/responses", {"model": "scripted", "input": script, "stream": stream}),
    "gemini": lambda script, stream: (
        "/models/scripted:" + ("streamGenerateContent?alt=sse" if stream else "generateContent"),
        {"contents": [{"parts": [{"text": script}]}]}),
    "gemini-array": lambda script, stream: (
        "/models/scripted:streamGenerateContent", {"contents": [{"parts": [{"text": script}]}]}),
}


@pytest.fixture
def model():
    with Model() as made:
        yield made


@pytest.fixture
def meter(world, model):
    with Meter(world) as made:
        made.provide(model.url, model.key)
        yield made


@pytest.fixture
def server(meter):
    """The provider "own", whose every reply has USAGE."""
    with Server(lambda request: request.reply(json.dumps({"usage": USAGE}).encode())) as made:
        meter.provide(f"http://{made.address}", id="own")
        yield made


def send(meter, format, script, stream=True, **headers):
    path, body = FORMATS[format](script, stream)
    return meter.send(body, path, **headers)


def message(reply):
    return json.loads(reply[1])["error"]["message"]


def test_ledger_equals_the_models_count_in_every_format(meter, model):
    for format in FORMATS:
        for script in "think hard", "stream 7", "bash ls":
            for stream in True, False:
                assert answer(send(meter, format, script, stream))[0] == 200
    [row] = meter.do()["rows"]
    for ours, theirs in ("input", "input"), ("cacheRead", "cache_read"), ("cacheWrite", "cache_write"):
        assert row[ours] == sum(bill.get(theirs, 0) for bill in model.served())
    assert meter.total() == row["unpriced"] == row["limited"] == model.tokens()
    assert (row["requests"], row["model"], row["dollars"], row["reasoning"]) == (30, "scripted", 0, 30)
    assert "estimates" not in row


def test_a_stream_is_counted_whether_or_not_its_client_asks(meter, model):
    for options in None, {}, {"include_usage": False}, {"other": 1}:
        assert "usage" not in meter.ask(chat("say hi", stream=True, stream_options=options))[1]
    status, text = meter.ask(chat("say hi", stream=True))
    assert "usage" not in text and text.endswith('"stop"}]}\n\ndata: [DONE]\n\n')
    assert "prompt_tokens" in meter.ask(chat("say hi", stream=True, stream_options={"include_usage": True}))[1]
    assert (meter.total(), meter.total("estimates")) == (model.tokens(), 0)


def test_replies_without_usage_are_estimated_upwards(meter, model):
    for format in FORMATS:
        for stream in True, False:
            before = meter.total(), model.tokens()
            assert answer(send(meter, format, "uncounted stream 50", stream))[0] == 200
            assert meter.total() - before[0] >= model.tokens() - before[1], (format, stream)
    assert meter.total("estimates") == 10


def test_failures_cost_nothing_and_are_reported(meter, server):
    def outcome(*arguments, **options):
        meter.ask(*arguments, **options, **AGENT)
        return meter.do()["last"]["outcome"]

    start = time.time()
    assert outcome(chat("limit 600")) == "rate limited"
    assert start + 599 <= meter.do()["last"]["retry"] <= time.time() + 601
    assert outcome(chat("fail 500")) == "refused"
    meter.provide(f"http://127.0.0.1:{free_port()}", id="gone")
    assert outcome(chat("x"), provider="gone") == "unreachable"
    server.respond = lambda request: request.reply(b'{"error": {"code": "insufficient_quota"}}', 429)
    assert outcome(chat("x"), provider="own") == "no credit"
    server.respond = lambda request: request.reply(b'data: {"error": {"message": "overloaded"}}\n\n')
    assert outcome(chat("x"), provider="own") == "refused"
    server.respond = lambda request: request.reply(b'data: {"error": {"code": 429}}\n\n')
    assert outcome(chat("x"), provider="own") == "rate limited"
    assert meter.do()["rows"] == []

    assert outcome(chat("say hi")) == "answered"
    meter.ask(chat("fail 500"))
    assert meter.do()["last"]["outcome"] == "answered", "only the agent's requests are reported"


def test_a_reply_that_the_provider_cuts_stays_cut(meter, server):
    server.respond = lambda request: request.wfile.write(
        b'HTTP/1.0 200 OK\r\n\r\ndata: {"choices": [{"delta": {"content": "half"}}]}\n\n')
    with pytest.raises(http.client.IncompleteRead):
        meter.ask(chat("x", stream=True), provider="own", **AGENT)
    assert (meter.do()["last"]["outcome"], meter.total("estimates")) == ("cut off", 1)


@pytest.mark.parametrize("limit", ["limit", "total"])
def test_fifty_at_once_end_within_one_request(meter, model, limit):
    meter.do("price", provider="test", model="scripted", input=100, output=100)
    meter.do(limit, dollarsPerDay=0.3)
    sandboxes = ["one", "task.one"] if limit == "limit" else ["one", "two", "three"]
    connections = [meter.send(chat("stream 1 20", stream=True, max_tokens=10), sandbox=sandboxes[i % len(sandboxes)])
                   for i in range(50)]
    replies = [answer(connection) for connection in connections]
    assert [status for status, _ in replies].count(200) == 28 == len(model.served())
    assert meter.total() == model.tokens() and meter.total("dollars") == pytest.approx(28 * 0.011)
    for reply in replies:
        assert reply[0] == 200 or reply[0] == 402 and "$0.30" in message(reply) and "skerry budget" in message(reply)
        assert reply[0] == 200 or ("--all" in message(reply)) == (limit == "total")


def test_requests_that_fit_run_together_and_the_rest_wait_their_turn(meter, server):
    together, reply = threading.Barrier(4, timeout=TIMEOUT), server.respond
    server.respond = lambda request: (together.wait(), reply(request))
    meter.do("limit", tokensPerDay=330_000)
    connections = [meter.send(chat("x", max_tokens=100_000), provider="own") for _ in range(12)]
    assert [answer(connection)[0] for connection in connections] == [200] * 12


def test_only_one_request_of_unbounded_cost_runs_at_a_time(meter, model):
    meter.send(chat("hang", stream=True, tools=[{"type": "web_search"}]))
    wait_for(model.served)
    second = meter.send(chat("say two", web_search_options={}), sandbox="task.one")
    assert meter.ask(chat("say small"))[0] == 200
    assert len(model.served()) == 2
    meter.connections[0].close()
    assert answer(second)[0] == 200


def test_the_agent_is_held_until_the_user_adds_or_stops(meter, model):
    def held():
        connection = meter.send(chat("say on"), **AGENT)
        wait_for(lambda: meter.do()["waiting"])
        return connection

    meter.do("limit", tokensPerDay=130)
    assert meter.ask(chat("say hi"))[0] == 200 and meter.do()["state"] == "warned"
    assert meter.ask(chat("say hi"))[0] == 200 and meter.do()["state"] == "reached"
    assert meter.ask(chat("say hi"), Authorization=AGENT["Authorization"])[0] == 402
    assert meter.ask({}, "/messages/count_tokens")[0] == 200

    connection = held()
    assert not meter.do("add", amount=10)["waiting"], "what is added comes on top of the overshoot"
    assert answer(connection)[0] == 200

    connection = held()
    meter.do("stop")
    assert answer(connection)[0] == 402 and meter.do()["last"]["outcome"] == "over budget"
    assert meter.ask(chat("say hi"), **AGENT)[0] == 402, "the rest of the stopped turn"
    meter.do("idle")
    held().close()
    wait_for(lambda: not meter.do()["waiting"])

    for way_out in {"verb": "limit", "tokensPerDay": None}, {"verb": "price", "provider": "test", "model": "scripted"}:
        meter.do("limit", tokensPerDay=130)
        connection = held()
        meter.do(**way_out)
        assert answer(connection)[0] == 200
    assert meter.total() == model.tokens() == 5 * REQUEST and meter.total("unpriced") == 4 * REQUEST


def test_midnight_frees_what_waits(meter):
    """In a time zone whose midnight is near. On a slow machine it may pass too soon, so the next try has longer."""
    for margin in 3, 12, 60:
        meter.quit()
        midnight, sandbox = int(time.time()) + margin, f"in{margin}"
        meter.start({"TZ": time.strftime("LAB%H:%M:%S", time.gmtime(midnight))})
        meter.do("limit", sandbox, tokensPerDay=1)
        meter.ask(chat("say late"), sandbox=sandbox)
        connection = meter.send(chat("say early"), sandbox=sandbox, **AGENT)
        wait_for(lambda: meter.do(sandbox=sandbox)["waiting"] or time.time() > midnight)
        if time.time() < midnight:
            assert answer(connection)[0] == 200
            assert len({row["day"] for row in meter.do()["rows"] if row["sandbox"] == sandbox}) == 2
            return
    pytest.fail("no request was held before midnight")


def test_a_hang_up_near_the_end_is_charged_the_providers_figures(meter, server):
    left = threading.Event()

    def respond(request):
        left.wait(TIMEOUT)
        request.reply(json.dumps({"usage": USAGE}).encode())

    server.respond = respond
    for _ in range(5):  # A busy machine may miss the moment, and then the estimate is right.
        left.clear()
        before = len(server.seen), meter.total(), meter.total("requests")
        connection = meter.send(chat("x"), provider="own")
        wait_for(lambda: len(server.seen) > before[0])
        connection.shutdown(1)
        read_to_end(connection)
        left.set()
        wait_for(lambda: meter.total("requests") > before[2])
        if meter.total() == before[1] + 1100:
            return
    pytest.fail("every hang-up was estimated")


def test_a_hang_up_stops_a_long_reply_and_is_estimated(meter, model):
    for connection in [send(meter, format, "stall 20") for format in FORMATS if format != "gemini-array"]:
        with read_response(connection) as response:
            while b"sum" not in response.readline():
                pass
        connection.close()
    wait_for(lambda: meter.total("estimates") == 4)
    assert model.tokens() <= meter.total() < 100_000, "far below the reservations"


def test_hanging_up_again_and_again_ends_at_the_budget(meter, server):
    """This provider goes on to the most that it may, as some do."""
    server.respond = lambda request: read_to_end(request.connection)
    meter.do("limit", tokensPerDay=10_000_000)
    connections = [meter.send(chat("x", stream=True, max_tokens=200_000), provider="own") for _ in range(40)]
    wait_for(lambda: len(server.seen) == 40)
    for connection in connections:
        connection.close()
    wait_for(lambda: meter.total("estimates") == 40)
    assert 25 * 200_000 <= meter.total() <= 40 * 202_000


def test_a_crash_leaves_reservations_charged_and_a_quit_does_not(meter, model):
    meter.do("limit", tokensPerDay=1_000_000)
    meter.quit()
    meter.start()
    meter.ask(chat("say hi"))
    for stop, least, most in (meter.quit, REQUEST, 50_000), (meter.kill, 100_000, 151_500):
        before = len(model.served())
        meter.send(chat("stall 3", stream=True, max_tokens=100_000))
        wait_for(lambda: len(model.served()) > before)
        stop()
        meter.start()
        assert max(model.tokens(), least) <= meter.total() < most
    assert (meter.total("requests"), meter.total("estimates")) == (3, 2)


def test_a_crash_at_any_moment_never_leaves_the_ledger_below_the_model(meter, model):
    chance = random.Random(1)
    meter.do("limit", tokensPerDay=40_000)
    meter.quit()
    meter.start()
    for _ in range(5):
        for _ in range(20):
            meter.send(chat("stream 3 5", stream=True, max_tokens=30))
        time.sleep(chance.random() * 0.1)
        meter.kill()
        with open(meter.folder / "usage.jsonl", "a") as file:
            file.write('\n{"day": "a line that was cut sh')
        meter.start()
        assert model.tokens() <= meter.total() <= 40_000 + 1_200


def test_nothing_is_sent_that_cannot_be_recorded(meter, model):
    (meter.folder / "usage.jsonl").mkdir()
    reply = meter.ask(chat("say hi"))
    assert reply[0] == 503 and "usage.jsonl" in message(reply) and not model.served()
    (meter.folder / "usage.jsonl").rmdir()
    assert meter.ask(chat("say hi"))[0] == 200 and meter.total() == REQUEST


def test_prices(meter, server):
    def cost(provider, model, **members):
        before = meter.total("dollars"), meter.total("unpriced"), meter.total("limited")
        assert meter.ask(chat("x", model, **members), provider=provider)[0] == 200
        return [pytest.approx(meter.total(name) - old) for name, old in zip(["dollars", "unpriced", "limited"], before)]

    for provider in "openai", "zai-coding-plan", "openrouter":
        meter.provide(f"http://{server.address}", id=provider)
    assert cost("own", "gpt-6.1-sol") == [0, 1100, 1100]
    assert cost("zai-coding-plan", "glm-5.3") == [0, 0, 1100], "a subscription"
    usual, unpriced, limited = cost("openai", "gpt-6.1-sol")
    assert usual.expected > 0 and [unpriced, limited] == [0, 1100], "at another address, both limits hold"
    assert cost("openai", "gpt-6.1-sol", service_tier="priority")[0].expected > usual.expected

    meter.do("price", provider="openai", model="gpt-6.1-sol", input=1, output=10)
    meter.do("price", provider="own", model="local", input=0, output=0)
    meter.quit()
    meter.start()
    assert cost("openai", "gpt-6.1-sol") == [0.002, 0, 0]
    assert cost("own", "local") == [0, 0, 0]

    server.respond = lambda request: request.reply(json.dumps({"usage": {**USAGE, "cost": 0.25}}).encode())
    assert cost("openrouter", "some/novelty") == [0.25, 0, 0]
    assert cost("own", "other") == [0, 1100, 1100], "its unit is not known"


def test_what_cannot_be_metered_passes_only_without_a_budget(meter, server):
    cases = [
        (403, "budget", chat("x"), {"path": "/batches"}),
        (403, "budget", b"", {"path": "/files/file-1/content", "method": "GET"}),
        (403, "budget", {}, {"path": "/models/m:generateContent?fields=candidates"}),
        (400, "“model” twice", b'{"model": "cheap", "model": "dear"}', {}),
        (400, "not a JSON object", b"model=dear", {}),
        (400, "name a model", {"messages": []}, {}),
        (400, "“background”", {"model": "m", "background": True}, {"path": "/responses"}),
        (415, "uncompressed", gzip.compress(b'{"model": "m"}'), {"Content_Encoding": "gzip"}),
    ]
    for status, words, body, options in cases:
        reply = meter.ask(body, provider="own", **options)
        assert reply[0] == status and words in message(reply)
    assert not server.seen
    assert meter.ask(b"", "/models?limit=5", provider="own", method="GET")[0] == 200

    meter.do("limit", "open", dollarsPerDay=None, tokensPerDay=None)
    meter.do("total", dollarsPerDay=None)
    for _, _, body, options in cases:
        assert meter.ask(body, sandbox="open", provider="own", **options)[0] == 200
    assert meter.total("requests") == 5


def test_the_provider_fetches_only_for_an_open_sandbox(meter, server):
    body = chat([{"type": "image_url", "image_url": {"url": "https://elsewhere.test/secret"}}])
    meter.do("limit", dollarsPerDay=None, tokensPerDay=None)
    meter.do("total", dollarsPerDay=None)
    for path in "/chat/completions", "/messages/count_tokens":
        reply = meter.ask(body, path, provider="own")
        assert reply[0] == 403 and "another host" in message(reply)
        packed = gzip.compress(json.dumps(body).encode())
        assert meter.ask(packed, path, provider="own", Content_Encoding="gzip")[0] == 400
    assert not server.seen
    assert meter.ask(body, provider="own", sandbox="open")[0] == 200


def test_large_and_chunked_bodies(meter, server):
    body = json.dumps({"messages": [{"content": "é" * 500_000}], "model": "last"}).encode()
    connection = meter.send(b"", provider="own", Transfer_Encoding="chunked", Expect="100-continue")
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    connection.sendall(b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))
    assert answer(connection)[0] == 200
    assert server.seen[0].body == body and meter.do()["rows"][0]["model"] == "last"

    reply = meter.ask(b'{"a": "' + b"x" * 64 * 1024 * 1024, provider="own")
    assert reply[0] == 413 and "64 MiB" in message(reply)
