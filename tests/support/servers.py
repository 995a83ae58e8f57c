"""Servers that a test starts on the loopback, and plain clients, for tests of the gateway and the proxy."""
import copy
import http.client
import http.server
import select
import socket
import sys
import threading
import urllib.parse

TIMEOUT = 90


class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        if self.headers["Transfer-Encoding"] == "chunked":
            self.body = b""
            while size := int(self.rfile.readline(), 16):
                self.body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.seen.append(copy.copy(self))
        self.server.respond(self)
        self.close_connection = not self.server.keeps_alive

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = serve

    def reply(self, body=b"hello", status=200, **headers):
        self.send_response(status)
        lasting = "keep-alive" if self.server.keeps_alive else "close"
        for name, value in {"Content-Length": len(body), "Connection": lasting, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def start_chunks(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")

    def chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def send_file(self, folder):
        self.directory = str(folder)
        super().do_GET()

    def log_message(self, *_):
        pass


class Server(http.server.ThreadingHTTPServer):
    """Calls self.respond(handler) for each request, and keeps the handlers in self.seen."""
    request_queue_size = 512

    def __init__(self, respond=Handler.reply, host="127.0.0.2", tls=None, keeps_alive=False):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.respond = respond
        self.keeps_alive = keeps_alive
        self.seen = []
        self.port = self.server_port
        self.address = f"{host}:{self.port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def server_bind(self):
        """Without the reverse lookup."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, *arguments):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(*arguments)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def upstream_proxy(target):
    """A user's proxy for which every host is the Server `target`."""
    def respond(request):
        with socket.create_connection(("127.0.0.2", target.port)) as far:
            if request.command == "CONNECT":
                request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = urllib.parse.urlsplit(request.path).path
                far.sendall(f"{request.command} {path} HTTP/1.1\r\nHost: {request.headers['Host']}\r\n\r\n".encode())
            other = {far: request.connection, request.connection: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)
    return Server(respond)


def read_response(connection, method="GET"):
    response = http.client.HTTPResponse(connection, method=method)
    response.begin()
    return response


def read_to_end(connection):
    data = b""
    try:
        while piece := connection.recv(65536):
            data += piece
    except ConnectionResetError:
        pass
    return data


def send_request(connection, target, method="GET", body=b"", **headers):
    """Writes exactly this, however wrong. A header whose value is None is left out."""
    headers = {"Host": "localhost", "Content_Length": len(body) or None, **headers}
    fields = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items() if value is not None)
    connection.sendall(f"{method} {target} HTTP/1.1\r\n{fields}\r\n".encode() + body)
    return connection
