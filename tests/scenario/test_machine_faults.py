"""The file queue on a machine whose disk, descriptors or clock go wrong."""

import contextlib
import errno
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import wait
from api import message_body
from gateway import delays
from load import publishing
from nodes import await_all, times_sent
from receiver import Gate

BACK_UP = """(umask 077; sqlite3 -readonly queue.db "VACUUM INTO 'backup.db'") && sync backup.db"""
PLAIN = {"egress.allow_http": True}
LARGE = b'{"filler":"%s"}' % (b"x" * 200_000)


@pytest.fixture
def gateway(serve, file_queue, machine):
    return serve(file_queue, settings=delays("300ms"), environment=machine.environment)


def offer(app, **fields):
    return app.api.request("POST", f"{app.path}/msg", message_body(**fields))


def pause(app, paused):
    app.api.call("PATCH", f"{app.path}/endpoint/default", {"paused": paused}, expect=200)


@contextlib.contextmanager
def limited(gateway, what, limit):
    before = resource.prlimit(gateway.process.pid, what)
    resource.prlimit(gateway.process.pid, what, (limit, before[1]))
    yield
    resource.prlimit(gateway.process.pid, what, before)


@pytest.mark.parametrize(
    ("trouble", "error", "words"),
    [
        ("write_error", errno.ENOSPC, "disk is full"),
        ("write_error", errno.EROFS, "Read-only file system"),
        ("sync_error", errno.EIO, "Input/output error"),
    ],
)
def test_a_bad_disk_is_a_503_only_while_it_lasts(gateway, machine, receive, trouble, error, words):
    app = gateway.api.app(webhookUrl=receive().url)
    with machine.having(**{trouble: error}):
        assert offer(app).status == 503
        gateway.api.call("GET", "/health", expect=503)
        gateway.process.says(words)
        assert app.messages() == []
    assert app.settled(app.publish()) == {"default": "success"}
    gateway.api.get("/health")


def test_sending_stops_while_too_many_results_cannot_be_stored(serve, file_queue, machine, receive):
    gate = Gate()
    receiver = receive(gate, identity=None)
    settings = {**PLAIN, "profiles.standard.timeout": "10m"}
    gateway = serve(file_queue, settings=settings, environment=machine.environment)
    messages = gateway.api.app(webhookUrl=receiver.url).publish_many(4600)
    with machine.having(write_error=errno.ENOSPC):
        gate.open()
        receiver.received(4096)
        time.sleep(1)  # in which the rest would come
        assert len(receiver.received()) <= 4096 + 32
    assert sorted(it.header("webhook-id") for it in receiver.received(4600)) == sorted(messages)


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS])
def test_a_start_on_a_bad_disk_is_refused_by_name(serve, file_queue, machine, error):
    gateway = serve(file_queue, environment=machine.environment, started=False)
    with machine.having(write_error=error):
        process = gateway.launch()
        assert process.finish() == 1
        assert str(file_queue["queue"]["path"]) in process.output
    gateway.start()
    gateway.api.app().publish()


def test_a_commit_found_after_a_crash_is_synced_before_it_is_acknowledged(gateway, machine):
    app = gateway.api.app()
    request = app.api.encode("POST", f"{app.path}/msg", message_body(), {"Idempotency-Key": 1})
    with machine.having(sync_ms=60_000), app.api.connect() as connection:
        syncs = machine.state.syncs
        connection.send(request)
        wait.until(lambda: machine.state.syncs > syncs, "a sync to begin")
        gateway.kill()

    with machine.having(sync_ms=500):
        gateway.start()
        with app.api.connect() as connection:
            connection.send(request)
            acknowledged = connection.reply().json["id"]
        gateway.kill()
    machine.lose_power()
    gateway.start()
    assert [message["id"] for message in app.messages()] == [acknowledged]


def test_a_failed_sync_of_the_database_is_never_taken_as_mended(gateway, machine):
    """The kernel has dropped those pages, and the next sync succeeds without them."""
    app = gateway.api.app()
    doomed = app.publish()
    published = app.publish_many(5, LARGE)
    with machine.having(sync_ms=50), publishing(app, at_least=1):
        with machine.having(database_sync_error=errno.EIO), app.api.connect() as connection:
            # An erasure brings on a checkpoint.
            connection.send(app.api.encode("DELETE", f"{app.path}/msg/{doomed}/content"))
            wait.until(lambda: machine.state.faults, "a failed sync")
        ending = gateway.process.finish()
    assert ending == 1
    gateway.process.says("cannot sync .*: Input/output error")

    gateway.start()
    gateway.restart()
    gateway.kill()
    machine.lose_power()
    gateway.start()
    for message in published:
        assert LARGE in app.api.request("GET", f"{app.path}/msg/{message}").body


