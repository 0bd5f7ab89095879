"""Changing a secret: with a grace period, at once, and after a leak."""

import time

import pytest

import wait
from api import unix_time
from gateway import FILES
from receiver import reply
from signatures import new_secret, standard_headers, verifies


def rotate(app, expect=200, **body):
    return app.api.call("POST", f"{app.path}/endpoint/default/secret/rotate", body, expect=expect)


def keys(app):
    return app.api.get(f"{app.path}/endpoint/default/secret")["keys"]


def next_request(app, receiver):
    count = len(receiver.requests)
    app.publish()
    return receiver.received(count + 1)[count]


def assert_signed_with(request, *secrets):
    parts = request.header("webhook-id"), request.header("webhook-timestamp"), request.body
    expected = [standard_headers(secret, *parts)["webhook-signature"] for secret in secrets]
    assert request.header("webhook-signature") == " ".join(expected)


def test_every_live_secret_signs_oldest_first_until_it_is_revoked(api, receive):
    receiver = receive()
    app = api.app(webhookUrl=receiver.url)
    first, third = app.secret(), new_secret()
    assert_signed_with(next_request(app, receiver), first)

    rotate(app)
    second = app.secret()
    assert abs(unix_time(keys(app)[0]["expiresAt"]) - time.time() - 86400) < 600
    rotate(app, key=third, gracePeriodSeconds=3600)
    assert_signed_with(next_request(app, receiver), first, second, third)
    assert [(key["key"], key["signs"]) for key in keys(app)] == [
        (secret, True) for secret in (first, second, third)
    ]
    assert keys(app)[0]["expiresAt"] == keys(app)[1]["expiresAt"]

    rotate(app, key=third, gracePeriodSeconds=0)
    assert_signed_with(next_request(app, receiver), third)
    assert keys(app) == [{"key": third, "signs": True, "expiresAt": None}]


def test_one_signature_switches_when_the_grace_period_ends(serve, queue, receive):
    receiver = receive()
    app = serve(queue, "a55").api.app(webhookUrl=receiver.url)
    old = app.secret()

    fault = rotate(app, expect=422)["detail"][0]
    assert fault["loc"] == ["body", "gracePeriodSeconds"]
    assert "one signature" in fault["msg"]

    rotate(app, gracePeriodSeconds=3600)
    new = app.secret()
    assert [(key["key"], key["signs"]) for key in keys(app)] == [(old, True), (new, False)]
    assert verifies("a55", old, next_request(app, receiver))

    rotate(app, key=new, gracePeriodSeconds=1)
    wait.until(lambda: len(keys(app)) == 1, "the grace period to end")
    assert verifies("a55", new, next_request(app, receiver))


def test_only_secrets_that_are_live_count_toward_the_limit(serve, memory_queue):
    app = serve(memory_queue).api.app()

    for _ in range(3):
        for _ in range(10):
            rotate(app)
        assert rotate(app, expect=400)["code"] == "limit_reached"
        rotate(app, gracePeriodSeconds=0)
        assert len(keys(app)) == 1


@pytest.mark.parametrize("body", [{"key": "whsec_!"}, {"gracePeriodSeconds": 604801}])
def test_a_refused_rotation_changes_nothing(serve, memory_queue, body):
    app = serve(memory_queue).api.app()
    before = keys(app)

    assert rotate(app, expect=422, **body)["detail"][0]["loc"] == ["body", *body]
    assert keys(app) == before


def test_a_repeated_rotation_happens_once(api):
    app = api.app()
    path = f"{app.path}/endpoint/default/secret/rotate"

    for _ in range(2):
        assert api.request("POST", path, {}, {"Idempotency-Key": "k"}).json == {"key": app.secret()}
    assert len(keys(app)) == 2


@pytest.mark.parametrize("profile", FILES)
def test_a_leaked_secret_is_replaced_and_no_event_is_lost(serve, queue, receive, profile):
    installed = []

    def verify(peer, request):
        peer.sendall(reply(200 if verifies(profile, installed[-1], request) else 401))

    receiver = receive(verify)
    api = serve(queue, FILES[profile]).api
    app = api.app(webhookUrl=receiver.url)
    endpoint = f"{app.path}/endpoint/default"
    thief = app.portal()
    installed.append(thief.get(f"{endpoint}/secret")["key"])
    messages = [app.publish()]
    app.settled(messages[0])

    def publish():
        messages.extend([app.publish(), app.publish(webhookUrl=receiver.url)])

    api.call("PATCH", endpoint, {"paused": True}, expect=200)
    publish()
    api.call("POST", f"/auth/app/{app.id}/expire-all", {}, expect=204)
    rotate(app, gracePeriodSeconds=0)
    publish()
    thief.call("GET", f"{endpoint}/secret", expect=401)
    installed.append(app.secret())
    api.call("PATCH", endpoint, {"paused": False}, expect=200)

    for message in messages:
        assert [attempt["responseStatusCode"] for attempt in app.attempts(message)] == [200]
    assert not any(verifies(profile, installed[0], request) for request in receiver.requests[1:])
