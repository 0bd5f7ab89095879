"""
Producers, moody receivers and a witness, which all write in one ledger. The seed decides each
event's payload and each answer; the machine's timing decides the rest.
"""

import base64
import contextlib
import hashlib
import itertools
import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import signatures
from api import message_body, unix_time
from client import Client
from ledger import Arrival, Event, Fault, Ledger, Recorded, now
from receiver import hang_up, reply

DELAYS = [20, 60, 150]
PRODUCERS = 6
STALL = 60  # seconds with work left and no request, after which it counts as lost
AWKWARD = '"amount":10.50,"big":9007199254740993, "text":"\\u0000é\\ud83d\\ude00","big":-0'

# The signature is that of Standard Webhooks. The two other headers tell attempts apart.
SETTINGS = {
    "log.level": "info",
    "egress.allow_http": True,
    "profiles.standard.signer": {
        "plugin": "hmac",
        "sign": "{id}.{timestamp}.{body}",
        "key": "base64",
        "encoding": "base64",
        "separator": " v1,",
        "headers": {
            "webhook-id": "{id}",
            "webhook-timestamp": "{timestamp}",
            "webhook-signature": "v1,{signature}",
            "attempt": "{attempt}",
            "sent": "{timestamp_ms}",
        },
    },
    "profiles.standard.retry.delays": [f"{delay}ms" for delay in DELAYS],
    "profiles.standard.retry.jitter": 0,
    "profiles.standard.breaker_wait": "100ms",
}


def digest(body):
    return hashlib.blake2b(body, digest_size=16).digest()


