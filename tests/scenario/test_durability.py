"""What was acknowledged is delivered, whatever becomes of the process."""

import signal
import stat
import time
from collections import Counter

import pytest

import wait
from api import unix_time
from gateway import delays
from load import publishing
from receiver import Gate, hang


def run_under_load(gateway, receiver, interrupt):
    """Checks that all that was acknowledged arrives intact. Returns how often each id came."""
    app, acknowledged = gateway.api.app(webhookUrl=receiver.url), {}
    for _ in range(3):
        with publishing(app, at_least=500) as published:
            interrupt()
        acknowledged |= published
        gateway.start()

    def arrived():
        return {request.header("webhook-id"): request.body for request in list(receiver.requests)}

    wait.until(lambda: arrived().keys() >= acknowledged.keys(), "every acknowledged message")
    app.settled(app.publish())
    gateway.stop()
    assert arrived().items() >= acknowledged.items()
    return Counter(request.header("webhook-id") for request in receiver.requests)


def test_sigterm_under_load_loses_nothing_and_repeats_nothing(serve, durable_queue, receive):
    gateway = serve(durable_queue)
    assert set(run_under_load(gateway, receive(), gateway.stop).values()) == {1}


def test_sigkill_under_load_loses_nothing(serve, durable_queue, receive):
    gateway = serve(durable_queue)
    assert len(run_under_load(gateway, receive(), gateway.kill)) >= 1500


def test_a_stop_waits_for_an_attempt_under_way_and_records_it(serve, durable_queue, receive):
    gate = Gate()
    receiver, gateway = receive(gate), serve(durable_queue)
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    receiver.received()

    with app.api.connect() as idle:
        idle.send(app.api.encode("GET", "/health/ping"))
        idle.reply()
        gateway.process.signal(signal.SIGTERM)
        assert idle.reply() is None
    assert gateway.process.running
    gate.open()
    gateway.process.finish()
    gateway.restart()
    assert [attempt["outcome"] for attempt in app.attempts(message)] == ["success"]
    assert len(receiver.requests) == 1


def test_an_attempt_cut_by_a_crash_is_made_again(serve, durable_queue, receive):
    receiver, gateway = receive(hang, 200), serve(durable_queue)
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    receiver.received()
    gateway.kill()
    gateway.start()
    assert app.settled(message) == {"default": "success"}
    assert [request.header("webhook-id") for request in receiver.requests] == [message] * 2


@pytest.mark.parametrize("interruption", ["stop", "kill"])
def test_a_schedule_goes_on_across_a_restart(serve, durable_queue, receive, interruption):
    receiver = receive(503)
    gateway = serve(durable_queue, "a55", settings=delays("10ms", "2s", "10ms", profile="a55"))
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    app.attempts(message, 2)
    due = unix_time(app.deliveries(message)[0]["nextAttempt"])
    assert due > time.time()
    getattr(gateway, interruption)()
    gateway.start()

    assert app.settled(message) == {"default": "fail"}
    attempts = app.attempts(message)
    assert (len(attempts), len(receiver.requests)) == (4, 4)
    assert unix_time(attempts[2]["timestamp"]) >= due


def test_the_start_says_whether_the_file_is_new_and_what_is_pending(serve, file_queue, receive):
    gateway = serve(file_queue, settings=delays("1h"))
    assert "created" in gateway.process.output
    gateway.api.app(webhookUrl=receive(500).url).publish_many(3)
    gateway.restart()
    assert "opened, 3 pending" in gateway.process.output


def test_the_queues_files_are_their_owners_alone(serve, file_queue, tmp_path):
    serve(file_queue).api.app().publish()
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("queue.db*")}
    assert "queue.db" in modes
    assert modes == dict.fromkeys(modes, 0o600)


def test_a_file_serves_one_daemon(serve, file_queue):
    first = serve(file_queue)
    second = serve(file_queue, started=False).launch()
    assert second.finish() == 1
    assert str(file_queue["queue"]["path"]) in second.output
    assert "another" in second.output
    first.api.app().publish()


def test_a_file_that_is_not_a_queue_is_refused_and_left_as_it_is(serve, file_queue):
    path, text = file_queue["queue"]["path"], "Not a database, and somebody's only copy.\n" * 100
    path.write_text(text)
    process = serve(file_queue, started=False).launch()
    assert process.finish() == 1
    assert str(path) in process.output
    assert path.read_text() == text