def test_running_out_of_descriptors_spends_no_attempt(serve, file_queue, receive, resolver):
    receiver, gateway = receive(identity=None), serve(file_queue, settings=PLAIN)
    resolver.point("shop.test", "127.0.0.1")
    app = gateway.api.app()
    for host in ["127.0.0.1", "shop.test"]:
        app.endpoint(receiver.at(host))

    with app.api.connect() as connection:

        def publish():
            connection.send(app.api.encode("POST", f"{app.path}/msg", message_body()))
            return connection.reply().json["id"]

        connection.send(app.api.encode("GET", "/health"))
        connection.reply()
        with limited(gateway, resource.RLIMIT_NOFILE, 3):
            message = publish()
            gateway.process.says("Too many open files")
            gateway.process.says("run out of file descriptors")
    assert set(app.settled(message).values()) == {"success"}
    assert {each["outcome"] for each in app.attempts(message)} == {"internal", "success"}
    assert len(receiver.requests) == 2


@pytest.mark.parametrize("step", [-86_400, 86_400 * 365])
def test_deliveries_go_on_after_the_clock_steps(gateway, machine, receive, step):
    receiver = receive(200, 500, 200)
    app = gateway.api.app(webhookUrl=receiver.url, throttleRate=50)
    app.settled(app.publish())
    machine.state.clock_offset_s = step
    published = app.publish_many(5)
    wait.until(lambda: len(receiver.requests) == 7, "the retry", seconds=10)
    assert times_sent(receiver).keys() >= set(published)


@pytest.mark.parametrize("step", [-2, 86_400 * 365])
def test_a_step_of_the_clock_neither_strands_nor_expires_a_backlog(gateway, machine, receive, step):
    receiver = receive()
    app = gateway.api.app(webhookUrl=receiver.url)
    pause(app, True)
    published, idle = app.publish_many(5), app.api.app()
    unowed = f"{idle.path}/msg/{idle.publish()}"
    machine.state.clock_offset_s = step
    if step > 0:  # past its retention, so the sweep has seen the backlog
        wait.until(lambda: app.api.get(unowed)["payload"] == {"expired": True}, "the sweep")
    pause(app, False)
    await_all(receiver, published)


def test_a_payload_that_was_damaged_on_the_disk_is_not_sent(serve, file_queue, receive):
    receiver, gateway, path = receive(), serve(file_queue), file_queue["queue"]["path"]
    app = gateway.api.app(webhookUrl=receiver.url)
    pause(app, True)
    damaged, whole = app.publish(b'{"amount":1000}'), app.publish(b'{"amount":2000}')
    gateway.stop()
    path.write_bytes(path.read_bytes().replace(b'"amount":1000', b'"amount":9000'))
    gateway.start()
    pause(app, False)

    assert [app.settled(each)["default"] for each in (damaged, whole)] == ["fail", "success"]
    assert [request.body for request in receiver.requests] == [b'{"amount":2000}']
    gateway.process.says("error: .* is damaged")


def test_a_live_queue_is_backed_up_and_restored_as_the_manual_says(
    serve, file_queue, receive, tmp_path
):
    assert BACK_UP in (Path(__file__).parents[2] / "docs/queues.md").read_text()
    receiver, gateway = receive(), serve(file_queue)
    app = gateway.api.app(webhookUrl=receiver.url)
    pause(app, True)
    with publishing(app, at_least=200) as acknowledged:
        before = dict(acknowledged)
        subprocess.run(BACK_UP, shell=True, cwd=tmp_path, check=True)
        gateway.kill()

    shutil.copy(tmp_path / "backup.db", tmp_path / "queue.db")
    refused = gateway.launch()
    assert refused.finish() == 1
    assert "queue.db-wal" in refused.output

    for file in tmp_path.glob("queue.db*"):
        file.unlink()
    shutil.copy(tmp_path / "backup.db", tmp_path / "queue.db")
    gateway.start()
    pause(app, False)
    await_all(receiver, before)
    arrived = {each.header("webhook-id"): each.body for each in receiver.requests}
    assert arrived.items() >= before.items()


@pytest.mark.parametrize("name", ["queue.db", "queue.db-wal"])
def test_nothing_is_taken_while_a_file_is_out_of_place(serve, file_queue, receive, tmp_path, name):
    gate, gateway = Gate(), serve(file_queue)
    app = gateway.api.app(webhookUrl=receive(gate).url)
    queued = app.publish()
    (tmp_path / name).rename(tmp_path / "elsewhere")
    gateway.process.says(f"{name} has been deleted, moved or replaced")
    assert offer(app).status == 503
    gate.open()
    assert app.settled(queued) == {"default": "success"}
    (tmp_path / "elsewhere").rename(tmp_path / name)
    wait.until(lambda: offer(app).status == 202, "an acknowledgement")
