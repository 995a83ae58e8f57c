"""What the Test button does, against servers that behave as the various providers do."""
import json
import os
import subprocess

import pytest

from providers.servers import Ollama, routes
from support.world import BUILD, free_port
from wizard.local_server import LocalServer

KEY = "sk-right-0123"
LIST = {"data": [{"id": "one"}, {"id": "two"}, {"id": 3}]}


def check(url, key, *models, provider="mine", env=None):
    done = subprocess.run([BUILD / "tests/wizard/providers-tool", provider, url, key, *models], text=True, check=True,
                          stdout=subprocess.PIPE, env={**os.environ, **(env or {})}, timeout=120)
    return json.loads(done.stdout)


def chat(request):
    sent = request.headers.get("Authorization")
    return (200, {"choices": []}) if sent == f"Bearer {KEY}" else (401, {"error": {"message": f"bad: {sent}"}})


def test_scripted_model(model):
    passed = check(model.url, f"export KEY='{model.key}'\n")
    assert passed["error"] == "" and "scripted" in passed["models"]
    assert len(model.requests()) == 1
    assert check(model.url, "wrong")["error"] == "The provider refused the key: invalid API key"
    assert "wants a key" in check(model.url, "")["error"]
    assert check(model.url.removesuffix("/v1"), model.key) == {**passed, "address": model.url}


@pytest.mark.parametrize("listing, models", [((200, LIST), ["one", "two"]), ((200, LIST["data"]), ["one", "two"]),
                                             ((404, "none"), []), ((403, "not for this key"), [])])
def test_a_prompt_decides(listing, models):
    with LocalServer(lambda request: chat(request) if request.body else listing) as server:
        assert check(server.url, KEY, 'a"b') == {"models": models, "error": "", "refused": False}
        assert [json.loads(sent.body)["model"] for sent in server.requests if "/chat/" in sent.path] == ['a"b']
        wrong = check(server.url, "sk-wrong-4567", "one")
        assert wrong["refused"] and wrong["models"] == models
        assert "sk-wrong-4567" not in wrong["error"]


@pytest.mark.parametrize("provider, header, listing, refusal", [
    ("anthropic", "x-api-key", {"data": [{"id": "one"}], "content": []},
     (401, {"error": {"message": "invalid x-api-key"}})),
    ("google", "x-goog-api-key", {"models": [{"name": "models/one"}], "candidates": []},
     (400, {"error": {"message": "API key not valid."}})),
])
def test_dialects(provider, header, listing, refusal):
    with LocalServer(lambda request: (200, listing) if request.headers.get(header) == KEY else refusal) as server:
        assert check(server.url, KEY, provider=provider) == {"models": ["one"], "error": "", "refused": False}
        assert check(server.url, "wrong", provider=provider)["refused"]
        assert not any("Authorization" in request.headers or KEY in request.path for request in server.requests)


def test_a_server_that_needs_no_key():
    with LocalServer(lambda request: (200, {"choices": []} if request.body else LIST)) as server:
        assert check(server.address, "") == {"models": ["one", "two"], "error": "", "refused": False}


@pytest.mark.parametrize("status, error", [
    (429, {"message": "You exceeded your current quota.", "code": "insufficient_quota"}),
    (400, {"message": "Your credit balance is too low to access the Anthropic API."}),
    (402, {"message": "Insufficient Balance"}),
    (403, "Your newly created team doesn't have any credits yet."),
])
def test_no_credit(status, error):
    with LocalServer(lambda request: (status, {"error": error}) if request.body else (200, LIST)) as server:
        result = check(server.url, KEY, "one")
    assert "has no credit" in result["error"] and not result["refused"]


@pytest.mark.parametrize("status, message", [(404, "Not Found"), (400, "claude-sonet is not a valid model ID"),
                                             (400, "Bad"), (401, "Model claude-sonet not supported")])
def test_a_misspelt_model(status, message):
    def answer(request):
        if not request.body:
            return 200, {"data": [{"id": "claude-opus"}, {"id": "claude-sonnet"}]}
        return (status, {"error": {"message": message}}) if b"sonet" in request.body else (200, {"choices": []})

    with LocalServer(answer) as server:
        for models in ["claude-sonet"], ["claude-opus", "claude-sonet"]:
            assert check(server.url, KEY, *models)["error"] == (
                "The provider has no model “claude-sonet”. Did you mean “claude-sonnet”?")


