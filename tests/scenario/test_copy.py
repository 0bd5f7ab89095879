"""hookgate copy. The API must say the same of the target as it did of the source."""

import json

import pytest

import wait
from api import message_body
from gateway import delays
from receiver import reply

KEY, OTHER_KEY = "one " * 8, "two " * 8


@pytest.fixture
def copy(install, tmp_path):
    """copy(source, target) runs it, checks its exit status, and returns what it printed."""

    def run(source, target, status=0):
        to = install.configuration([], target)
        arguments = ["copy", *install.configuration(["hookgate"], source)]
        arguments += ["--to-set" if word == "--set" else word for word in to]
        process = install.start(arguments, tmp_path, {"HOOKGATE_TOKEN": None})
        assert process.finish() == status, process.output
        return process.output

    return run


@pytest.fixture(params=["file to postgres", "postgres to file"])
def queues(request):
    return [request.getfixturevalue(f"{name}_queue") for name in request.param.split(" to ")]


def succeed(serve, gateway, queue, settings=None):
    """Starts a gateway that the first one's client, and so its applications, then talk to."""
    successor = serve(queue, settings=settings, started=False)
    successor.api = gateway.api
    successor.start()
    return successor


def feed_iterator(app, count):
    return app.api.get(f"{app.path}/feed?limit={count}")["iterator"]


def everything(app):
    api, messages = app.api, app.messages()
    endpoints = [endpoint["id"] for endpoint in api.list(f"{app.path}/endpoint")]
    return {
        "application": api.get(app.path),
        "secrets": {endpoint: app.secret(endpoint) for endpoint in endpoints},
        "messages": messages,
        "deliveries": [api.list(f"{app.path}/endpoint/{each}/msg") for each in endpoints],
        "attempts": [api.list(f"{app.path}/attempt/endpoint/{each}") for each in endpoints],
    }


def test_the_target_answers_as_the_source_did(serve, copy, queues, receive):
    source, target = queues
    good, bad = receive(reply(200, b"thanks")), receive(500)
    gateway = serve(source, settings={**delays("1ms"), "encryption_key": KEY})
    api = gateway.api
    apps = [api.app(uid=f"shop-{number}") for number in range(2)]
    for app in apps:
        app.endpoint(good.url)
        app.endpoint(bad.url, channels=["bad"])
    for number in range(70):
        fields = {"eventId": f"e{number}", "channels": ["bad"] if number < 2 else None}
        app = apps[number % 2]
        app.settled(app.publish(b'{"n": %d.50}' % number, **fields))

    app = apps[0]
    once = ("POST", f"{app.path}/msg", message_body(), {"Idempotency-Key": "once"})
    first = api.request(*once).json
    app.settled(first["id"])
    page = f"{app.path}/msg?iterator={api.get(f'{app.path}/msg?limit=5')['iterator']}"
    before = [*map(everything, apps), api.get(page)]
    feeds = [f"{each.path}/feed?iterator={feed_iterator(each, 20)}" for each in apps]
    unread = [api.get(feed)["data"] for feed in feeds]
    caught_up = feed_iterator(app, 250)
    gateway.stop()

    said = copy({**source, "encryption_key": KEY}, {**target, "encryption_key": OTHER_KEY})
    assert "71 messages, 75 attempts and 0 pending" in said
    succeed(serve, gateway, target, {"encryption_key": OTHER_KEY})
    assert [*map(everything, apps), api.get(page)] == before
    assert [api.get(feed)["data"] for feed in feeds] == unread
    assert b'"payload":{"n": 68.50}' in api.request("GET", "/app/shop-0/msg/e68").body
    assert api.request(*once).json == first
    api.call("POST", f"{app.path}/msg", message_body(eventId="e0"), expect=409)
    api.call("POST", "/app", {"name": "Other", "uid": "shop-0"}, expect=409)

    newest = app.publish()
    app.settled(newest)
    assert app.messages()[0]["id"] == newest
    assert [new["id"] for new in api.get(f"{app.path}/feed?iterator={caught_up}")["data"]] == [
        newest
    ]
    assert len(good.requests) == 72


def test_pending_work_goes_on_where_it_was(serve, copy, queues, receive):
    source, target = queues
    failing, ordered = receive(500), receive()
    gateway = serve(source, settings=delays("1ms", "1h"))
    app = gateway.api.app()
    retrying = app.endpoint(failing.url, eventTypes=["failing"])
    paused = app.endpoint(ordered.url, eventTypes=["charge.paid"], ordered=True, paused=True)
    message = app.publish(eventType="failing")
    app.attempts(message, 2)
    backlog = [app.publish() for _ in range(40)]
    [before] = app.deliveries(message)
    gateway.stop()

    assert "41 pending" in copy(source, target)
    succeed(serve, gateway, target)
    [after] = app.deliveries(message)
    assert (after["id"], after["nextAttempt"]) == (retrying, before["nextAttempt"])
    app.api.call("PATCH", f"{app.path}/endpoint/{paused}", {"paused": False}, expect=200)
    assert [request.header("webhook-id") for request in ordered.received(40)] == backlog
    assert len(failing.requests) == 2


