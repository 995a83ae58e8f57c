"""The user's instructions, skills, commands and MCP servers, as the model gets them on both OpenCode lines."""
import json
import re

import pytest

from pages.pages import Pages
from support.api import Service, skerry
from support.registry import tls_context
from support.servers import Server
from support.world import docker, wait_for

TOKEN, KEY = "tok-q7Lm2Xv9Rt4Bn8Kd3Wz6", "key-of-the-tide-tables"
SKILL = "---\nname: {0}\ndescription: How to {0} a harbour\n---\nCarefully.\n"
SERVER = """require('readline').createInterface({input: process.stdin}).on('line', line => {
  const {id, method, params} = JSON.parse(line)
  const result = {initialize: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}},
                               serverInfo: {name: 'tides', version: '1'}},
                  'tools/list': {tools: [{name: 'high', description: 'High water', inputSchema: {type: 'object'}}]},
                  'tools/call': {content: [{type: 'text', text: 'noon ' + process.env.API_KEY?.length}]}}[method]
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: '2.0', id, result: result ?? {}}))
})"""
TIDES = {"command": "node", "args": ["server.js"], "env": {"API_KEY": KEY}}


def answer(request):
    message = json.loads(request.body or "{}")
    results = {"initialize": {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}},
                              "serverInfo": {"name": "charts", "version": "1"}},
               "tools/list": {"tools": [{"name": "depth", "inputSchema": {"type": "object"}}]},
               "tools/call": {"content": [{"type": "text", "text": "ten fathoms"}]}}
    if request.headers["X-API-Key"] != TOKEN:
        request.reply(b"", 401)
    elif "id" not in message:
        request.reply(b"", 202 if request.command == "POST" else 405)
    else:
        reply = {"jsonrpc": "2.0", "id": message["id"], "result": results.get(message["method"], {})}
        request.reply(json.dumps(reply).encode(), Content_Type="application/json")


def make_home(world):
    dotfiles = world.project("dotfiles", {"CLAUDE.md": f"\ufeffSay AHOY.\r\n@more.md\r\napi_key = {TOKEN}\r\n",
                                          "more.md": "Say AVAST.", "sound/SKILL.md": SKILL.format("sound")})
    world.project(".config/opencode", {"AGENTS.md": "Say BELAY.", "commands/moor.md": "Moor the boat.\n"})
    claude = world.project(".claude", {
        "skills/dredge/SKILL.md": SKILL.format("dredge"), "skills/dredge/auth.json": "signed-in",
        ".credentials.json": "signed-in", "commands/shipit.md": "---\ndescription: [a] b\nmodel: opus\n---\nShip.\n"})
    (claude / "CLAUDE.md").symlink_to(dotfiles / "CLAUDE.md")
    (claude / "skills/dredge/notes.md").symlink_to(claude / ".credentials.json")
    (claude / "skills/dredge/loop").symlink_to(claude / "skills/dredge")
    (world.project(".agents/skills") / "sound").symlink_to(dotfiles / "sound")


@pytest.fixture(scope="module")
def charts(shared_world):
    make_home(shared_world)
    with Server(answer, tls=tls_context(shared_world.root, "127.0.0.2"), keeps_alive=True) as made:
        entry = {"type": "http", "url": f"https://{made.address}/mcp", "headers": {"X-API-Key": TOKEN}}
        (shared_world.home / ".claude.json").write_text(json.dumps({"mcpServers": {"charts": entry}}))
        yield made


def make_project(world, name):
    return world.project(name, {"CLAUDE.md": "Say FATHOM.", "server.js": SERVER, ".claude/commands/anchor.md": "Drop.",
                                ".claude/skills/buoy/SKILL.md": SKILL.format("buoy"),
                                ".mcp.json": json.dumps({"mcpServers": {"tides": TIDES}})})


def states(servers):
    return {server["name"]: server["state"] for server in servers}


