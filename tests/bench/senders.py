"""
What is measured. Each sender is a context manager that is given the bench's surroundings and a new
folder, and yields a running Sender.
"""

import contextlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import ports
import servers
from api import Api
from gateway import Gateway
from postgres import Postgres
from resolver import Resolver

RELAY = """
upstream sink {{ server {sink}; keepalive 64; keepalive_requests 1000000000; }}
server {{
    listen 127.0.0.1:{port};
    location / {{
        proxy_set_header Connection "";
        proxy_set_header webhook-id $http_idempotency_key;
        proxy_ssl_name localhost;
        proxy_ssl_protocols TLSv1.3;
        proxy_ssl_trusted_certificate {authority};
        proxy_ssl_verify on;
        proxy_pass https://sink;
    }}
}}
"""


@dataclass
class Sender:
    api: Api
    pids: list[int]  # its own, and then its store's
    relays: bool = False  # it has no applications, and signs nothing
    database: str | None = None  # the URL of its Postgres
    gateway: Gateway | None = None


def hookgate(queue):
    """With `queue` as its queue settings, and all else as shipped."""

    @contextlib.contextmanager
    def start(bench, folder):
        settings = {
            **queue(folder),
            "egress.allow_networks": ["127.0.0.0/8"],
            "egress.ca_file": bench.trusted,
        }
        with contextlib.closing(Resolver()) as resolver:
            gateway = Gateway(bench.install, folder, resolver, ["hookgate"], settings)
            with contextlib.closing(gateway):
                (folder / "hosts").write_text(bench.sink.hosts)
                gateway.start()
                yield Sender(gateway.api, [gateway.process.pid], gateway=gateway)

    return start


memory = hookgate(lambda _: {"queue": {"plugin": "memory", "max_size": "1024MiB"}})
file = hookgate(lambda folder: {"queue.path": folder / "queue.db"})


@contextlib.contextmanager
def server(bench, _folder):
    if not bench.options.server or "SERVER_TOKEN" not in os.environ:
        raise SystemExit("the row `server` needs --server, and a token in SERVER_TOKEN")
    yield Sender(Api(bench.options.server, os.environ["SERVER_TOKEN"]), bench.options.pids)


@contextlib.contextmanager
def relay(bench, folder):
    port = ports.reserve()
    http = RELAY.format(port=port, sink=bench.sink.address, authority=bench.trusted)
    with servers.nginx(folder / "nginx", http) as nginx:
        yield Sender(Api(f"http://127.0.0.1:{port}", "unchecked"), [nginx.pid], relays=True)


@contextlib.contextmanager
def _node(bench, folder, kind, store_url, store_pid):
    home = bench.work / "node"
    shutil.copytree(Path(__file__).parent / "node", home, dirs_exist_ok=True)
    install = [servers.tool("npm"), "install", "--silent", "--ignore-scripts", "--prefer-offline"]
    subprocess.run(install, cwd=home, check=True)

    port = ports.reserve()
    command = [servers.tool("node"), home / "sender.mjs", kind, str(port), store_url]
    environment = {**os.environ, "NODE_EXTRA_CA_CERTS": bench.trusted}
    with servers.running(command, folder, environment) as node:
        node.says("ready")
        yield Sender(Api(f"http://127.0.0.1:{port}", "unchecked"), [node.pid, store_pid])


@contextlib.contextmanager
def bullmq(bench, folder):
    port = ports.reserve()
    command = [servers.tool("redis-server"), "--bind", "127.0.0.1", "--port", str(port)]
    durably = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
    with servers.running(command + durably, folder) as redis:
        redis.says("Ready to accept connections")
        with _node(bench, folder, "bullmq", f"redis://127.0.0.1:{port}", redis.pid) as sender:
            yield sender


@contextlib.contextmanager
def database(**options):
    """
    Gives a server with stock settings, and a database on it. Not in the bench's folder, which the
    server's user may be unable to reach, nor in /tmp, which may be in memory.
    """
    with contextlib.closing(Postgres(under="/var/tmp")) as server:
        yield server, server.new_database(**options)


@contextlib.contextmanager
def postgres(bench, folder):
    with database() as (server, name), hookgate(lambda _: server.queue(name))(bench, folder) as it:
        yield Sender(it.api, [*it.pids, server.pid], database=server.url(name))


def _node_on_postgres(kind, **options):
    @contextlib.contextmanager
    def start(bench, folder):
        with (
            database(**options) as (server, name),
            _node(bench, folder, kind, server.url(name), server.pid) as sender,
        ):
            yield sender

    return start


pgmq = _node_on_postgres("pgmq", pgmq="webhook_delivery")
graphile = _node_on_postgres("graphile")