class Traffic:
    def __init__(self, nodes, receive, seed, apps=6, tls=False):
        """Each application has a plain endpoint and an ordered one."""
        self.nodes, self.seed = nodes, seed
        self.ledger = Ledger(DELAYS)
        self.client = Client(nodes)  # for the test's own thread
        self.receiver = receive(self._answer, **({} if tls else {"identity": None}))
        self.secrets = {}  # lists, by endpoint
        self.apps = [f"shop-{number}" for number in range(apps)]
        self._numbers = itertools.count()
        self._hung_up = set()
        for app in self.apps:
            secret = self.new_secret(f"{app}/default")
            self.client.insist("POST", "/app", {"name": app, "uid": app, "secret": secret})
            self.add_endpoint(app, "plain")
            self.add_endpoint(app, "ordered", ordered=True)
            self.ledger.ordered.add(f"{app}/ordered")

    def random(self, *purpose):
        return random.Random(repr((self.seed, *purpose)))

    def new_secret(self, endpoint):
        self.secrets.setdefault(endpoint, []).append(signatures.new_secret())
        return self.secrets[endpoint][-1]

    def url(self, endpoint):
        return self.receiver.at("127.0.0.1", f"/{endpoint}")

    @staticmethod
    def path(endpoint):
        return "/app/" + endpoint.replace("/", "/endpoint/")

    def add_endpoint(self, app, name, **fields):
        endpoint = f"{app}/{name}"
        fields |= {"uid": name, "url": self.url(endpoint), "secret": self.new_secret(endpoint)}
        self.client.insist("POST", f"/app/{app}/endpoint", fields)

    def draft(self):
        """Enters an event in the ledger. Returns it, its application, payload and other fields."""
        number = next(self._numbers)
        chance = self.random(number)
        app, fields = chance.choice(self.apps), {}
        endpoints = [f"{app}/plain", f"{app}/ordered"]
        if chance.random() < 0.1:
            endpoints = [f"{app}/default"]
            fields["webhookUrl"] = self.url(endpoints[0])
        if chance.random() < 0.2:
            fields["eventId"] = f"event-{number}"
        size = chance.randrange(chance.choices([300, 5000, 100_000], [90, 9.8, 0.2])[0])
        filler = base64.b64encode(chance.randbytes(size)).decode()
        payload = f'{{"number":{number},{AWKWARD},"filler":"{filler}"}}'.encode()
        event = Event(number, endpoints, digest(payload), began=now())
        self.ledger.events.append(event)
        return event, app, payload, fields

    def publish(self, client):
        event, app, payload, fields = self.draft()
        stored = client.insist("POST", f"/app/{app}/msg", message_body(payload, **fields))
        event.id, event.acknowledged = stored["id"], now()
        return [event]

    def publish_batch(self, client, count=5):
        drafts = [self.draft() for _ in range(count)]
        entries = [message_body(payload, app=app, **fields) for _, app, payload, fields in drafts]
        stored = client.insist("POST", "/batch", b'{"messages":[%s]}' % b",".join(entries))
        for (event, *_), result in zip(drafts, stored["results"], strict=True):
            assert result["status"] == 202, result
            event.id, event.acknowledged = result["id"], now()
        return [event for event, *_ in drafts]

    def resend(self, client, endpoint, message):
        app, name = endpoint.split("/")
        self.ledger.resends[endpoint, message] += 1
        client.insist("POST", f"/app/{app}/msg/{message}/endpoint/{name}/resend")

    @contextlib.contextmanager
    def flowing(self, rate, ways=(), chores=()):
        """
        Publishes up to `rate` events a second. Both `ways` (more of them to publish) and `chores`
        are functions of a client. A chore returns the seconds until its next turn.
        """
        ways = [self.publish] * 12 + [self.publish_batch, *ways]
        ended = threading.Event()

        def producer(number):
            chance = self.random("producer", number)

            def produce(client):
                began = time.monotonic()
                count = len(chance.choice(ways)(client))
                return chance.expovariate(rate / PRODUCERS) * count - (time.monotonic() - began)

            return produce

        def repeat(number, chore):
            with contextlib.closing(Client(self.nodes, number)) as client:
                while not ended.wait(max(chore(client), 0)):
                    pass

        chores = [*map(producer, range(PRODUCERS)), self._witness, *chores]
        with ThreadPoolExecutor(len(chores)) as pool:
            endings = pool.map(repeat, itertools.count(), chores)
            try:
                yield
            finally:
                ended.set()
            list(endings)  # raises what a thread raised

    @contextlib.contextmanager
    def fault(self):
        """Put this around whatever may cost a gateway the results that it has not committed."""
        fault = Fault(now())
        self.ledger.faults.append(fault)
        yield
        fault.ended = now()

    def crash(self, node, meanwhile=lambda: None):
        with self.fault():
            node.api.url = None
            node.kill()
            meanwhile()
        node.start()

    def audit(self, stall=STALL):
        """Waits for the work to end, reads the history, and returns the violations."""
        self._await_end(stall)
        self.ledger.statuses.clear()
        self.ledger.history.clear()
        for endpoint in self.secrets:
            app, name = endpoint.split("/")
            for item in self.client.list(f"{self.path(endpoint)}/msg"):
                self.ledger.statuses[endpoint, item["id"]] = item["statusText"]
            for item in self.client.list(f"/app/{app}/attempt/endpoint/{name}"):
                began = round(1000 * unix_time(item["timestamp"]))
                span = began, began + item["responseDurationMs"] + 1
                recorded = Recorded(*span, item["outcome"] == "success", item["triggerType"] == 1)
                if item["outcome"] != "internal":
                    self.ledger.history[endpoint, item["msgId"]].append(recorded)
        self.client.close()
        return self.ledger.check()

    def verify(self):
        """Returns a summary, if all is well."""
        violations = self.audit()
        report = {kind: (len(texts), texts[:3]) for kind, texts in violations.items()}
        assert not violations, json.dumps(report, indent=1)
        ledger = self.ledger
        failed = sum(status == "fail" for status in ledger.statuses.values())
        return (
            f"{len(ledger.events)} events, {len(ledger.statuses)} deliveries ({failed} failed), "
            f"{len(ledger.arrivals)} requests ({ledger.repeats()} repeats)"
        )

    def _await_end(self, stall):
        def is_busy(endpoint):
            queries = (f"{self.path(endpoint)}/msg?limit=1&status={status}" for status in (1, 3))
            return any(self.client.insist("GET", query)["data"] for query in queries)

        began = now()
        for endpoint in self.secrets:
            while is_busy(endpoint):
                last = self.ledger.arrivals[-1].arrived if self.ledger.arrivals else 0
                if now() - max(began, last) > 1000 * stall:
                    return
                time.sleep(0.05)

    def _witness(self, client):
        """Asks about the newest arrival, whose result is the likeliest to be lost."""
        for arrival in self.ledger.arrivals[-3:-2]:
            app = arrival.endpoint.split("/")[0]
            listed = client.offer("GET", f"/app/{app}/msg/{arrival.id}/endpoint")
            for item in listed.json.get("data", []) if listed else []:
                if item["statusText"] == "success":
                    key = f"{app}/{item.get('uid') or 'default'}", arrival.id
                    self.ledger.witnessed.setdefault(key, now())
        return 0.03

    def _is_signed(self, endpoint, request):
        signed = request.header("webhook-id"), request.header("webhook-timestamp"), request.body
        given = set(request.header("webhook-signature").split())
        for secret in reversed(self.secrets[endpoint]):
            given.discard(signatures.standard_headers(secret, *signed)["webhook-signature"])
            if not given:
                return True
        return False

    def _answer(self, peer, request):
        self.receiver.requests.clear()  # the ledger keeps less
        endpoint, attempt = request.target[1:], int(request.header("attempt"))
        message, body = request.header("webhook-id"), digest(request.body)
        chance = self.random(endpoint, body)
        failures = chance.choices([0, 1, 2, len(DELAYS) + 1], [94, 4, 1.5, 0.5])[0]
        answer = 200 if attempt > failures else chance.choice([400, 500, 503])
        if chance.random() < 0.01 and (endpoint, message) not in self._hung_up:
            self._hung_up.add((endpoint, message))
            answer = None

        signed, sent = self._is_signed(endpoint, request), int(request.header("sent"))
        arrival = Arrival(endpoint, message, body, signed, attempt, sent, now(), answer)
        self.ledger.arrivals.append(arrival)
        if chance.random() < 0.05:
            time.sleep(0.05)
        if answer:
            peer.sendall(reply(answer, chance.randbytes(chance.choice([0, 0, 0, 40]))))
        else:
            hang_up(peer, request)
