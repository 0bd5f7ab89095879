"""Every feature at once, for a long time: the guarantees hold, and nothing grows."""

import functools
import json
import signal
import statistics
import time
from datetime import datetime, timezone

import pytest

import wait
from api import Api, message_body
from ledger import now
from receiver import hang, reply
from traffic import SETTINGS, Traffic

MIB = 1 << 20
SOAKING = {
    **SETTINGS,
    "encryption_key": "a key for the soak, of 32 characters or more",
    "profiles.standard.retention.payload": "1m",
    "profiles.standard.timeout": "5s",
}


def iso(unix_ms):
    return datetime.fromtimestamp(unix_ms / 1000, timezone.utc).isoformat()


class Operator:
    """What people do to a gateway besides publishing. Each method is a chore of Traffic's."""

    def __init__(self, traffic, gateway, receive):
        self.feed, self._iterator = [], ""
        self._traffic, self._gateway = traffic, gateway
        self._chance = traffic.random("operator")
        self._strangers = [receive(200), receive(500), receive(hang), receive(listening=False)]
        traffic.ledger.replayed.add("shop-0/plain")

        token = json.dumps({"access_token": "an-access-token", "expires_in": 5}).encode()
        self.issuer = receive(reply(200, token))
        oauth = {"tokenUrl": self.issuer.url, "clientId": "shop", "clientSecret": "a-secret"}
        traffic.client.insist("PATCH", traffic.path("shop-1/plain"), {"auth": {"oauth2": oauth}})

    def chores(self):
        names = ["reload", "rotate", "pause", "resend", "recover", "browse", "follow", "churn"]
        return [getattr(self, name) for name in names]

    def _endpoint(self):
        return self._chance.choice(list(self._traffic.secrets))

    def reload(self, _client):
        self._gateway.process.signal(signal.SIGHUP)
        return 7

    def rotate(self, client):
        endpoint = self._endpoint()
        body = {"key": self._traffic.new_secret(endpoint), "gracePeriodSeconds": 5}
        client.insist("POST", f"{self._traffic.path(endpoint)}/secret/rotate", body)
        return 2

    def pause(self, client):
        path = self._traffic.path(self._endpoint())
        client.insist("PATCH", path, {"paused": True})
        time.sleep(1)
        client.insist("PATCH", path, {"paused": False})
        return 1

    def resend(self, client):
        for arrival in self._traffic.ledger.arrivals[-1:]:
            if arrival.endpoint not in self._traffic.ledger.ordered:
                self._traffic.resend(client, arrival.endpoint, arrival.id)
        return 0.5

    def recover(self, client):
        path = self._traffic.path("shop-0/plain")
        client.insist("POST", f"{path}/recover", {"since": iso(now() - 20_000)})
        return 10

    def browse(self, client):
        """As a customer, with a token of the application's own."""
        app = self._chance.choice(self._traffic.apps)
        token = client.insist("POST", f"/auth/app-portal-access/{app}", {})["token"]
        customer = Api(self._gateway.api.url, token)
        for path in ["msg", "endpoint", "endpoint/plain/stats", "attempt/endpoint/ordered"]:
            customer.get(f"/app/{app}/{path}")
        client.insist("GET", "/overview/traffic")
        return 3

    def follow(self, client):
        page = client.insist("GET", f"/app/shop-2/feed?limit=250&iterator={self._iterator}")
        self.feed += [message["id"] for message in page["data"]]
        self._iterator = page["iterator"] or ""
        return 0.3 if page["done"] else 0

    def churn(self, client):
        """A short-lived application, with receivers that answer, fail, hang and refuse."""
        path = "/app/" + client.insist("POST", "/app", {"name": "Passing"})["id"]
        for stranger in self._strangers:
            stranger.requests.clear()
            client.insist("POST", f"{path}/endpoint", {"url": stranger.url})
        for _ in range(3):
            client.insist("POST", f"{path}/msg", message_body())
        time.sleep(0.5)
        client.insist("POST", f"{path}/msg/expunge-all-contents")
        client.insist("DELETE", path)
        return 3


def through_the_outbox(traffic, postgres, database):
    def publish(client):
        drafts = [traffic.draft() for _ in range(10)]
        calls = [
            f"""SELECT hookgate.publish('{app}', 'charge.paid', '{payload.decode()}',
                    webhook_url => nullif('{fields.get("webhookUrl", "")}', ''));"""
            for _, app, payload, fields in drafts
        ]
        ids = postgres.sql(database, f"BEGIN; {''.join(calls)} COMMIT").split()
        # Among events that come by HTTP, one has its place from when a node has taken it.
        for (event, app, *_), message in zip(drafts, ids, strict=True):
            ask = functools.partial(client.offer, "GET", f"/app/{app}/msg/{message}")
            wait.until(lambda ask=ask: getattr(ask(), "status", 0) == 200, "the intake")
            event.id, event.acknowledged = message, now()
        return [event for event, *_ in drafts]

    return publish


@pytest.mark.long
@pytest.mark.parametrize("kind", ["file", "postgres"])
def test_soak(request, serve, receive, seed, size, result, kind):
    gateway = serve(request.getfixturevalue(f"{kind}_queue"), settings=SOAKING)
    traffic, seconds = Traffic([gateway], receive, seed, tls=True), size(4, 1200)
    operator, ways, samples = Operator(traffic, gateway, receive), [], []
    if kind == "postgres":
        ways = [through_the_outbox(traffic, *map(request.getfixturevalue, [kind, "database"]))]

    with traffic.flowing({"file": 80, "postgres": 30}[kind], ways, operator.chores()):
        for _ in range(120):
            time.sleep(seconds / 120)
            samples.append((gateway.process.memory() / MIB, gateway.process.descriptors))
    while not operator.follow(traffic.client):
        pass
    summary = traffic.verify()

    followed = [each.id for each in traffic.ledger.events if each.endpoints[0].startswith("shop-2")]
    assert sorted(operator.feed) == sorted(followed)
    assert operator.issuer.requests
    assert "reloaded the configuration" in gateway.process.output

    quarters = (zip(*samples[at : at + 30], strict=True) for at in range(0, 120, 30))
    memory, descriptors = zip(*(map(statistics.median, each) for each in quarters), strict=True)
    result(
        f"{seconds} s: {summary}; by quarter, {' '.join(f'{each:.1f}' for each in memory)} MiB "
        f"and {' '.join(f'{each:.0f}' for each in descriptors)} descriptors"
    )
    # Caches fill during the first half, and in a short run they are filling still.
    assert memory[3] <= memory[2] + size(16, 2)
    assert descriptors[3] <= descriptors[1] + size(100, 20)
