"""HTTP/1.1 as it is on the wire: headers keep their order and letter case, and bodies are bytes."""

import json
from dataclasses import dataclass


@dataclass
class Message:
    """A request or a reply."""

    line: str
    headers: list[tuple[str, str]]
    body: bytes = b""

    def header(self, name):
        """The value of a header that may appear once, or None."""
        values = [value for key, value in self.headers if key.lower() == name.lower()]
        assert len(values) <= 1, f"{name} is repeated"
        return values[0] if values else None

    @property
    def method(self):
        return self.line.split(" ")[0]

    @property
    def target(self):
        return self.line.split(" ")[1]

    @property
    def status(self):
        return int(self.line.split(" ")[1])

    @property
    def json(self):
        return json.loads(self.body.decode())


def read(stream, *, with_body=True):
    """The next message, or None if the stream ends before all of it has come."""
    lines = []
    while (line := stream.readline()) != b"\r\n":
        if not line.endswith(b"\n"):
            return None
        lines.append(line.decode("latin-1").removesuffix("\r\n"))
    fields = (line.partition(":") for line in lines[1:])
    message = Message(lines[0], [(name, value.strip()) for name, _, value in fields])
    size = int(message.header("content-length") or 0) if with_body else 0
    message.body = stream.read(size)
    return message if len(message.body) == size else None


def encode(line, headers, body=b""):
    """Adds a Content-Length unless `headers` has one. A header whose value is None is left out."""
    fields = {"Content-Length": len(body), **headers}
    lines = [line, *(f"{name}: {value}" for name, value in fields.items() if value is not None)]
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body
