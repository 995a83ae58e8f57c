"""The budget against the real agents, and against programs beside them."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.api import Service
from support.model import Model
from support.world import AT_NOON, wait_for

REQUEST = 110  # What the scripted model counts for each.
ASK = """
const [count, content] = process.argv.slice(2)
const body = JSON.stringify({ model: 'scripted', stream: true, max_tokens: 1000,
                              messages: [{ role: 'user', content }] })
const withImage = body.replace('"image"', '[{"image_url": "https://elsewhere.test/"}]')
for (let i = 0; i < count; i++)
  fetch('http://127.0.0.1:4097/providers/test/chat/completions', { method: 'POST', body: withImage })
    .then(async reply => console.log(reply.status, JSON.stringify(await reply.text())))
"""


class Sandbox:
    def __init__(self, service, model, name):
        self.service, self.api, self.model, self.name = service, service.api, model, name

    def usage(self):
        return self.api.call("GET", f"/sandboxes/{self.name}/usage")

    def allow(self, tokens):
        """That many more than it has used. Returns the limit."""
        limit = self.usage()["tokens"] + tokens
        self.api.edit(self.name, budget={"tokensPerDay": limit})
        return limit

    def chat(self, message):
        return self.api.request("POST", f"/sandboxes/{self.name}/chat", {"message": message, "waitForBudget": True})

    def await_the_models_count(self):
        """A request for a title may still be on its way."""
        wait_for(lambda: self.usage()["tokens"] == self.model.tokens(), "the ledger to equal the model's count")
        return self.model.tokens()


@pytest.fixture(params=["opencode-1", "opencode-2"])
def sandbox(request, world):
    with Model() as model, Service(world, AT_NOON) as service:
        project = world.project(files={"ask.js": ASK})
        service.api.create("box", project, agent=request.param, providers=[model.provider])
        yield Sandbox(service, model, "box")


def test_a_runaway_pauses_at_the_budget_and_loses_nothing(sandbox):
    api = sandbox.api
    with ThreadPoolExecutor(1) as pool:
        limit = sandbox.allow(2 * REQUEST + 1)
        turn = pool.submit(sandbox.chat, "loop 4")
        wait_for(lambda: sandbox.usage()["waiting"], "the agent to be held")
        assert limit <= sandbox.await_the_models_count() < limit + REQUEST
        refusal = api.exec("box", "node ask.js 1 hi")
        assert refusal.startswith("402") and "skerry budget box --add" in refusal

        api.call("POST", "/sandboxes/box/budget/add", {"tokens": 100_000})
        assert turn.result()[1]["text"].endswith("looped")
        sandbox.await_the_models_count()
        assert len([each for each in sandbox.model.requests() if each["body"].get("tools")]) == 5, "none was repeated"

        limit = sandbox.allow(REQUEST + 1)
        turn = pool.submit(sandbox.chat, "loop")
        wait_for(lambda: sandbox.usage()["waiting"], "the agent to be held")
        api.call("POST", "/sandboxes/box/budget/stop")
        assert turn.result()[0] == 402
        assert limit <= sandbox.await_the_models_count() < limit + REQUEST
        assert not sandbox.usage()["waiting"]


@pytest.mark.parametrize("sandbox", ["opencode-1"], indirect=True)
def test_scripts_and_a_crash_end_within_the_budget(sandbox):
    api, model = sandbox.api, sandbox.model
    assert api.exec("box", "node ask.js 1 image").startswith("403"), "a sandbox is guarded by default"
    limit = sandbox.allow(20 * REQUEST)
    statuses = [line[:3] for line in api.exec("box", "node ask.js 50 hi").splitlines()]
    assert sorted(statuses) == ["200"] * 20 + ["402"] * 30
    assert sandbox.usage()["tokens"] == model.tokens() == limit

    limit = sandbox.allow(10_000)
    api.exec("box", "node ask.js 20 'stall 5' >/dev/null 2>&1 &")
    wait_for(lambda: len(model.served()) == 25, "as many requests as fit")
    sandbox.service.kill()
    sandbox.service.start()
    usage = sandbox.usage()
    assert model.tokens() < limit <= usage["tokens"] < limit + 2_200 and usage["estimatedRequests"] == 5

    api.delete("box")
    assert api.call("GET", "/usage")["tokens"] == usage["tokens"]
