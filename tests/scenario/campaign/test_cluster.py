"""Three nodes under load, while they, their database and the network between them fail."""

import contextlib
import os
import signal
import time
from collections import Counter

import pytest

from nodes import Nodes
from relay import Relay
from traffic import SETTINGS, Traffic

LEASE = 10


@pytest.fixture
def relay(own_server):
    with contextlib.closing(Relay(own_server)) as network:
        yield network


@contextlib.contextmanager
def frozen(*pids):
    def tell(number):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    tell(signal.SIGSTOP)
    try:
        yield
    finally:
        tell(signal.SIGCONT)


@pytest.mark.long
def test_three_nodes(own_server, relay, serve, receive, seed, size, result):
    database = own_server.new_database()
    direct, relayed = (Nodes(serve, own_server, database, way) for way in (None, relay))
    three = [each.new(SETTINGS) for each in (direct, direct, relayed)]
    for node in three:
        node.start()
    traffic = Traffic(three, receive, seed, apps=12)
    chance = traffic.random("faults")
    longest = size(1, 1.5 * LEASE)

    def linger():
        time.sleep(chance.uniform(0, longest))

    def kills():
        traffic.crash(chance.choice(three))

    def stops():
        node = chance.choice(three)
        node.api.url = None
        node.restart()

    def node_freezes():
        with traffic.fault(), frozen(chance.choice(three).process.pid):
            linger()

    def database_crashes():
        with traffic.fault():
            own_server.crash()
            own_server.start()

    def database_freezes():
        with traffic.fault(), frozen(own_server.pid), frozen(*own_server.backends):
            linger()

    def silences():
        with traffic.fault(), relay.silence():
            linger()

    def cuts():
        for _ in range(5):
            time.sleep(chance.uniform(0, 0.2))
            relay.cut()

    others = [stops, node_freezes, database_crashes, database_freezes, silences, cuts]
    plan = [kills] * size(2, 100) + others * size(1, 10)
    chance.shuffle(plan)
    with traffic.flowing(rate=40):
        for fault in plan:
            time.sleep(chance.expovariate(1 / size(0.3, 3)))
            fault()
    counts = Counter(fault.__name__.replace("_", " ") for fault in plan)
    result(f"{', '.join(f'{count} {name}' for name, count in counts.items())}: {traffic.verify()}")
