// Restarts OpenCode, hangs up on its first request for the models, and prints the status of the next.
const fs = require("fs");
const headers = {Authorization: "Basic " + btoa("opencode:" + process.env.OPENCODE_SERVER_PASSWORD)};
const pause = () => new Promise(resolve => setTimeout(resolve, 100));
const ask = (path, patience) => fetch("http://127.0.0.1:4096" + path, {headers, signal: AbortSignal.timeout(patience)})
  .then(reply => reply.status, () => null);

(async () => {
  process.kill(Number(fs.readFileSync("/tmp/.opencode-server.pid", "utf8")), "SIGKILL");
  do await pause(); while (await ask("/global/health", 1000) !== 200);
  await ask("/session", 60000);
  await ask("/config/providers", 100);
  await pause();
  console.log(await ask("/config/providers", 60000));
})();
