"""A client that does as an SDK behind a balancer would: it repeats what fails at the next node."""

import contextlib
import itertools
import uuid

import wait
from api import Connection

PATIENCE = 180
REPLY_TIMEOUT = 5  # for a frozen node


class Client:
    """For one thread."""

    def __init__(self, nodes, first=0):
        self.refusals = 0
        self._turns = itertools.islice(itertools.cycle(nodes), first, None)
        self._api = self._connection = None

    def close(self):
        self._connection = self._connection and self._connection.close()

    def offer(self, method, path, body=b"", key=None):
        """One try. Returns the reply, or None if there was none or it was a 503."""
        reply = None
        with contextlib.suppress(ConnectionError, TimeoutError):
            if self._connection or self._connect():
                request = self._api.encode(method, path, body, {"Idempotency-Key": key})
                self._connection.send(request)
                reply = self._connection.reply()
        if reply and reply.status != 503:
            return reply
        if reply:
            assert reply.header("retry-after")
            self.refusals += 1
        self.close()
        return None

    def insist(self, method, path, body=b"", key=None):
        """Returns the JSON of a reply that must be a 2xx."""
        key = key or (uuid.uuid4() if method == "POST" else None)
        reply = wait.until(lambda: self.offer(method, path, body, key), path, PATIENCE)
        assert reply.status < 300, f"{method} {path}: {reply.status} {reply.body[:500]}"
        return reply.json if reply.body else None

    def list(self, path):
        """The items of every page, without their content."""
        path, iterator = f"{path}?with_content=false&limit=250", ""
        while True:
            page = self.insist("GET", path + iterator)
            yield from page["data"]
            if page["done"]:
                return
            iterator = f"&iterator={page['iterator']}"

    def _connect(self):
        self._api = next(self._turns).api
        if url := self._api.url:  # a node that is down has none: its port may be another program's
            self._connection = Connection(url)
            self._connection.socket.settimeout(REPLY_TIMEOUT)
        return self._connection
