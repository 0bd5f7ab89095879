"""One destination's trouble is no other's."""

import wait
from api import message_body
from receiver import Gate, hang

QUIET = {"log.level": "info"}
PATIENT = {**QUIET, "profiles.standard.timeout": "5m", "egress.allow_http": True}
FEW_DESCRIPTORS = ["prlimit", "--nofile=256"]


def test_hanging_endpoints_do_not_hold_a_healthy_one(serve, queue, receive):
    api = serve(queue, settings=PATIENT).api
    hanging, healthy = receive(hang), receive()
    stuck = api.app()
    endpoints = [stuck.endpoint(hanging.url, eventTypes=["charge.paid"]) for _ in range(50)]
    stuck.endpoint(healthy.url, eventTypes=["charge.failed"])
    stuck.publish_many(1000)
    hanging.received(50)

    api.app(webhookUrl=healthy.url).publish_many(200)
    stuck.publish(eventType="charge.failed")
    healthy.received(201)
    # Not one of the hanging attempts has had to time out to make room.
    assert not any(api.list(f"{stuck.path}/attempt/endpoint/{each}") for each in endpoints)


def test_with_few_descriptors_hanging_endpoints_leave_the_api_and_others_theirs(
    serve, queue, receive
):
    api = serve(queue, settings=PATIENT, under=FEW_DESCRIPTORS).api
    hanging, healthy = receive(hang, identity=None), receive()
    good = api.app(webhookUrl=healthy.url)
    good.settled(good.publish())
    stuck = api.app()
    for _ in range(300):
        stuck.endpoint(hanging.url)
    stuck.publish_many(5)
    hanging.received(10)

    # Each of these holds 25 connections to the API at once.
    for app in [good, api.app(webhookUrl=healthy.url)]:
        for message in app.publish_many(25):
            assert [each["outcome"] for each in app.attempts(message)] == ["success"]
    assert hanging.connections < 256 // 4


def test_healthy_lanes_that_all_begin_to_hang_do_not_hold_another(serve, queue, receive):
    api = serve(queue, settings=PATIENT, under=FEW_DESCRIPTORS).api
    failing, healthy = receive(identity=None), receive()
    good, stuck = api.app(webhookUrl=healthy.url), api.app()
    for _ in range(100):
        stuck.endpoint(failing.url)
    for app in [good, stuck]:
        app.settled(app.publish())
    failing.script = [hang]
    stuck.publish_many(10)
    failing.received(100 + 30)

    good.publish_many(50)
    healthy.received(51)


def test_a_backlog_behind_hanging_endpoints_stays_in_storage(serve, durable_queue, receive):
    reusing = {"ASAN_OPTIONS": "quarantine_size_mb=0"}
    gateway = serve(durable_queue, settings=PATIENT, environment=reusing)
    hanging = receive(hang)
    app = gateway.api.app(webhookUrl=hanging.url)
    payload = b'{"a":"' + b"x" * 500_000 + b'"}'
    for _ in range(20):
        app.publish(payload)
    before = gateway.process.memory()
    for _ in range(100):
        app.publish(payload)
    assert gateway.process.memory() - before < 25 << 20


def test_a_backlog_does_not_hold_another_applications_event(serve, queue, receive):
    gate = Gate()
    api, receiver = serve(queue, settings=QUIET).api, receive(gate)
    api.app(webhookUrl=receiver.url).publish_many(2000)
    late = api.app(webhookUrl=receiver.url).publish()
    wait.until(lambda: late in [each.header("webhook-id") for each in receiver.requests], "it")
    gate.open()
    assert len(receiver.received(2001)) == 2001


def test_a_lane_grows_to_its_concurrency_and_no_further(serve, queue, receive):
    gate = Gate()
    receiver = receive(*[200] * 100, gate)
    api = serve(queue, settings={"profiles.standard.concurrency": 6}).api
    api.app(webhookUrl=receiver.url).publish_many(200)
    receiver.received(106)
    # By the time that another lane has been served, a seventh request would have come.
    other = api.app(webhookUrl=receive().url)
    other.settled(other.publish())
    assert len(receiver.requests) == 106
    gate.open()
    receiver.received(200)


def test_a_full_memory_queue_refuses_with_503_and_loses_nothing(serve, receive):
    gate = Gate()
    receiver = receive(gate)
    gateway = serve({"queue": {"plugin": "memory", "max_size": "1MiB"}})
    gateway.process.says("not durable")
    app = gateway.api.app(webhookUrl=receiver.url)
    body = message_body(b'{"a":"' + b"x" * 50_000 + b'"}')

    replies = [app.api.request("POST", f"{app.path}/msg", body) for _ in range(40)]
    assert {reply.status for reply in replies} == {202, 503}
    assert int(replies[-1].header("Retry-After")) > 0
    gate.open()
    accepted = {reply.json["id"] for reply in replies if reply.status == 202}
    assert {each.header("webhook-id") for each in receiver.received(len(accepted))} == accepted
