"""Skerry's table of providers, against the catalogues inside both real OpenCode versions."""
import base64
import contextlib
import json
import os
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from support.world import BUILD, free_port, wait_for

MODULES = Path(os.environ.get("LAB_DIR", "/var/tmp/skerry-lab")) / "npm/node_modules"
DIALECTS = {"anthropic": 1, "google": 2}


@pytest.fixture(scope="module")
def providers():
    lines = subprocess.check_output([BUILD / "tests/wizard/providers-tool"], text=True).splitlines()
    assert len(lines) >= 20
    return [json.loads(line) for line in lines]


def serve(world, package, health, providers):
    """Starts OpenCode with every provider switched on, and gives a function that reads one of its routes."""
    port = free_port()
    config = {"enabled_providers": [provider["id"] for provider in providers],
              "provider": {provider["id"]: {"options": {"apiKey": "none"}} for provider in providers}}
    world.spawn(MODULES / package / "bin/opencode", "serve", "--port", str(port), cwd=world.project(), env={
        "OPENCODE_SERVER_PASSWORD": "test", "OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true",
        "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"})

    def get(path, timeout=300):
        headers = {"Authorization": "Basic " + base64.b64encode(b"opencode:test").decode()}
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=headers)
        with urllib.request.urlopen(request, timeout=timeout) as reply:
            return json.load(reply)

    def is_up():
        with contextlib.suppress(OSError):  # A request that comes too early is never answered.
            return get(health, timeout=5)

    wait_for(is_up, "OpenCode to start", 300)
    return get


def test_opencode_1(world, providers):
    get = serve(world, "opencode-linux-x64", "/global/health", providers)
    catalogue = {row["id"]: row for row in get("/config/providers")["providers"]}
    program = (MODULES / "opencode-linux-x64/bin/opencode").read_bytes()
    for provider in providers:
        model = catalogue[provider["id"]]["models"][provider["model"]]
        assert model["status"] == "active" and model["capabilities"]["toolcall"], provider
        assert model["limit"]["context"] >= 128_000, provider
        assert DIALECTS.get(model["api"]["npm"].split("/")[-1], 0) == provider["dialect"], provider
        if model["api"]["url"]:
            assert model["api"]["url"].rstrip("/") == provider["url"]
        else:  # The provider's own library holds the address.
            assert program.find(f'"{provider["url"].removesuffix(provider["prefix"])}'.encode()) >= 0, provider


def test_opencode_2(world, providers):
    get = serve(world, "@opencode/cli-linux-x64", "/api/info", providers)

    def list_models():
        with contextlib.suppress(urllib.error.HTTPError):  # It answers 503 while the project loads.
            return get("/api/model")["data"]

    models = {(row["providerID"], row["id"]): row for row in wait_for(list_models, "the models", 300)}
    catalogue = {row["id"]: row for row in get("/api/provider")["data"]}
    for provider in providers:
        assert catalogue[provider["id"]]["settings"]["baseURL"] == provider["url"]
        assert models[provider["id"], provider["model"]]["type"] == "chat"
