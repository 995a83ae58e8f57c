"""A provider that fails in the ways that a network does, and otherwise passes requests on to the scripted model."""
import http.client
import socket
import threading
import urllib.parse
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import ThreadingMixIn


def refuse(status, body='{"error": {"message": "not now"}}', **headers):
    """Each agent gives up at once, or within milliseconds, unless the headers say otherwise."""
    def fault(handler):
        handler.send_response(status)
        fields = {"Content-Type": "application/json", "Content-Length": len(body), "x-should-retry": "false",
                  "retry-after-ms": 1, **headers}
        for name, value in fields.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body.encode())
    return fault


def begin_stream(handler):
    handler.send_response(200)
    handler.send_header("Content-Type", "text/event-stream")
    handler.end_headers()
    handler.wfile.write(b'data: {"choices": [{"index": 0, "delta": {"role": "assistant", "content": "Half"}}]}\n\n')


def fall_silent(handler):
    """As a connection does that died while the computer slept."""
    begin_stream(handler)
    handler.server.silent.set()
    handler.rfile.read(1)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        front = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if front.faults:
            front.faults.pop(0)(self)
            return
        upstream = http.client.HTTPConnection(front.upstream)
        upstream.request("POST", self.path, body, dict(self.headers))
        with upstream.getresponse() as response:
            self.send_response(response.status)
            self.send_header("Content-Type", response.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(response.read())
        upstream.close()


class Front(ThreadingMixIn, HTTPServer):
    """`faults` are used up, one for each request."""
    daemon_threads = True
    allow_reuse_port = True

    def __init__(self, model):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.upstream = urllib.parse.urlsplit(model.url).netloc
        self.faults = []
        self.silent = threading.Event()
        # It keeps the port without listening on it, so that nobody else takes it while this is down.
        self.keeper = self.socket
        self.server_bind()
        self.provider = {**model.provider, "id": "remote", "baseUrl": f"http://127.0.0.1:{self.server_port}/v1"}
        self.come_up()

    def come_up(self):
        self.socket = socket.create_server(self.server_address, reuse_port=True)
        self.thread = threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True)
        self.thread.start()

    def go_down(self):
        """Connections are refused from now on."""
        self.shutdown()
        self.socket.close()

    def __exit__(self, *_):
        self.go_down()
        self.keeper.close()
