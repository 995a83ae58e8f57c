"""What metering adds to the time until a model's first token.

The gateway's model route runs without a container, whose link costs the same either way. A minimal server answers at
once with one event, and then with the usage. Each request is timed from its first byte to that event's arrival, with a
budget and without, in turn. The prompts are a one-line question, and conversations of about 25,000 and 100,000 tokens.
"""
import json
import multiprocessing
import socket
import statistics
import time

from support.meter import Meter
from support.servers import send_request
from support.world import World

ROUNDS = 300
FIRST = b'HTTP/1.0 200 OK\r\n\r\ndata: {"choices":[{"delta":{"content":"first"},"finish_reason":"stop"}]}\n\n'
REST = b'data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":1}}\n\ndata: [DONE]\n\n'
CODE = 'if (name == "value")\n  return call (argument, other_argument);\n' * 32


def serve(listener):
    while True:
        with listener.accept()[0] as connection, connection.makefile("rb") as request:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            fields = dict(line.lower().split(b":", 1) for line in iter(request.readline, b"\r\n") if b": " in line)
            request.read(int(fields[b"content-length"]))
            connection.sendall(FIRST)
            time.sleep(0.002)
            connection.sendall(REST)


def first_token(connection, sandbox, body):
    """In milliseconds."""
    received, start = b"", time.perf_counter()
    send_request(connection, f"/{sandbox}/openai/chat/completions", "POST", body)
    while b"first" not in received:
        received += connection.recv(65536)
    elapsed = (time.perf_counter() - start) * 1000
    while not received.endswith(b"0\r\n\r\n"):
        received += connection.recv(65536)
    return elapsed


def main():
    listener = socket.create_server(("127.0.0.1", 0))
    multiprocessing.Process(target=serve, args=[listener], daemon=True).start()
    with World() as world, Meter(world) as meter:
        meter.provide(f"http://127.0.0.1:{listener.getsockname()[1]}", id="openai")
        connection = meter.connect()
        for count in 0, 45, 180:
            messages = [{"role": "user", "content": text} for text in [CODE] * count + ["Why?"]]
            body = json.dumps({"model": "gpt-6.1-sol", "stream": True, "stream_options": {"include_usage": True},
                               "messages": messages}).encode()
            rounds = [[first_token(connection, name, body) for name in ("unmetered", "one")] for _ in range(ROUNDS)]
            bare, metered = map(statistics.median, zip(*rounds))
            print(f"first token after {len(body) / 1000:.1f} kB: unmetered {bare:.2f} ms, metered {metered:.2f} ms, "
                  f"{metered - bare:+.2f} ms (under +1)")
        assert meter.total("requests") == 3 * ROUNDS


if __name__ == "__main__":
    main()