@pytest.mark.parametrize("provider, allowed, passes", [("openai", "/v1/responses", True), ("openai", "", False),
                                                       ("mine", "/v1/chat/completions", True)])
def test_a_restricted_openai_key(provider, allowed, passes):
    def answer(request):
        if request.path != allowed:
            return 403, {"error": {"message": "You have insufficient permissions. Missing scopes: api.model.read."}}
        if "max_tokens" in json.loads(request.body):
            return 400, {"error": {"message": "Unsupported parameter: 'max_tokens' is not supported with this model. "
                                              "Use 'max_completion_tokens' instead."}}
        return 200, {"output" if provider == "openai" else "choices": []}

    with LocalServer(answer) as server:
        error = check(f"{server.url}/v1", KEY, "gpt-5", provider=provider)["error"]
    assert error == "" if passes else "The key is restricted" in error


@pytest.mark.parametrize("models", [[], ["coder"]])
def test_ollama_without_models(models):
    with LocalServer(Ollama(models=[])) as server:
        assert "ollama pull" in check(server.address, "", *models, provider="ollama")["error"]


def listing(**members):
    return {"object": "list", "data": [{"id": "other", "context_length": 1}, {"id": "coder", **members}]}


@pytest.mark.parametrize("answer, context, warning", [
    (Ollama(), 4096, "OLLAMA_CONTEXT_LENGTH=64000"),
    (Ollama(context=32768), 32768, None),
    (Ollama(parameters="top_k      20\nnum_ctx    65536"), 65536, None),
    (Ollama(context=32768, capabilities=["completion"]), 32768, "cannot call tools"),
    (routes(v1_models=listing(owned_by="llamacpp", meta={"n_ctx_train": 262144}),
            props={"default_generation_settings": {"n_ctx": 8192}}), 8192, "--ctx-size"),
    (routes(v1_models=listing(), api_v0_models=listing(state="loaded", max_context_length=262144,
                                                       loaded_context_length=4096)), 4096, "LM Studio"),
    (routes(v1_models=listing(max_model_len=40960)), 40960, None),
    (routes(v1_models=listing(context_length=200000, top_provider={"max_completion_tokens": 64000})), 200000, None),
    (routes(v1_models=listing(context_length=-5, max_model_len="many")), None, None),
], ids=["ollama", "ollama-large", "modelfile", "no-tools", "llama.cpp", "lm-studio", "vllm", "openrouter", "nonsense"])
def test_the_server_tells_the_context(answer, context, warning):
    with LocalServer(answer) as server:
        result = check(f"{server.url}/v1", "", "coder")
    assert (result["error"], result.get("context")) == ("", context)
    assert warning in result["warning"] if warning else "warning" not in result


def test_no_redirect_is_followed():
    with (LocalServer(lambda _: (200, LIST)) as other,
          LocalServer(lambda _: (307, "", ("Location", other.url))) as first):
        assert "redirects" in check(first.url, KEY, "one")["error"]
        assert other.requests == []


def test_loopback_skips_the_proxy(model):
    with LocalServer(lambda _: (502, "")) as proxy:
        env = {"http_proxy": proxy.url, "HTTP_PROXY": proxy.url, "all_proxy": proxy.url}
        assert check(model.url, model.key, env=env)["error"] == ""
        assert proxy.requests == []


@pytest.mark.parametrize("answer, words", [((200, "<html>"), "No model answers"),
                                           ((429, {"message": "slow down"}), "error 429: slow down"),
                                           ((200, " " * (9 << 20)), "too large")], ids=["page", "limit", "huge"])
def test_other_failures_do_not_blame_the_key(answer, words):
    with LocalServer(lambda _: answer) as server:
        result = check(server.url, KEY, "one")
    assert words in result["error"] and not result["refused"]


def test_nothing_listens():
    assert "Could not reach" in check(f"127.0.0.1:{free_port()}", KEY)["error"]
