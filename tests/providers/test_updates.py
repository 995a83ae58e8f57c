"""Downloads of the catalogue, from a server of the test's own."""
import os
import subprocess
import time

import pytest

from providers.servers import catalogue
from support.world import BUILD
from wizard.local_server import LocalServer

UNKNOWN = -1


def price(world, url, model="model-0", provider="openai", **env):
    return float(subprocess.check_output([BUILD / "tests/providers/use-model", provider, model], timeout=180,
                                         env={**world.env, "SKERRY_CATALOG_URL": url, **env}))


def let_a_day_pass(world):
    then = time.time() - 25 * 3600
    os.utime(world.home / ".cache/skerry/models.asked", (then, then))


def test_no_other_test_asks_the_real_catalogue(world):
    assert world.env["SKERRY_CATALOG_URL"] == ""


def test_once_a_day(world):
    with LocalServer(lambda _: (200, catalogue(len(server.requests)))) as server:
        assert [price(world, server.url) for _ in range(2)] == [1, 1]
        assert price(world, server.url, "gpt-4o") > 0, "a model that the catalogue has dropped keeps its price"
        let_a_day_pass(world)
        assert price(world, server.url) == 2
        assert len(server.requests) == 2


@pytest.mark.parametrize("answer", [
    (500, catalogue(7)), (200, "<html>Sign in to this network</html>"), (200, '{"openai": {"models": {"a": {}'),
    (200, {"openai": {"models": {}}}), (200, catalogue(0)), (200, catalogue(-7)), (200, catalogue("7")),
], ids=["status", "page", "cut", "empty", "all-free", "negative", "text"])
def test_nonsense_changes_nothing(world, answer):
    with LocalServer(lambda _: answer if len(server.requests) > 1 else (200, catalogue(3))) as server:
        assert price(world, server.url) == 3
        let_a_day_pass(world)
        assert [price(world, server.url) for _ in range(2)] == [3, 3]
        assert len(server.requests) == 2, "a failure counts as the day's try"


def test_a_damaged_or_old_copy_is_not_used(world):
    with LocalServer(lambda _: (200, catalogue(3))) as server:
        assert price(world, server.url) == 3
    copy = world.home / ".cache/skerry/models.tsv"
    heading, rest = copy.read_text().split("\n", 1)
    for text in f"{heading[:-10]}2020-01-01\n{rest}", f"{heading}\n{rest[:999]}", "":
        copy.write_text(text)
        assert price(world, "") == UNKNOWN


def test_only_when_needed_and_allowed(world):
    with LocalServer(lambda _: (200, catalogue(3))) as server:
        assert price(world, server.url, provider="ollama") == UNKNOWN
        subprocess.run(["gsettings", "--schemadir", BUILD / "data", "set", "io.github.skerry.Skerry", "update-prices",
                        "false"], env=world.env, check=True)
        assert price(world, server.url) == UNKNOWN
        assert server.requests == []


def test_through_the_proxy(world):
    with LocalServer(lambda _: (200, catalogue(3))) as proxy:
        assert price(world, "http://catalogue.test/api.json", http_proxy=proxy.url) == 3
        assert [request.path for request in proxy.requests] == ["http://catalogue.test/api.json"]
