"""Payloads and responses go, by time or on request, and all else stays."""

import os

import pytest

import wait
from gateway import delays
from receiver import Gate, reply

EXPIRED = {"expired": True}
SECRET_PAYLOAD = b'{"card":"4111-in-the-payload"}'
SECRET_RESPONSE = b"4111-in-the-response"


def keeping(payload, **more):
    return {"profiles.standard.retention": {"payload": payload, **more}}


def payload_of(app, message):
    return app.api.get(f"{app.path}/msg/{message}")["payload"]


def wait_for_expiry(app, message):
    wait.until(lambda: payload_of(app, message) == EXPIRED, "the payload to expire")


def status_of(app, message):
    [delivery] = app.api.list(f"{app.path}/msg/{message}/endpoint?expanded_statuses=true")
    return delivery["statusText"]


def change(app, **fields):
    app.api.call("PATCH", f"{app.path}/endpoint/default", fields, expect=200)


def test_content_expires_and_the_rest_stays(serve, queue, receive):
    receiver = receive(reply(201, SECRET_RESPONSE))
    app = serve(queue, settings=keeping("1s")).api.app(webhookUrl=receiver.url)
    message = app.publish(SECRET_PAYLOAD, eventId="e1", tags=["t"])
    app.settled(message)
    wait_for_expiry(app, message)

    [listed] = app.api.list(f"{app.path}/msg?tag=t")
    assert (listed["id"], listed["eventId"], listed["payload"]) == (message, "e1", EXPIRED)
    [attempt] = app.attempts(message)
    assert (attempt["responseStatusCode"], attempt["response"]) == (201, "EXPUNGED")
    assert status_of(app, message) == "success"
    path = f"{app.path}/msg/{message}/endpoint/default/resend"
    assert app.api.call("POST", path, expect=400)["code"] == "missing_payload"


def test_history_expires_whole_however_many_steps_it_takes(serve, queue):
    app = serve(queue, settings=keeping("1s", history="1s")).api.app()
    app.publish(eventId="e1")
    app.publish_many(1200)
    wait.until(lambda: not app.api.get(f"{app.path}/msg?limit=1")["data"], "an empty history")
    app.publish(eventId="e1")


def test_a_delivery_that_is_owed_keeps_its_payload(serve, queue, receive):
    receiver = receive()
    api = serve(queue, settings=keeping("50ms")).api
    app, witness = api.app(webhookUrl=receiver.url), api.app()
    change(app, paused=True)
    message = app.publish(SECRET_PAYLOAD)
    wait_for_expiry(witness, witness.publish())
    assert payload_of(app, message) != EXPIRED

    change(app, paused=False)
    assert receiver.received()[0].body == SECRET_PAYLOAD
    wait_for_expiry(app, message)


def test_a_disabled_endpoint_keeps_its_work_until_the_payloads_expire(serve, queue, receive):
    receiver = receive()
    files = ("hookgate", "chargefy")
    api = serve(queue, *files, settings=keeping("1s")).api
    brief, lasting = (api.app(webhookUrl=receiver.url, profile=p) for p in ["standard", "chargefy"])
    for app in (brief, lasting):
        change(app, paused=True)
    lost, kept = brief.publish(), lasting.publish()
    for app in (brief, lasting):
        change(app, paused=False, disabled=True)

    wait_for_expiry(brief, lost)
    assert (status_of(brief, lost), status_of(lasting, kept)) == ("canceled", "pending")
    for app in (brief, lasting):
        change(app, disabled=False)
    lasting.settled(kept)
    assert [request.header("webhook-id") for request in receiver.requests] == [kept]


def test_expunging_a_message_drops_its_retries(serve, queue, receive):
    receiver = receive(reply(500, SECRET_RESPONSE))
    app = serve(queue, settings=delays("1h")).api.app(webhookUrl=receiver.url)
    message, other = app.publish(), app.publish()
    app.attempts(message)
    [attempt] = app.attempts(other)

    app.api.call("DELETE", f"{app.path}/msg/{message}/content", expect=204)
    assert (payload_of(app, message), status_of(app, message)) == (EXPIRED, "canceled")
    assert app.attempts(message)[0]["response"] == "EXPUNGED"
    assert app.attempts(other)[0]["response"] == SECRET_RESPONSE.decode()

    path = f"attempt/{attempt['id']}/content"
    app.api.call("DELETE", f"{app.path}/msg/{message}/{path}", expect=404)
    app.api.call("DELETE", f"{app.path}/msg/{other}/{path}", expect=204)
    assert app.attempts(other)[0]["response"] == "EXPUNGED"
    assert payload_of(app, other) != EXPIRED
    assert status_of(app, other) == "sending"


def test_expunging_all_content_spares_other_applications(serve, queue, receive):
    receiver = receive(500)
    api = serve(queue, settings=delays("1h")).api
    app, other = api.app(), api.app()
    app.publish_many(300)
    retrying = app.publish(webhookUrl=receiver.url)
    app.attempts(retrying)
    spared = other.publish()

    task = api.call("POST", f"{app.path}/msg/expunge-all-contents", expect=202)
    path = f"/background-task/{task['id']}"
    wait.until(lambda: api.get(path)["status"] == "finished", "the task")
    assert api.get(path)["data"]["messagesPurged"] == 301
    assert [message["payload"] for message in app.messages()] == [EXPIRED] * 301
    assert status_of(app, retrying) == "canceled"
    assert payload_of(other, spared) != EXPIRED


@pytest.mark.parametrize("how", ["expiry", "request"])
def test_erased_content_leaves_the_queues_files(serve, file_queue, tmp_path, receive, how):
    def stored():
        data = b"".join(path.read_bytes() for path in tmp_path.glob("queue.db*"))
        return [SECRET_PAYLOAD in data, SECRET_RESPONSE in data]

    gate = Gate()
    receiver = receive(reply(500, SECRET_RESPONSE), gate)
    settings = {**keeping("50ms" if how == "expiry" else "1h"), **delays("10ms")}
    app = serve(file_queue, settings=settings).api.app(webhookUrl=receiver.url)
    message = app.publish(SECRET_PAYLOAD)
    app.attempts(message)
    assert stored() == [True, True]

    gate.open()
    app.settled(message)
    if how == "request":
        app.api.call("DELETE", f"{app.path}/msg/{message}/content", expect=204)
    wait.until(lambda: stored() == [False, False], "a checkpoint")


def churn(app):
    """Stores 4 MB that cannot be compressed, and waits for it to expire."""
    payload = b'{"x":"%s"}' % os.urandom(50_000).hex().encode()
    for message in app.publish_many(40, payload):
        wait_for_expiry(app, message)


def test_the_file_queue_uses_its_space_again(serve, file_queue, tmp_path):
    gateway = serve(file_queue, settings=keeping("50ms"))
    app = gateway.api.app()
    for _ in range(3):
        churn(app)
    gateway.stop()
    assert sum(path.stat().st_size for path in tmp_path.glob("queue.db*")) < 6_000_000


def test_postgres_uses_its_space_again(serve, postgres, postgres_queue, database):
    app = serve(postgres_queue, settings=keeping("50ms")).api.app()
    for _ in range(3):
        churn(app)
        postgres.sql(database, "VACUUM (TRUNCATE false) hookgate.messages")
    size = postgres.sql(database, "SELECT pg_total_relation_size('hookgate.messages')")
    assert int(size) < 10_000_000


def test_the_memory_queue_uses_its_space_again(serve):
    app = serve(
        {"queue": {"plugin": "memory", "max_size": "6MiB"}}, settings=keeping("50ms")
    ).api.app()
    for _ in range(3):
        churn(app)