@pytest.mark.parametrize("agent", ["opencode-1", "opencode-2"])
def test_the_agent_gets_what_the_user_has(shared_world, model, charts, agent):
    project, route = make_project(shared_world, agent), f"/sandboxes/{agent}"

    def command(*arguments, **options):
        return skerry(shared_world, "mcp-servers", *arguments, cwd=project, **options)

    def call(server, tool):
        code = json.dumps({"code": f"return await tools.{server}.{tool}({{}})"})
        script = f"tool {server}_{tool} {{}}" if agent == "opencode-1" else f"tool execute {code}"
        # OpenCode 2 tells the model of a new tool in a message, which the scripted one echoes.
        return wait_for(lambda: "<system-update>" not in (text := api.chat(agent, script)["text"]) and text, timeout=30)

    def told():
        return json.dumps([request["body"] for request in model.requests() if request["body"].get("tools")][-1])

    def commands():
        path = "/command" if agent == "opencode-1" else "/api/command"
        return api.exec(agent, f"curl -su opencode:$OPENCODE_SERVER_PASSWORD http://127.0.0.1:4096{path}")

    def offer(name):
        return next(each for each in api.call("GET", f"{route}/mcp-offers")["offers"] if each["name"] == name)

    with Service(shared_world) as service:
        api = service.api
        first = api.create(agent, project, agent=agent, providers=[model.provider])["containerId"]
        api.sessions(agent)
        assert api.call("GET", f"{route}/mcp-servers") == []

        # A remote server joins the running agent, and only the gateway has its token.
        assert "keyring" in command("import", "charts").stderr and not api.call("GET", f"{route}/tokens")["tokens"]
        assert "Connected" in command("import", "charts", "--yes").stdout
        assert "ten fathoms" in call("charts", "depth")
        assert api.info(agent)["id"] == first

        assert [told().count(f"Say {word}.") for word in ("FATHOM", "AHOY", "AVAST", "BELAY")] == [1, 1, 1, 1]
        assert all(f"How to {verb} a harbour" in told() for verb in ("dredge", "sound", "buoy"))
        assert TOKEN not in told()
        assert {"moor", "shipit", "anchor"} & set(re.findall(r'"name":"(\w+)"', commands())) == {"moor", "shipit"}
        unused = [item["path"] for item in api.call("GET", f"{route}/instructions")["items"] if not item["used"]]
        assert unused == [*(f"~/.claude/skills/dredge/{name}" for name in ("auth.json", "loop", "notes.md")),
                          ".claude/commands"]

        # A project's file is imported only as it was shown.
        shown = offer("tides")
        assert "the agent can read" in " ".join(shown["terms"]) and KEY not in json.dumps(shown)
        (project / ".mcp.json").write_text(json.dumps({"mcpServers": {"tides": {**TIDES, "args": ["./server.js"]}}}))
        api.call("POST", f"{route}/mcp-offers/{shown['offer']}", status=409)
        assert states(api.call("POST", f"{route}/mcp-offers/{offer('tides')['offer']}"))["tides"] == "needs-restart"
        (project / ".mcp.json").write_text(json.dumps({"mcpServers": {"tides": {**TIDES, "args": ["other.js"]}}}))
        assert offer("tides")["state"] == "changed"

        (shared_world.home / ".config/opencode/AGENTS.md").write_text(f"Say BELAY. Then say {agent}.")
        assert api.call("GET", f"{route}/instructions")["outdated"]
        api.restart(agent)
        api.sessions(agent)
        assert states(api.call("GET", f"{route}/mcp-servers")) == {"charts": "connected", "tides": "connected"}
        assert f"noon {len(KEY)}" in call("tides", "high")
        assert f"Then say {agent}." in told()

        assert "no tables for [secret:MCP_TIDES_API_KEY]" in command(
            "add", "broken", "--", "sh", "-c", "echo no tables for $MCP_TIDES_API_KEY >&2").stdout
        info = api.info(agent)
        outside = docker("inspect", info["id"]) + json.dumps(info) + shared_world.log()
        stored = b"".join(path.read_bytes() for path in shared_world.state.glob("skerry.db*")).decode(errors="replace")
        assert not any(secret in outside + stored for secret in (TOKEN, KEY))
        assert api.run(agent, f"grep -rlE '{TOKEN}|signed-in' /opt/skerry/setup /opt/skerry/agent-settings.json "
                              "/opt/skerry/variables /workspace")[0] == 1

        assert states(api.call("PATCH", f"{route}/mcp-servers/tides", {"enabled": False}))["tides"] == "off"
        wait_for(lambda: "./server.js" not in api.processes(agent), timeout=20)
        for name in "charts", "tides", "broken":
            left = api.call("DELETE", f"{route}/mcp-servers/{name}")
        assert left == api.call("GET", f"{route}/tokens")["tokens"] == api.call("GET", f"{route}/variables") == []

        # A host stays allowed for as long as a server is there. These are off, so nothing is contacted.
        for name in "one", "two":
            api.call("PUT", f"{route}/mcp-servers/{name}", {"url": f"https://mcp.invalid/{name}", "enabled": False})
        for name in "one", "two":
            assert api.info(agent)["spec"]["allowedHosts"] == ["mcp.invalid"]
            api.call("DELETE", f"{route}/mcp-servers/{name}")
        assert api.info(agent)["spec"]["allowedHosts"] == []
        api.edit(agent, allowedHosts=[charts.address])
        api.sessions(agent)
        bare = api.call("PUT", f"{route}/mcp-servers/bare", {"url": f"https://{charts.address}/mcp"})
        assert states(bare) == {"bare": "needs-token"}, bare

        # A trusted project's commands are known too, and a file with two names is told once.
        (project / "AGENTS.md").symlink_to("CLAUDE.md")
        api.edit(agent, trustProject=True)
        api.chat(agent, "say hi")
        assert told().count("Say FATHOM.") == 1 and '"name":"anchor"' in commands()
        api.delete(agent)