def test_a_retry_keeps_the_attempts_that_it_has_spent(serve, copy, queues, receive):
    source, target = queues
    receiver = receive(500)
    settings = delays("2s", "1ms")
    gateway = serve(source, settings=settings)
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    app.attempts(message)
    gateway.stop()
    copy(source, target)
    succeed(serve, gateway, target, settings)
    assert app.settled(message) == {"default": "fail"}
    assert len(receiver.requests) == 3


@pytest.fixture
def interrupted(serve, copy, file_queue, postgres_queue, nodes):
    """The source's gateway, stopped, and its application. The target failed part of the way."""
    gateway = serve(file_queue)
    app = gateway.api.app()
    app.publish_many(1500)
    gateway.stop()
    serve(postgres_queue).stop()
    nodes.sql("ALTER TABLE messages ADD CONSTRAINT broken CHECK (sequence < 1300)")
    assert "the target: " in copy(file_queue, postgres_queue, status=1)
    assert 0 < int(nodes.sql("SELECT count(*) FROM messages")) < 1500
    nodes.sql("ALTER TABLE messages DROP CONSTRAINT broken")
    return gateway, app


def test_an_interrupted_copy_is_not_served_and_is_resumed(
    serve, copy, file_queue, postgres_queue, interrupted
):
    gateway, app = interrupted
    early = serve(postgres_queue, started=False).launch()
    assert early.finish() == 1
    assert "`hookgate copy` into this queue has not finished" in early.output

    gateway.start()
    before = app.messages()
    gateway.stop()
    assert "1500 messages" not in copy(file_queue, postgres_queue)
    succeed(serve, gateway, postgres_queue)
    assert app.messages() == before


def test_a_copy_is_not_resumed_from_a_source_that_has_changed(
    copy, file_queue, postgres_queue, interrupted
):
    gateway, app = interrupted
    gateway.start()
    app.publish()
    gateway.stop()
    assert "before it changed" in copy(file_queue, postgres_queue, status=1)


def test_it_refuses_a_queue_that_is_running_or_in_the_wrong_state(serve, copy, queues, nodes):
    source, target = queues
    assert "the source: it is empty" in copy(source, target, status=1)
    gateways = {"source": serve(source), "target": serve(target, settings={"encryption_key": KEY})}
    apps = [gateway.api.app() for gateway in gateways.values()]
    wait.until(lambda: nodes.sql("SELECT count(*) FROM nodes WHERE NOT leaving") == "1", "a lease")
    for name, gateway in gateways.items():
        said = copy(source, target, status=1)
        assert f"the {name}: " in said
        assert "in use" in said or "is running" in said
        gateway.stop()

    both = {**target, "encryption_key": [OTHER_KEY, KEY]}
    assert "the target: it is not empty" in copy(source, both, status=1)
    assert "is wrong" in copy(source, {**target, "encryption_key": OTHER_KEY}, status=1)
    gateways["target"].start()
    assert [app["id"] for app in gateways["target"].api.list("/app")] == [apps[1].id]


def test_it_refuses_a_source_with_a_task_under_way(serve, copy, file_queue, postgres_queue, nodes):
    gateway = serve(postgres_queue)
    app = gateway.api.app()
    path = f"{app.path}/endpoint/{app.endpoint('https://shop.example')}/recover"
    task = gateway.api.call("POST", path, {"since": app.api.get(app.path)["createdAt"]}, expect=202)
    gateway.stop()
    nodes.sql("""UPDATE records SET document = convert_to(
                     replace(convert_from(document, 'UTF8'), '"finished"', '"running"'), 'UTF8')""")
    assert f"{task['id']} has not ended" in copy(postgres_queue, file_queue, status=1)


def test_it_leaves_no_waiting_event_behind_and_tells_of_what_it_does_leave(
    serve, copy, file_queue, postgres_queue, nodes
):
    source = {**postgres_queue, "encryption_key": KEY}
    gateway = serve(source)
    app = gateway.api.app()
    gateway.stop()
    message = nodes.sql(f"SELECT publish('{app.id}', 't', '{{}}')")
    nodes.sql("SELECT publish('nobody', 't', '{}')")
    assert "the source: events that were published in SQL" in copy(source, file_queue, status=1)

    gateway.start()
    wait.until(lambda: gateway.api.list("/rejected"), "both to be taken")
    gateway.stop()
    said = copy(source, file_queue)
    assert "1 rejected events stay" in said
    assert "its secrets are in clear" in said
    succeed(serve, gateway, file_queue)
    assert [each["id"] for each in app.messages()] == [message]


def test_the_shipped_overlay_names_the_target(install, serve, tmp_path, file_queue, postgres_queue):
    gateway = serve(file_queue)
    app = gateway.api.app()
    gateway.stop()
    arguments = ["copy", *install.configuration(["hookgate"], file_queue)]
    assert install.start(arguments, tmp_path).finish() == 2

    arguments += ["--to", install.prefix / "etc/hookgate/postgres.yaml"]
    arguments += ["--to-set", f"plugin_dirs={json.dumps([str(install.plugins)])}"]
    url = postgres_queue["queue"]["url"]
    environment = {"HOOKGATE_DATABASE_URL": url, "HOOKGATE_ENCRYPTION_KEY": KEY}
    assert install.start(arguments, tmp_path, environment).finish() == 0
    assert serve(postgres_queue, settings={"encryption_key": KEY}).api.get(app.path)["id"] == app.id
