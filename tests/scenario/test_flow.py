"""
Rate limits, order, Retry-After, the breaker, and endpoints that are held. Times are the gateway's
own, and are only ever checked for being too early, which a busy machine cannot cause.
"""

import email.utils
import itertools
import threading
import time

import wait
from api import unix_time
from gateway import delays
from receiver import Gate, reply
from signatures import verifies

BREAKER = {"profiles.standard.breaker_wait": "150ms"}


class Switch:
    """A step that answers with one status until it is told another."""

    def __init__(self, status):
        self.status = status

    def __call__(self, peer, _request):
        peer.sendall(reply(self.status))


def attempts_of(app, endpoint="default"):
    return app.api.list(f"{app.path}/attempt/endpoint/{endpoint}")[::-1]


def starts(app, count, *endpoints):
    """When each of at least `count` attempts began, in milliseconds."""

    def recorded():
        found = [each for name in endpoints or ["default"] for each in attempts_of(app, name)]
        return len(found) >= count and found

    attempts = wait.until(recorded, f"{count} attempts")
    return sorted(round(1000 * unix_time(each["timestamp"])) for each in attempts)


def gaps(times):
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def ids(requests):
    return [each.header("webhook-id") for each in requests]


def change(app, endpoint="default", **fields):
    return app.api.call("PATCH", f"{app.path}/endpoint/{endpoint}", fields, expect=200)


def lane_reaches(app, state, endpoint="default"):
    def lane():
        shown = app.api.get(f"{app.path}/endpoint/{endpoint}")["lane"]
        return shown["state"] == state and shown

    return wait.until(lane, f"the lane to be {state}")


def test_an_endpoints_rate_is_kept_and_waiting_spends_no_attempts(api, receive):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    change(app, throttleRate=20)
    app.publish_many(25)

    times = starts(app, 25)
    assert len(times) == 25
    assert min(gaps(times)) >= 50


def test_an_applications_rate_is_shared_by_all_of_its_lanes(api, receive):
    receiver = receive()
    app = api.app(throttleRate=20)
    endpoints = [app.endpoint(receiver.url) for _ in range(3)]
    app.publish_many(5)
    app.publish(webhookUrl=receiver.url)

    assert min(gaps(starts(app, 16, "default", *endpoints))) >= 50


def test_a_request_is_signed_when_it_is_sent_and_not_when_it_was_queued(api, receive):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    change(app, throttleRate=1)
    app.publish_many(2)

    requests = receiver.received(2)
    first, second = (int(each.header("webhook-timestamp")) for each in requests[:2])
    assert second > first
    assert all(verifies("standard", app.secret(), each) for each in requests)


def test_an_ordered_lane_sends_one_at_a_time_and_a_failing_head_holds_it(serve, queue, receive):
    alone = threading.Lock()
    overlaps = []

    def answer(peer, request):
        first = alone.acquire(blocking=False)
        overlaps.append(not first)
        status = 500 if request.json["n"] == 3 or len(overlaps) == 1 else 200
        time.sleep(0.003)  # a slow receiver, which a second request would catch at work
        if first:
            alone.release()
        peer.sendall(reply(status))

    receiver = receive(answer)
    app = serve(queue, settings=delays("30ms", "30ms")).api.app()
    app.endpoint(receiver.url, ordered=True)
    for number in range(40):
        app.publish(b'{"n":%d}' % number)

    arrived = [each.json["n"] for each in receiver.received(43)]
    assert arrived == [0, 0, 1, 2, 3, 3, 3, *range(4, 40)]
    assert not any(overlaps)


def test_order_holds_through_a_crash(serve, durable_queue, receive):
    gate = Gate()
    receiver = receive(200, 200, 500, gate, 200)
    gateway = serve(durable_queue, settings=delays("10ms", "10ms"))
    app = gateway.api.app()
    app.endpoint(receiver.url, ordered=True)
    published = [app.publish() for _ in range(10)]
    receiver.received(4)
    gateway.kill()
    gate.open()
    gateway.start()

    arrived = ids(receiver.received(12))
    assert arrived == [*published[:3], published[2], *published[2:]]


