"""forwarder.py SOCKET TARGET: passes connections on. Killing it looks to one Skerry like the engine going away.

Like Podman, it can end the event streams (SIGUSR1) and fail the next two lists of agent sandboxes (SIGUSR2). After
SIGHUP it passes on no request to remove something.
"""
import contextlib
import re
import signal
import socket
import sys
import threading

REFUSAL = b"HTTP/1.1 500 Internal Server Error\r\nContent-Length: 0\r\n\r\n"
event_streams = []
refusals = []
holds_removals = threading.Event()


def cut(*ends):
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


def pass_on(data, target):
    if not (holds_removals.is_set() and data.startswith(b"DELETE ")):
        target.sendall(data)


def copy(source, target):
    try:
        while data := source.recv(1 << 17):
            pass_on(data, target)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        cut(source, target)


def serve(client):
    with client, socket.socket(socket.AF_UNIX) as engine:
        request = client.recv(1 << 17)
        if re.match(rb"GET \S+/containers/json\S+sandobox.manager", request):
            with contextlib.suppress(IndexError):
                return client.sendall(refusals.pop())
        if re.match(rb"GET \S+/events", request):
            event_streams.append(client)
        engine.connect(sys.argv[2])
        pass_on(request, engine)
        back = threading.Thread(target=copy, args=(engine, client))
        back.start()
        copy(client, engine)
        back.join()


signal.signal(signal.SIGUSR1, lambda *_: cut(*event_streams))
signal.signal(signal.SIGUSR2, lambda *_: refusals.extend([REFUSAL] * 2))
signal.signal(signal.SIGHUP, lambda *_: holds_removals.set())
with socket.create_server(sys.argv[1], family=socket.AF_UNIX) as listener:
    while True:
        threading.Thread(target=serve, args=(listener.accept()[0],)).start()