def test_in_the_window(shared_world, model, charts):
    with Pages(shared_world) as window:
        made = window.api.create("shop", make_project(shared_world, "shop"), agent="opencode-2",
                                 providers=[model.provider])
        window.show(made["sandboxId"], "info")
        window.click("Instructions and Skills", "list item")
        window.find("It may hold a secret.", timeout=20)
        window.screenshot("own-setup-files")
        window.press("Escape")

        window.click("MCP Servers", "list item")
        window.click("tides", "list item")
        window.find(re.compile("MCP_TIDES_API_KEY, which the agent can read"), timeout=20)
        window.screenshot("own-setup-consent")
        window.click("Import", "button")
        window.find("Needs a Restart", timeout=40)

        window.click("Add MCP Server", "button")
        window.fill("Command or Address", f"https://{charts.address}/mcp")
        window.fill("Name", "mine")
        window.fill("Token (Optional)", TOKEN)
        window.fill("Header for the Token", "X-API-Key")
        window.screenshot("own-setup-form")
        window.click("Add", "button")
        window.find("Connected", timeout=40)
        window.dark()
        window.screenshot("own-setup-servers-dark")
        window.dark(False)
        window.click("Use mine")
        window.gone("Connected", timeout=20)
        assert states(window.api.call("GET", "/sandboxes/shop/mcp-servers"))["mine"] == "off"

        window.act("Edit…", "Actions for mine")
        window.fill("Command or Address", "true")
        window.click("Save", "button")
        window.click("Use mine")
        window.find("Failed")
        window.act("Start Again", "Actions for mine")
        window.find("Failed")
        window.act("Remove…", "Actions for mine")
        window.click("Remove", "button")
        window.gone("Use mine")
        window.click("Restart Sandbox", "button")
        window.gone("Needs a Restart")
        assert list(states(window.api.call("GET", "/sandboxes/shop/mcp-servers"))) == ["tides"]
