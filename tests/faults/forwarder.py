"""forwarder.py SOCKET TARGET: passes connections on. Killing it looks to one Skerry like the engine going away."""
import contextlib
import socket
import sys
import threading


def copy(source, target):
    try:
        while data := source.recv(1 << 17):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        for end in source, target:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def serve(client):
    with client, socket.socket(socket.AF_UNIX) as engine:
        engine.connect(sys.argv[2])
        back = threading.Thread(target=copy, args=(engine, client))
        back.start()
        copy(client, engine)
        back.join()


with socket.create_server(sys.argv[1], family=socket.AF_UNIX) as listener:
    while True:
        threading.Thread(target=serve, args=(listener.accept()[0],)).start()
