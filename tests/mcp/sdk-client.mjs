// The official SDK's client as a filter: one request a line in, one answer a line out, and notifications between.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [modules, command, ...args] = process.argv.slice(2);
const load = createRequire(`${modules}/`);
const { Client } = load("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = load("@modelcontextprotocol/sdk/client/stdio.js");
const { ListRootsRequestSchema, ToolListChangedNotificationSchema } = load("@modelcontextprotocol/sdk/types.js");

const say = (message) => console.log(JSON.stringify(message));
// A JSON list of addresses. Without it, the client does not offer roots.
let roots = JSON.parse(process.env.TEST_ROOTS ?? "null");
const capabilities = roots ? { roots: { listChanged: true } } : {};
const client = new Client({ name: "tests", version: "1" }, { capabilities });
const aborts = new Map();

client.onerror = (error) => say({ event: "error", message: error.message });
client.setNotificationHandler(ToolListChangedNotificationSchema, () => say({ event: "changed" }));
if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots.map((uri) => ({ uri })) }));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, name, arguments: given, abort, progress, newRoots } = JSON.parse(line);
  if (newRoots) {
    roots = newRoots;
    await client.sendRootsListChanged();
    continue;
  }
  if (abort) {
    aborts.get(abort).abort();
    continue;
  }
  aborts.set(id, new AbortController());
  const onprogress = progress ? () => say({ event: "progress" }) : undefined;
  const options = { signal: aborts.get(id).signal, timeout: 170_000, onprogress };
  const answer = name ? client.callTool({ name, arguments: given }, undefined, options) : client.listTools();
  answer.then((result) => say({ id, result }), (error) => say({ id, error: error.code ?? error.name }));
}
await client.close();