def test_a_restart_changes_neither_the_number_of_attempts_nor_their_gaps(
    serve, durable_queue, receive
):
    receiver = receive(503)
    settings = {**delays("100ms", "700ms", "200ms"), "profiles.standard.retry.jitter": 0}
    gateway = serve(durable_queue, settings=settings)
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    receiver.received(2)
    gateway.restart()

    assert app.settled(message) == {"default": "fail"}
    waited = gaps(starts(app, 4))
    assert len(receiver.requests) == 4
    assert all(gap >= least for gap, least in zip(waited, [100, 700, 200], strict=True))


def asking_to_wait(value):
    """A step that answers 429 or 503. A number stands for the date that many seconds from then."""

    def step(peer, _request):
        if isinstance(value, int):
            date = email.utils.formatdate(time.time() + value, usegmt=True)
            peer.sendall(reply(503, headers={"Retry-After": date}))
        else:
            peer.sendall(reply(429, headers={"Retry-After": value}))

    return step


def test_retry_after_is_honoured_up_to_a_cap_and_junk_is_ignored(serve, queue, receive):
    api = serve(queue, settings={**delays("1m"), "profiles.standard.retry.jitter": 0}).api
    for value, seconds in [("120", 120), (600, 599), ("9" * 20, 3600), (-600, 60), ("soon", 60)]:
        app = api.app(webhookUrl=receive(asking_to_wait(value)).url)
        message = app.publish()

        [attempt] = app.attempts(message)
        [delivery] = app.deliveries(message)
        waits = unix_time(delivery["nextAttempt"]) - unix_time(attempt["timestamp"])
        assert seconds - 0.001 <= waits <= seconds + wait.PATIENCE, value


def test_retry_after_holds_the_whole_lane_through_a_restart(serve, durable_queue, receive):
    receiver = receive(asking_to_wait("2"), 200)
    gateway = serve(durable_queue, settings=delays("10ms"))
    app = gateway.api.app(webhookUrl=receiver.url)
    app.attempts(app.publish())
    gateway.restart()
    app.publish_many(3)

    first, *others = starts(app, 5)
    assert min(others) - first >= 2000


def test_a_provider_profile_ignores_retry_after_and_has_no_breaker(serve, queue, receive):
    receiver = receive(asking_to_wait("3600"))
    app = serve(queue, "chargefy").api.app(webhookUrl=receiver.url)
    messages = app.publish_many(30)

    first = starts(app, 30)[0] / 1000
    assert unix_time(app.deliveries(messages[0])[0]["nextAttempt"]) < first + 600
    assert lane_reaches(app, "failing")["resumesAt"] is None


def test_the_breaker_suspends_probes_and_ramps_up_and_the_backlog_spends_nothing(
    serve, queue, receive
):
    switch = Switch(500)
    receiver = receive(switch)
    settings = {**BREAKER, **delays("1h"), "log.level": "info"}
    app = serve(queue, settings=settings).api.app(webhookUrl=receiver.url)
    published = app.publish_many(500)

    assert lane_reaches(app, "suspended")["reason"] == "the receiver answered 500"
    probes = starts(app, 8 + 3 + 3)[-3:]
    assert all(gap >= 2 * 150 * 0.8 for gap in gaps(probes))
    switch.status = 200

    assert sorted(ids(receiver.received(500))) == sorted(published)
    assert sum(each["statusText"] == "fail" for each in attempts_of(app)) < 40
    lane_reaches(app, "healthy")


def test_one_bad_payload_does_not_trip_the_breaker(serve, queue, receive):
    receiver = receive(500)
    settings = {"profiles.standard.breaker_wait": "1h", **delays(*["1ms"] * 20)}
    app = serve(queue, settings=settings).api.app(webhookUrl=receiver.url)

    assert app.settled(app.publish()) == {"default": "fail"}
    assert len(receiver.requests) == 21


def test_a_new_url_ends_a_suspension_at_once(serve, queue, receive):
    dead, mended = receive(500), receive()
    settings = {"profiles.standard.breaker_wait": "1h", **delays("1ms", "1ms", "1ms", "1ms")}
    app = serve(queue, settings=settings).api.app(webhookUrl=dead.url)
    app.publish_many(50)
    lane_reaches(app, "suspended")

    assert change(app, url=mended.url)["lane"]["state"] == "healthy"
    mended.received(45)
    lane_reaches(app, "healthy")


