"""Background tasks: recovering failures, replaying, and expunging an application's content."""

import time
from collections import Counter
from datetime import UTC, datetime

import pytest

import wait
from gateway import delays
from receiver import Gate

EVER = "2020-01-01T00:00:00Z"
ONE_ATTEMPT = {"profiles.standard.breaker": False, **delays()}


def moment():
    """A time that lies between what has happened and what will, to the gateway's millisecond."""
    time.sleep(0.03)
    now = datetime.now(UTC).isoformat()
    time.sleep(0.03)
    return now


def start(app, route, endpoint="default", **fields):
    body = {"since": EVER, **fields}
    task = app.api.call("POST", f"{app.path}/endpoint/{endpoint}/{route}", body, expect=202)
    assert task["status"] == "running"
    return task["id"]


def ended(api, task):
    path = f"/background-task/{task}"
    wait.until(lambda: api.get(path)["status"] != "running", "the task to end")
    return api.get(path)


def run(app, route, endpoint="default", **fields):
    """Returns how many messages it sent, and how many it had to skip."""
    task = ended(app.api, start(app, route, endpoint, **fields))
    assert (task["status"], task["data"]["percent"]) == ("finished", 100)
    return task["data"]["messagesSent"], task["data"]["messagesSkipped"]


def ids(requests):
    return [request.header("webhook-id") for request in requests]


def stats(app, endpoint="default", query=""):
    return app.api.get(f"{app.path}/endpoint/{endpoint}/stats?{query}")


def failed(app, **fields):
    message = app.publish(**fields)
    assert app.settled(message) == {"default": "fail"}
    return message


def test_recover_resends_what_failed_in_the_period(serve, queue, receive):
    receiver, own = receive(500), receive(500)
    app = serve(queue, settings=ONE_ATTEMPT).api.app(webhookUrl=receiver.url)
    failed(app)
    failed_again = failed(app)
    since = moment()
    app.resend(failed_again)
    app.attempts(failed_again, 2)
    within, elsewhere, expunged = failed(app), failed(app, webhookUrl=own.url), failed(app)
    app.api.call("DELETE", f"{app.path}/msg/{expunged}/content", expect=204)
    receiver.script = [200]
    app.settled(app.publish())
    until = moment()
    receiver.script = [500]
    failed(app)
    assert stats(app) == {"success": 1, "pending": 0, "sending": 0, "fail": 6, "canceled": 0}
    assert stats(app, query=f"since={since}&until={until}".replace("+", "%2B"))["fail"] == 3

    receiver.script = own.script = [200]
    before = len(receiver.requests)
    assert run(app, "recover", since=since, until=until) == (3, 1)
    wait.until(lambda: stats(app)["success"] == 4, "the recovery")
    assert sorted(ids(receiver.requests[before:])) == [failed_again, within]
    assert ids(own.requests) == [elsewhere] * 2
    assert app.attempts(within, 2)[-1]["triggerType"] == 1
    assert run(app, "recover", since=since, until=until) == (0, 1)


def test_replay_missing_covers_what_a_disabled_endpoint_skipped(serve, queue, receive):
    receiver, own = receive(200, 500, 200), receive()
    app = serve(queue, settings=delays("10ms")).api.app()
    endpoint = app.endpoint(receiver.url, eventTypes=["charge.*"])
    path = f"{app.path}/endpoint/{endpoint}"
    app.settled(app.publish())
    app.api.call("PATCH", path, {"disabled": True}, expect=200)
    skipped = app.publish_many(40)
    app.publish(eventType="pix.paid")
    app.publish(webhookUrl=own.url)
    refusal = app.api.call("POST", f"{path}/replay-missing", {"since": EVER}, expect=400)
    assert "disabled" in refusal["detail"]

    app.api.call("PATCH", path, {"disabled": False}, expect=200)
    assert run(app, "replay-missing", endpoint) == (40, 0)
    wait.until(lambda: stats(app, endpoint)["success"] == 41, "all, with one retried")
    assert sorted(ids(receiver.requests[2:])) == sorted(skipped)
    assert run(app, "replay-missing", endpoint) == (0, 0)


def wait_for_attempts(app, count, endpoint="default"):
    """Returns them, oldest first."""
    path = f"{app.path}/attempt/endpoint/{endpoint}"
    wait.until(lambda: len(app.api.list(path)) == count, f"{count} attempts")
    return app.api.list(path)[::-1]


def test_bulk_replay_takes_filters(serve, queue, receive):
    receiver = receive(200, 200, 404, 500, 200)
    app = serve(queue, settings=ONE_ATTEMPT).api.app(webhookUrl=receiver.url)
    messages = []
    for fields in [{"tags": ["t"]}, {"eventType": "pix.paid", "channels": ["c"]}, {}, {}]:
        messages.append(app.publish(**fields))
        app.settled(messages[-1])
    app.publish(deliverAt=datetime.fromtimestamp(time.time() + 3600, UTC).isoformat())

    for filters, chosen in [
        ({"statusCodeClass": 400}, [2]),
        ({"status": 2}, [3]),
        ({"tag": "t"}, [0]),
        ({"channel": "c", "eventTypes": ["pix.paid"]}, [1]),
        ({"eventTypes": ["other"]}, []),
        ({}, [0, 1, 2, 3]),
    ]:
        before = len(receiver.requests)
        assert run(app, "bulk-replay", **filters) == (len(chosen), 0)
        wait_for_attempts(app, before + len(chosen))
        assert sorted(ids(receiver.requests[before:])) == [messages[i] for i in chosen]


