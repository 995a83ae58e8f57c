// The official SDK's client as a filter: one request a line in, one answer a line out, and notifications between.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [modules, command, ...args] = process.argv.slice(2);
const load = createRequire(`${modules}/`);
const { Client } = load("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = load("@modelcontextprotocol/sdk/client/stdio.js");
const { ToolListChangedNotificationSchema } = load("@modelcontextprotocol/sdk/types.js");

const say = (message) => console.log(JSON.stringify(message));
const client = new Client({ name: "tests", version: "1" });
const aborts = new Map();

client.onerror = (error) => say({ event: "error", message: error.message });
client.setNotificationHandler(ToolListChangedNotificationSchema, () => say({ event: "changed" }));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, name, arguments: given, abort, progress } = JSON.parse(line);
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
