"""A loopback proxy in front of the tests' Neo4j, with the habits of a load balancer."""

import select
import socket
import struct
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12"  # Bolt's message, in its chunk


class Proxy:
    def __init__(self, address):
        self.auth = (address.username, address.password)
        self.idle_seconds = None  # after which a connection is forgotten
        self.silently = False  # or else with a reset
        self.rewrite = lambda answer: answer
        self.sent = []  # by clients
        self._cut_after = None
        self._forgotten_at = 0.0
        self._closed = False
        target = urlsplit(address.uri)
        self._target = (target.hostname, target.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.place = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self.uri = f"bolt://{self.place}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._closed = True

    def forget(self):
        """Every connection that is open now."""
        self._forgotten_at = time.monotonic()
        time.sleep(0.1)

    def lose_commit_after(self, text):
        """The next commit of a transaction that sent `text` reaches the server, but its answer gets lost."""
        self._cut_after = text

    def saw(self, text):
        return sum(text in message for message in self.sent)

    def _accept(self):
        with self._listener:
            while not self._closed:
                if select.select([self._listener], [], [], 0.02)[0]:
                    threading.Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError):
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # closing resets
            with socket.create_connection(self._target) as server:
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                forgotten = self._relay(client, server)
            while forgotten and self.silently and client.recv(1 << 16):
                pass

    def _relay(self, client, server):
        opened = active = time.monotonic()
        doomed = False
        while not self._closed:
            ready = select.select([client, server], [], [], 0.02)[0]
            if opened < self._forgotten_at or (self.idle_seconds and time.monotonic() - active > self.idle_seconds):
                return True
            for source in ready:
                if not (data := source.recv(1 << 16)):
                    return False
                active = time.monotonic()
                if source is server:
                    client.sendall(self.rewrite(data))
                    continue
                self.sent.append(data)
                server.sendall(data)
                if self._cut_after and self._cut_after in data:
                    doomed, self._cut_after = True, None
                if doomed and COMMIT in data:
                    server.recv(1 << 16)
                    return False
        return False
