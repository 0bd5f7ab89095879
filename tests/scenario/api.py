"""A client of the gateway's API, from a bare connection up to an application's resources."""

import json
import socket
from datetime import datetime
from urllib.parse import urlsplit

import wait
import wire

PAYLOAD = b'{"amount":1050}'


def message_body(payload=PAYLOAD, **fields):
    """A request to publish, with the payload's bytes set into it as they are."""
    rest = json.dumps({"eventType": "charge.paid", **fields})
    return b'{"payload":' + payload + b"," + rest[1:].encode()


def unix_time(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


class Connection:
    def __init__(self, url, tls=None):
        parts = urlsplit(url)
        self.socket = socket.create_connection((parts.hostname, parts.port), wait.PATIENCE)
        if parts.scheme == "https":
            self.socket = tls.wrap_socket(self.socket, server_hostname=parts.hostname)
        self._stream = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._stream.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def reply(self, *, with_body=True):
        """The next reply, or None if the server has hung up."""
        try:
            return wire.read(self._stream, with_body=with_body)
        except ConnectionResetError:
            return None


class Api:
    def __init__(self, url, token):
        self.url = url
        self.token = token
        self.tls = None
        self.secrets = {token}  # each that has passed through, to be looked for in the log

    def connect(self):
        return Connection(self.url, self.tls)

    def encode(self, method, path, body=b"", headers=None):
        """`body` is bytes, or a value to send as JSON."""
        if not isinstance(body, bytes):
            self._note_secret(body, "secret")
            body = json.dumps(body).encode()
        fields = {
            "Host": urlsplit(self.url).netloc,
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json" if body else None,
            **(headers or {}),
        }
        target = path if path == "/metrics" else f"/api/v1{path}"
        return wire.encode(f"{method} {target} HTTP/1.1", fields, body)

    def request(self, method, path, body=b"", headers=None):
        with self.connect() as connection:
            connection.send(self.encode(method, path, body, headers))
            reply = connection.reply(with_body=method != "HEAD")
        assert reply, f"{method} {path} got no reply"
        return reply

    def call(self, method, path, body=b"", *, expect):
        """Checks the reply's status, and returns its JSON."""
        reply = self.request(method, path, body)
        assert reply.status == expect, f"{method} {path}: {reply.status} {reply.body[:500]}"
        value = reply.json if reply.body else None
        self._note_secret(value, "key")
        return value

    def get(self, path):
        return self.call("GET", path, expect=200)

    def list(self, path):
        """The items of every page."""
        path += "&limit=250" if "?" in path else "?limit=250"
        page = self.get(path)
        items = page["data"]
        while not page["done"]:
            page = self.get(f"{path}&iterator={page['iterator']}")
            items += page["data"]
        return items

    def app(self, **fields):
        created = self.call("POST", "/app", {"name": "Merchant", **fields}, expect=201)
        return Application(self, created["id"])

    def _note_secret(self, value, field):
        if isinstance(value, dict) and isinstance(value.get(field), str):
            self.secrets.add(value[field].removeprefix("whsec_"))


class Application:
    def __init__(self, api, app_id):
        self.api = api
        self.id = app_id
        self.path = f"/app/{app_id}"

    def endpoint(self, url, **fields):
        """Creates one, and returns its id."""
        body = {"url": url, **fields}
        return self.api.call("POST", f"{self.path}/endpoint", body, expect=201)["id"]

    def secret(self, endpoint="default"):
        return self.api.get(f"{self.path}/endpoint/{endpoint}/secret")["key"]

    def portal(self, **fields):
        """The API, with a new token for this application alone."""
        path = f"/auth/app-portal-access/{self.id}"
        client = Api(self.api.url, self.api.call("POST", path, fields, expect=200)["token"])
        self.api.secrets.add(client.token)
        return client

    def publish(self, payload=PAYLOAD, **fields):
        """Returns the message's id."""
        body = message_body(payload, **fields)
        return self.api.call("POST", f"{self.path}/msg", body, expect=202)["id"]

    def publish_many(self, count, payload=PAYLOAD):
        """Returns the ids. The requests go on several connections, so that they share commits."""
        request = self.api.encode("POST", f"{self.path}/msg", message_body(payload))
        connections = [self.api.connect() for _ in range(min(count, 25))]
        ids = []
        while batch := connections[: count - len(ids)]:
            for connection in batch:
                connection.send(request)
            for connection in batch:
                reply = connection.reply()
                assert reply.status == 202, reply.body
                ids.append(reply.json["id"])
        for connection in connections:
            connection.close()
        return ids

    def resend(self, message, endpoint="default"):
        path = f"{self.path}/msg/{message}/endpoint/{endpoint}/resend"
        assert self.api.call("POST", path, expect=202) == {}

    def messages(self):
        return self.api.list(f"{self.path}/msg")

    def deliveries(self, message):
        return self.api.list(f"{self.path}/msg/{message}/endpoint")

    def attempts(self, message, count=1, seconds=wait.PATIENCE):
        """Waits for `count` attempts to be recorded, and returns all of them, oldest first."""

        path = f"{self.path}/attempt/msg/{message}"
        wait.until(lambda: len(self.api.list(path)) >= count, f"{count} attempts", seconds)
        return self.api.list(path)[::-1]

    def settled(self, message):
        """Waits for all of its deliveries to end. Returns how each did, by endpoint."""

        def states():
            return {item["id"]: item["statusText"] for item in self.deliveries(message)}

        wait.until(lambda: set(states().values()) <= {"success", "fail"}, "its deliveries to end")
        return states()
