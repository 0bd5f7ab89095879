"""The routes, read from the table that the gateway is built with."""

import re
from dataclasses import dataclass
from pathlib import Path

API_SOURCES = Path(__file__).parent / "../../core/api"


@dataclass
class Route:
    method: str
    path: str
    flags: set[str]

    def __str__(self):
        return f"{self.method} {self.path}"

    @property
    def is_open(self):
        return any(flag.startswith("HG_MAY_") for flag in self.flags)

    def status(self, api, names):
        path = re.sub(r"\{(\w+)\}", lambda name: names.get(name[1], "x"), self.path)
        reply = api.request(self.method, path, {} if "HG_ROUTE_BODY" in self.flags else b"")
        assert reply.status < 400 or "detail" in reply.json
        return reply.status


def all_routes():
    source = (API_SOURCES / "routes.c").read_text()
    macros = dict(re.findall(r"^#define (\w+) (.*)$", source, re.MULTILINE), HG_AT_ROOT='""')
    table = re.search(r"routes\[\] = \{(.*?)\n\};", source, re.DOTALL)[1]

    def expand(text):
        parts = re.findall(r'"([^"]*)"|(\w+)', text)
        return "".join(expand(macros[name]) if name else literal for literal, name in parts)

    rows = re.findall(r'\{"([A-Z]+)",\s+([^,]+),\s+\w+,\s+([^}]*)\}', table)
    assert len(rows) == len(re.findall(r"^    \{", table, re.MULTILINE)) > 25
    return [Route(verb, expand(path), set(re.findall(r"\w+", rest))) for verb, path, rest in rows]


def guarded_routes():
    return [route for route in all_routes() if "HG_ROUTE_PUBLIC" not in route.flags]