def with_missing(api, receiver, count):
    """An application, and a new endpoint that has had none of its messages."""
    app = api.app()
    messages = app.publish_many(count)
    return app, app.endpoint(receiver.url), messages


def sent_by(api, task):
    return api.get(f"/background-task/{task}")["data"]["messagesSent"]


def test_a_long_replay_lets_live_messages_through(api, receive):
    gate = Gate()
    receiver = receive(gate)
    app, endpoint, messages = with_missing(api, receiver, 600)
    task = start(app, "replay-missing", endpoint)
    receiver.received()
    time.sleep(0.3)  # in which a task that ignored its lane would finish
    progress = api.get(f"{app.path}/background-task/{task}")
    assert progress["status"] == "running"
    assert 0 < progress["data"]["percent"] < 50

    live = app.publish()
    gate.open()
    assert sorted(ids(receiver.received(601))) == sorted([*messages, live])
    # In the order in which they began: a request on one connection can overtake many on others.
    begun = [attempt["msgId"] for attempt in wait_for_attempts(app, 601, endpoint)]
    assert begun.index(live) < 400


def test_a_replay_goes_on_after_a_crash(serve, durable_queue, receive):
    gateway, receiver = serve(durable_queue), receive()
    app, endpoint, messages = with_missing(gateway.api, receiver, 60)
    path = f"{app.path}/endpoint/{endpoint}"
    app.api.call("PATCH", path, {"paused": True}, expect=200)
    task = start(app, "replay-missing", endpoint)
    assert wait.until(lambda: sent_by(app.api, task), "a step") < 60
    gateway.kill()

    gateway.start()
    app.api.call("PATCH", path, {"paused": False}, expect=200)
    assert ended(app.api, task)["data"]["messagesSent"] == 60
    wait.until(lambda: stats(app, endpoint)["success"] == 60, "the deliveries")
    assert sorted(ids(receiver.requests)) == sorted(messages)


def test_of_two_nodes_one_runs_each_step(serve, postgres_queue, receive):
    first, receiver = serve(postgres_queue), receive()
    apps = [first.api.app(webhookUrl=receiver.url) for _ in range(4)]
    messages = [message for app in apps for message in app.publish_many(30)]
    for app in apps:
        wait.until(lambda app=app: stats(app)["success"] == 30, "the deliveries")
        first.api.call("PATCH", f"{app.path}/endpoint/default", {"paused": True}, expect=200)
    second = serve(postgres_queue)
    tasks = [start(app, "bulk-replay") for app in apps]
    wait.until(lambda: all(sent_by(second.api, task) for task in tasks), "a step of each")
    first.stop()

    for app in apps:
        second.api.call("PATCH", f"{app.path}/endpoint/default", {"paused": False}, expect=200)
    assert [ended(second.api, task)["data"]["messagesSent"] for task in tasks] == [30] * 4
    receiver.received(240)
    second.stop()
    assert Counter(ids(receiver.requests)) == dict.fromkeys(messages, 2)


def test_tasks_are_bounded_listed_and_fail_with_their_endpoint(api, receive):
    app, endpoint, _ = with_missing(api, receive(), 20)
    path = f"{app.path}/endpoint/{endpoint}"
    api.call("PATCH", path, {"paused": True}, expect=200)
    task = start(app, "replay-missing", endpoint)
    wait.until(lambda: sent_by(api, task), "a step")
    other = api.app()
    finished = ended(api, start(other, "recover"))["id"]

    def listed(path):
        return [each["id"] for each in api.list(path)]

    assert listed("/background-task") == [finished, task]
    assert listed("/background-task?status=running") == [task]
    assert listed("/background-task?task=endpoint.recover") == [finished]
    assert listed(f"{other.path}/background-task") == [finished]
    api.call("GET", f"{other.path}/background-task/{task}", expect=404)

    api.call("DELETE", path, expect=204)
    failure = ended(api, task)
    assert (failure["status"], failure["data"]["error"]) == ("failed", "the endpoint was deleted")


def test_an_application_has_a_bounded_number_of_tasks(serve, memory_queue, receive):
    api = serve(memory_queue).api
    app = api.app(webhookUrl=receive().url)
    for _ in range(102):
        ended(api, start(app, "recover"))
    assert len(api.list("/background-task")) == 100

    app.publish_many(20)
    wait.until(lambda: stats(app)["success"] == 20, "the deliveries")
    api.call("PATCH", f"{app.path}/endpoint/default", {"paused": True}, expect=200)
    for _ in range(16):
        start(app, "bulk-replay")
    path = f"{app.path}/endpoint/default/recover"
    assert api.call("POST", path, {"since": EVER}, expect=400)["code"] == "limit_reached"


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "since"),
        ({"since": EVER, "until": EVER}, "until"),
        ({"since": EVER, "statusCodeClass": 404}, "statusCodeClass"),
    ],
)
def test_a_bad_replay_is_refused(serve, memory_queue, body, field):
    app = serve(memory_queue).api.app()
    refusal = app.api.call("POST", f"{app.path}/endpoint/default/bulk-replay", body, expect=422)
    assert refusal["detail"][0]["loc"] == ["body", field]
