"""Several nodes on one Postgres database, of which one is killed, frozen or has a wrong clock."""

import itertools
import signal
import time

import pytest

from api import unix_time
from gateway import delays
from nodes import sender, through
from receiver import Gate


@pytest.mark.long
def test_a_killed_nodes_work_moves_in_time_and_in_order(nodes, receive):
    gate = Gate()
    receiver = receive(200, 200, gate, 200)
    both = killed, survivor = nodes.start(2)
    app = nodes.app_of(killed, receive())
    app.endpoint(receiver.url, ordered=True)
    published = [through(node, app).publish() for node in both * 5]
    receiver.received(3)

    killed.kill()
    assert nodes.sql("SELECT max(expires_at) <= clock_timestamp() + '10 s' FROM nodes") == "t"
    published.append(through(survivor, app).publish())
    arrived = [(each.header("webhook-id"), sender(each)) for each in receiver.received(12)]
    assert arrived[:3] == list(zip(published[:3], itertools.repeat(killed.name)))
    assert arrived[3:] == list(zip(published[2:], itertools.repeat(survivor.name)))
    gate.open()


@pytest.mark.long
def test_a_node_that_was_frozen_past_its_lease_changes_nothing(nodes, receive):
    late_failure = Gate(500)
    receiver = receive(late_failure, 200)
    frozen, other = nodes.start(2, {"profiles.standard.concurrency": 1, **delays("1ms")})
    app = nodes.app_of(frozen, receive(), webhookUrl=receiver.url)
    published = [app.publish() for _ in range(5)]
    receiver.received()

    frozen.process.freeze()
    try:
        late_failure.open()
        receiver.received(6)
        nodes.await_idle()
    finally:
        frozen.process.signal(signal.SIGCONT)

    frozen.process.says("attempt 1 of .* failed")
    nodes.await_balance()
    for message in published:
        assert [each["outcome"] for each in app.attempts(message)] == ["success"]
        assert app.settled(message) == {"default": "success"}
    assert [sender(each) for each in receiver.requests] == [frozen.name] + [other.name] * 5


def test_a_node_with_a_fast_clock_follows_the_databases(nodes, receive, machine):
    machine.state.clock_offset_s = 600
    probe, refusing = receive(), receive(500)
    settings = {**delays("5m"), "profiles.standard.retry.jitter": 0}
    began = time.time()
    [right] = nodes.start(1, settings)
    [fast] = nodes.start(1, settings, environment=machine.environment)
    assert unix_time(fast.process.says(r"(\S+) .*opened")[1]) > began + 599
    assert unix_time(fast.process.says(r"(\S+) .*ready on")[1]) < time.time() + 1

    for holder, publisher in [(right, fast), (fast, right)]:
        app = through(publisher, nodes.app_of(holder, probe, webhookUrl=refusing.url))
        message = app.publish()
        app.attempts(message)
        assert began - 1 < int(refusing.requests[-1].header("webhook-timestamp")) < time.time() + 1
        assert (
            began + 299 < unix_time(app.deliveries(message)[0]["nextAttempt"]) < time.time() + 301
        )

    right.stop()
    nodes.await_balance()
    app = through(fast, app)
    app.settled(app.publish(webhookUrl=probe.url))
    assert len(refusing.requests) == 2
