"""Several nodes on one Postgres database, while all of them are well."""

import itertools
import signal
import time

import wait
from api import message_body, unix_time
from gateway import delays
from nodes import await_all, sender, through, times_sent
from receiver import Gate, reply


def test_a_node_reads_what_another_has_just_written(nodes, receive):
    receiver = receive()
    one, other = nodes.start(2)
    for _ in range(10):
        app = one.api.app()
        there = through(other, app)
        endpoint = app.endpoint(receiver.url)
        message = there.publish()
        assert app.settled(message) == {endpoint: "success"}

        other.api.call("DELETE", f"{app.path}/endpoint/{endpoint}", expect=204)
        assert there.deliveries(app.publish()) == []
        one.api.call("DELETE", app.path, expect=204)
        other.api.call("POST", f"{app.path}/msg", message_body(), expect=404)
        one, other = other, one


def test_one_idempotency_key_at_two_nodes_at_once_makes_one_message(nodes):
    both = nodes.start(2)
    app = both[0].api.app()
    with both[0].api.connect() as one, both[1].api.connect() as other:
        for key in range(30):
            headers = {"Idempotency-Key": f"key-{key}"}
            request = app.api.encode("POST", f"{app.path}/msg", message_body(), headers)
            one.send(request)
            other.send(request)
            assert one.reply().json["id"] == other.reply().json["id"]
    assert len(app.messages()) == 30


def test_a_backlog_spreads_as_nodes_come_and_go_and_nothing_is_sent_twice(nodes, receive):
    senders = set()

    def answer(peer, request):
        senders.add(sender(request))
        time.sleep(0.2 if len(senders) < 3 else 0)  # every hand-over meets requests under way
        peer.sendall(reply(200))

    receiver = receive(answer, identity=None)
    settings = {"egress.allow_http": True, "profiles.standard.concurrency": 1}
    [first] = nodes.start(1, settings)
    apps = [first.api.app(webhookUrl=receiver.url) for _ in range(40)]
    published = [message for app in apps for message in app.publish_many(50)]

    joined = [nodes.new(settings), nodes.new(settings)]
    for node in joined:
        node.start()

    def all_send():
        published.extend(app.publish() for app in apps[: 40 * (len(senders) < 3)])
        return len(senders) == 3

    wait.until(all_send, "every node to send")
    first.stop()
    nodes.await_idle()
    assert times_sent(receiver) == dict.fromkeys(published, 1)


def test_a_stopping_node_hands_over_each_slot_as_it_drains(nodes, receive):
    gate, probe = Gate(), receive()
    slow = receive(gate)
    leaving, staying = nodes.start(2)
    held = nodes.app_of(leaving, probe, webhookUrl=slow.url)
    others = [through(staying, nodes.app_of(leaving, probe)) for _ in range(6)]
    message = held.publish()
    slow.received()

    leaving.process.signal(signal.SIGTERM)
    leaving.process.says("waiting for 1 attempts")
    probe.requests.clear()
    for app in others:  # some may share the slot that has not drained
        app.publish(webhookUrl=probe.url)
    assert sender(probe.received()[0]) == staying.name
    assert leaving.process.running

    gate.open()
    assert leaving.process.finish() == 0
    assert through(staying, held).settled(message) == {"default": "success"}
    assert len(slow.requests) == 1
    assert {sender(each) for each in probe.received(len(others))} == {staying.name}


def test_a_rate_holds_for_the_sum_over_the_nodes(nodes, receive):
    receiver = receive()
    both = nodes.start(2)
    app = both[0].api.app(webhookUrl=receiver.url, throttleRate=20)
    published = [through(node, app).publish() for node in both * 12]

    attempts = [attempt for message in published for attempt in app.attempts(message)]
    starts = sorted(round(1000 * unix_time(each["timestamp"])) for each in attempts)
    assert len(starts) == len(published)
    assert min(later - earlier for earlier, later in itertools.pairwise(starts)) >= 50


def test_a_suspended_lane_shows_through_any_node_and_stays_so_when_it_moves(nodes, receive):
    dead, mended = receive(500), receive()
    settings = {"profiles.standard.breaker_wait": "1h", **delays(*["1ms"] * 9)}
    holder, other = nodes.start(2, settings)
    app = through(other, nodes.app_of(holder, mended, webhookUrl=dead.url))
    published = app.publish_many(40)
    endpoint = f"{app.path}/endpoint/default"

    wait.until(lambda: other.api.get(endpoint)["lane"]["state"] == "suspended", "the breaker")
    assert holder.api.get(endpoint)["lane"]["reason"] == "the receiver answered 500"
    holder.stop()
    app.settled(app.publish(webhookUrl=mended.url))
    assert other.api.get(endpoint)["lane"]["state"] == "suspended"

    other.api.call("PATCH", endpoint, {"url": mended.url}, expect=200)
    await_all(mended, published)
    assert {sender(each) for each in dead.requests} == {holder.name}


def test_nodes_that_start_together_make_the_schema_once(nodes):
    started = nodes.start(4)
    assert sum(": created" in node.process.output for node in started) == 1


def test_a_newer_schema_is_refused(nodes):
    nodes.start(1)
    nodes.sql("INSERT INTO migrations VALUES (999)")
    process = nodes.new().launch()
    assert process.finish() == 1
    assert "is at version 999" in process.output