def test_an_endpoint_that_keeps_failing_is_disabled_and_keeps_its_work(serve, queue, receive):
    switch = Switch(500)
    receiver = receive(switch)
    settings = {"profiles.standard.disable_after": "1s", **delays(*["100ms"] * 500)}
    app = serve(queue, settings=settings).api.app(webhookUrl=receiver.url)
    queued = app.publish()

    reason = lane_reaches(app, "disabled")["reason"]
    assert "every attempt has failed since" in reason
    assert "answered 500" in reason
    assert app.deliveries(app.publish()) == []

    switch.status = 200
    change(app, disabled=False)
    assert app.settled(queued) == {"default": "success"}
    assert app.api.get(f"{app.path}/endpoint/default")["disabledReason"] is None


def test_a_disabled_endpoint_keeps_its_work_and_a_deleted_ones_ends_visibly(serve, queue, receive):
    receiver, refusing = receive(), receive(500)
    app = serve(queue, settings=delays("1h")).api.app()
    kept = app.endpoint(receiver.url, paused=True)
    deleted = app.endpoint(refusing.url)
    published = app.publish_many(5)
    starts(app, 5, deleted)

    change(app, kept, paused=False, disabled=True)
    app.api.call("DELETE", f"{app.path}/endpoint/{deleted}", expect=204)

    def states(message):
        listed = app.api.list(f"{app.path}/msg/{message}/endpoint?expanded_statuses=true")
        return {each["id"]: each["statusText"] for each in listed}

    for message in published:
        wait.until(lambda m=message: states(m) == {kept: "pending", deleted: "canceled"}, "its end")
    assert not receiver.requests
    change(app, kept, disabled=False)
    assert sorted(ids(receiver.received(5))) == sorted(published)


def test_retry_after_holds_the_whole_lane_and_no_other(serve, queue, receive):
    receiver = receive(asking_to_wait("3600"), 200)
    api = serve(queue, settings=delays("1ms")).api
    held, other = (api.app(webhookUrl=receiver.url) for _ in range(2))
    held.attempts(held.publish())
    held.publish_many(3)
    other.settled(other.publish())

    lane = lane_reaches(held, "waiting")
    assert lane["reason"] == "the receiver answered 429"
    assert unix_time(lane["resumesAt"]) > time.time() + 3000
    assert len(receiver.requests) == 2


def test_a_head_that_awaits_its_retry_holds_its_lane_through_a_restart(
    serve, durable_queue, receive
):
    receiver = receive(500, 200)
    gateway = serve(durable_queue, settings=delays("1s"))
    app = gateway.api.app()
    app.endpoint(receiver.url, ordered=True)
    published = [app.publish() for _ in range(5)]
    app.attempts(published[0])
    gateway.restart()
    published.append(app.publish())

    assert ids(receiver.received(7)) == [published[0], *published]


def test_one_bad_payload_does_not_stay_the_probe(serve, queue, receive):
    """The receiver is down until the test says, and then refuses only the first that it is sent."""
    since_recovery = []
    recovered = threading.Event()

    def answer(peer, request):
        message = request.header("webhook-id")
        if recovered.is_set():
            since_recovery.append(message)
        peer.sendall(reply(200 if since_recovery[:1] not in ([], [message]) else 500))

    settings = {"profiles.standard.breaker_wait": "50ms", **delays(*["1ms"] * 30)}
    app = serve(queue, settings=settings).api.app(webhookUrl=receive(answer).url)
    published = app.publish_many(20)
    lane_reaches(app, "suspended")
    recovered.set()

    wait.until(lambda: set(since_recovery) == set(published), "the others to be sent")
    assert since_recovery[1] != since_recovery[0]


def test_a_recovered_lane_ramps_up_from_two(serve, queue, receive):
    switch, gate = Switch(500), Gate()
    receiver = receive(switch)
    api = serve(queue, settings={**BREAKER, **delays("1h")}).api
    app = api.app(webhookUrl=receiver.url)
    app.publish_many(100)
    lane_reaches(app, "suspended")
    starts(app, 8 + 3 + 1)  # by then, no request is under way but a probe

    sent = []

    def recover(peer, request):
        sent.append(request)
        (gate if len(sent) > 1 else Switch(200))(peer, request)

    receiver.script = [recover]
    wait.until(lambda: len(sent) >= 3, "the probe and two more")
    other = api.app(webhookUrl=receive().url)
    other.settled(other.publish())  # by now a third would have come
    assert len(sent) == 3
    gate.open()
    receiver.received(100)
