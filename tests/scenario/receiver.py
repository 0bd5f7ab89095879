"""
A scripted receiver on loopback, over TLS or plain TCP, that records all that reaches it.

Its script has a step for each request, and the last step repeats. A step is a status code, the
bytes to send, or a function that is given the socket and the request and does as it likes.
"""

import contextlib
import ipaddress
import socket
import ssl
import threading

import wait
import wire


def reply(status, body=b"", headers=None):
    return wire.encode(f"HTTP/1.1 {status} Scripted", headers or {}, body)


def hang(peer, _request):
    """Says nothing, until the sender gives up or the receiver is closed."""
    peer.recv(1)


def hang_up(peer, _request):
    peer.shutdown(socket.SHUT_RDWR)


def drip(first, then):
    """Sends `first`, and `then` every 20 ms, until the sender hangs up."""

    def step(peer, _request):
        peer.sendall(first)
        peer.settimeout(0.02)
        while True:
            try:
                peer.recv(1)
                return
            except TimeoutError:
                peer.sendall(then)

    return step


class Gate:
    """A step that holds its requests until open() is called, and then answers."""

    def __init__(self, status=200):
        self._status = status
        self._opened = threading.Event()

    def open(self):
        self._opened.set()

    def __call__(self, peer, _request):
        self._opened.wait(wait.PATIENCE)
        peer.sendall(reply(self._status))


class Receiver:
    protocols = ("http/1.1",)

    def __init__(self, script, identity, address="127.0.0.1", port=0, listening=True):
        """With no `identity` it speaks plain HTTP. Until it listens, its port refuses."""
        host = ipaddress.ip_address(address)
        assert host.is_loopback
        self.script = list(script) or [200]
        self.requests = []
        self.connections = 0
        self._peers = set()
        self._closed = False
        self._lock = threading.Lock()
        self._tls = identity and self._context(identity)
        self._socket = socket.socket(socket.AF_INET6 if host.version == 6 else socket.AF_INET)
        self._socket.bind((address, port))
        self._host = f"[{address}]" if host.version == 6 else address
        self.port = self._socket.getsockname()[1]
        self.url = self.at(self._host)
        self._acceptor = threading.Thread(target=self._accept)
        if listening:
            self.listen()

    def at(self, host, target="/hook"):
        """Its URL, by another name or path."""
        return f"{'https' if self._tls else 'http'}://{host}:{self.port}{target}"

    def listen(self):
        self._socket.listen(1024)
        self._acceptor.start()

    def received(self, count=1):
        """Waits for `count` requests, and returns all that have come."""
        wait.until(lambda: len(self.requests) >= count, f"{count} requests at {self.url}")
        return list(self.requests)

    @property
    def open_connections(self):
        return len(self._peers)

    def close(self):
        if self._acceptor.is_alive():
            self._socket.shutdown(socket.SHUT_RDWR)
            self._acceptor.join()
        self._socket.close()
        with self._lock:
            self._closed = True
            for peer in self._peers:
                with contextlib.suppress(OSError):
                    socket.socket.shutdown(peer, socket.SHUT_RDWR)  # beneath TLS, which is in use

    def _context(self, identity):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(identity.cert, identity.key)
        context.set_alpn_protocols(self.protocols)
        return context

    def _accept(self):
        while True:
            try:
                peer, _ = self._socket.accept()
            except OSError:
                return
            self.connections += 1
            threading.Thread(target=self._attend, args=[peer], daemon=True).start()

    def _attend(self, peer):
        with contextlib.suppress(OSError):
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                peer = self._tls.wrap_socket(peer, server_side=True)
            with self._lock:
                self._peers.add(peer)
            if not self._closed:  # as it may have been during the handshake
                self._converse(peer)
        with self._lock:
            self._peers.discard(peer)
        peer.close()

    def _converse(self, peer):
        with peer.makefile("rb") as stream:
            while request := wire.read(stream):
                step = self._record(request)
                if callable(step):
                    step(peer, request)
                else:
                    peer.sendall(reply(step) if isinstance(step, int) else step)

    def _record(self, request):
        """Returns the step that answers it."""
        with self._lock:
            step = self.script[min(len(self.requests), len(self.script) - 1)]
            self.requests.append(request)
            return step
