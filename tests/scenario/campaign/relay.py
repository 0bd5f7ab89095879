"""A network between a node and the tests' database, which can be cut or can go silent."""

import contextlib
import socket
import threading

from postgres import Postgres


class Relay:
    url, queue = Postgres.url, Postgres.queue

    def __init__(self, postgres):
        self._target = ("127.0.0.1", postgres.port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = set()
        self._open = threading.Event()
        self._open.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Whatever is on its way is lost: a request, or the reply to one that took effect."""
        for each in list(self._sockets):
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def silence(self):
        """What is sent meanwhile arrives afterwards, even if its sender has given up."""
        self._open.clear()
        try:
            yield
        finally:
            self._open.set()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._attend, args=[near], daemon=True).start()

    def _attend(self, near):
        with contextlib.suppress(OSError), near, socket.create_connection(self._target) as far:
            self._sockets |= {near, far}
            back = threading.Thread(target=self._carry, args=[far, near], daemon=True)
            back.start()
            self._carry(near, far)
            back.join()
            self._sockets -= {near, far}

    def _carry(self, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self._open.wait()
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
