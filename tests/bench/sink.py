"""
The receiver: nginx, over HTTPS. It logs the id and time of every request, and all of those that
come to /sample. It answers with the id, which makes its reply an acknowledgement through a relay.
"""

import contextlib
import json
import os
import time

import ports
import servers
import wait
import wire

ORIGINS = 2000

HTTP = """
log_format arrival '$http_webhook_id $msec';
log_format sample escape=json
    '{{"webhook-id":"$http_webhook_id","webhook-timestamp":"$http_webhook_timestamp",'
    '"webhook-signature":"$http_webhook_signature","body":"$request_body"}}';
upstream itself {{ server 127.0.0.1:{inner_port}; keepalive 16; }}
server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate {identity.cert};
    ssl_certificate_key {identity.key};
    ssl_protocols TLSv1.3;
    access_log arrivals.log arrival buffer=256k flush=100ms;
    location / {{ return 200 '{{"id":"$http_webhook_id"}}'; }}
    location /slow {{ echo_sleep 0.1; echo ok; }}
    # nginx reads a body only in order to pass it on.
    location /sample {{
        access_log samples.log sample;
        access_log arrivals.log arrival;
        proxy_set_header Connection "";
        proxy_pass http://itself;
    }}
}}
server {{ listen 127.0.0.1:{inner_port}; return 204; }}
"""


@contextlib.contextmanager
def start(folder, identity):
    port = ports.reserve()
    http = HTTP.format(port=port, inner_port=ports.reserve(), identity=identity)
    with (
        servers.nginx(folder, http),
        open(folder / "arrivals.log") as arrivals,
        open(folder / "samples.log") as samples,
    ):
        yield Sink(port, arrivals, samples)


class Sink:
    """arrivals() and samples() give what has come since they were last called."""

    def __init__(self, port, arrivals, samples):
        self.address = f"127.0.0.1:{port}"
        self.hosts = "".join(f"127.0.0.1 {number}.hooks.test\n" for number in range(ORIGINS))
        self._port = port
        self._arrivals = arrivals
        self._samples = samples

    def origin(self, number):
        """Another name for it, which `hosts` gives."""
        return f"{number}.hooks.test:{self._port}"

    def arrivals(self, count):
        """Waits for `count`, as long as they keep coming. Returns each one's id and Unix time."""
        parts, seen = [], 0
        while seen < count:
            time.sleep(0.1)  # so as to take no processor from the sender
            parts.append(wait.until(self._arrivals.read, f"the last {count - seen} deliveries"))
            seen += parts[-1].count("\n")
        return [(name, float(at)) for name, at in map(str.split, "".join(parts).splitlines())]

    def skip(self):
        """Passes over the arrivals so far."""
        self._arrivals.seek(0, os.SEEK_END)

    def samples(self):
        requests = []
        for fields in map(json.loads, self._samples):
            body = fields.pop("body").encode()
            requests.append(wire.Message("POST /sample", list(fields.items()), body))
        return requests
