// Stands between Skerry and the real OpenCode, to cause the faults that that will not cause on demand.
// It notes each request in /tmp/requests, and heeds the word in /tmp/fault: "mute" or "refuse", for the event stream.
const fs = require("fs"), http = require("http");
const [port, upstream] = process.argv.slice(2);
const fault = () => fs.existsSync("/tmp/fault") ? fs.readFileSync("/tmp/fault", "utf8").trim() : "";

http.createServer((request, response) => {
  const events = request.url === "/event";
  fs.appendFileSync("/tmp/requests", `${Date.now() / 1000} ${request.url.split("?")[0]}\n`);
  if (events && fault() === "refuse")
    return response.writeHead(503).end();

  const {method, url: path, headers} = request;
  const onward = http.request({host: "127.0.0.1", port: upstream, method, path, headers, agent: false}, reply => {
    let muted = false;
    response.writeHead(reply.statusCode, reply.headers);
    reply.on("data", chunk => {
      muted ||= events && fault() === "mute";
      if (events && fault() === "refuse")
        response.destroy();
      else if (!muted)
        response.write(chunk);
    });
    reply.on("end", () => response.end());
  });
  onward.on("error", () => response.destroy());
  response.on("close", () => onward.destroy());
  request.pipe(onward);
}).listen(port, "127.0.0.1");
