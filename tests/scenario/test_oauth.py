"""OAuth2 client credentials: when a token is asked for, and what its failure costs."""

import base64
import json
import signal
import threading
import time
from urllib.parse import parse_qs

import pytest

import wait
from api import unix_time
from credentials import (
    SECRET,
    TOKEN,
    Issuer,
    app_with,
    attempt_of,
    bearer,
    change,
    oauth,
)
from gateway import delays
from receiver import Gate, hang, reply
from signatures import verifies


@pytest.fixture
def api(serve, memory_queue):
    """None of this but its storage depends on the queue. Under a55, a 401 is final."""
    return serve(memory_queue, "a55").api


def test_the_token_request_follows_the_rfc_in_both_methods(api, receive):
    issuer = Issuer(padding=9000)
    server, receiver = receive(issuer), receive(issuer.check)
    app = app_with(api, receiver, oauth(api, server, scope="a b", audience="https://shop/?a&b"))
    assert attempt_of(app)["outcome"] == "success"
    change(app, auth=oauth(api, server, authMethod="client_secret_post"))
    assert attempt_of(app)["outcome"] == "success"

    basic, post = server.requests
    grant = {"grant_type": ["client_credentials"]}
    assert basic.header("Content-Type") == "application/x-www-form-urlencoded"
    assert base64.b64decode(basic.header("Authorization").removeprefix("Basic ")) == (
        b"shop:s3cret%2Fwith%2Bodd%3Acharacters%20%2541"
    )
    assert parse_qs(basic.body.decode()) == grant | {
        "scope": ["a b"],
        "audience": ["https://shop/?a&b"],
    }
    assert post.header("Authorization") is None
    assert parse_qs(post.body.decode()) == grant | {
        "client_id": ["shop"],
        "client_secret": [SECRET],
    }
    assert len(receiver.requests) == 2


def test_one_token_serves_every_delivery_and_outlasts_other_edits(api, receive):
    issuer = Issuer(expires_in=3600)
    server, receiver = receive(issuer), receive(issuer.check)
    app = api.app(webhookUrl=receiver.url)
    change(app, auth=oauth(api, server), paused=True)
    app.publish_many(50)
    shown = change(app, paused=False)
    receiver.received(50)
    app.api.call("PUT", f"{app.path}/endpoint/default", shown | {"description": "d"}, expect=200)

    assert attempt_of(app)["outcome"] == "success"
    assert (len(server.requests), len(receiver.requests)) == (1, 51)


@pytest.mark.parametrize("limited", ["/endpoint/default", ""])
def test_requests_that_waited_for_a_token_or_repeat_one_keep_the_rate(api, receive, limited):
    """Each carries the second in which it was sent, and at this rate no two may share one."""
    issuer = Issuer()

    def slowly(peer, request):
        time.sleep(0 if issuer.issued else 1.1)
        issuer(peer, request)

    receiver = receive(401, 200)
    app = app_with(api, receiver, oauth(api, receive(slowly)))
    api.call("PATCH", app.path + limited, {"throttleRate": 1}, expect=200)
    app.publish_many(2)
    assert len({each.header("X-Webhook-Timestamp") for each in receiver.received(3)}) == 3


def test_a_pause_holds_a_request_that_was_waiting_for_its_token(api, receive):
    issuer, paused = Issuer(), threading.Event()

    def after_the_pause(peer, request):
        paused.wait(wait.PATIENCE)
        issuer(peer, request)

    server, receiver = receive(after_the_pause), receive()
    app = app_with(api, receiver, oauth(api, server))
    message = app.publish()
    server.received()
    change(app, paused=True)
    api.app(webhookUrl=(other := receive()).url).publish()
    other.received()  # so the delivery loop has heard of the pause
    paused.set()
    assert app.attempts(message)[0]["outcome"] == "internal"
    assert not receiver.requests

    change(app, paused=False)
    assert app.settled(message) == {"default": "success"}


@pytest.mark.parametrize("expires_in", [1, "1"])
def test_a_token_is_replaced_before_it_expires(api, receive, expires_in):
    issuer = Issuer(expires_in=expires_in)
    receiver = receive()
    app = app_with(api, receiver, oauth(api, receive(issuer)))
    attempt_of(app)
    time.sleep(0.9)  # the token's life is passing
    attempt_of(app)
    assert [bearer(each) for each in receiver.requests] == issuer.issued


def test_a_token_is_used_to_its_end_if_its_renewal_fails(api, receive):
    server, receiver = receive(Issuer(expires_in=3), 500), receive()
    app = app_with(api, receiver, oauth(api, server))
    attempts = []

    def failed():
        attempts.append((attempt_of(app), len(server.requests)))
        return attempts[-1][0]["outcome"] != "success"

    wait.until(failed, "the token to run out")
    (first, _), *_, (last, asked) = attempts
    ended = unix_time(last["timestamp"]) + last["responseDurationMs"] / 1000
    assert ended - unix_time(first["timestamp"]) >= 2.69  # renewal began at 2.4
    assert asked <= 3


def test_a_revoked_token_costs_no_attempt_even_where_401_is_final(serve, queue, receive):
    api = serve(queue, "a55").api
    issuer = Issuer()
    server, receiver = receive(issuer), receive(issuer.check)
    app = app_with(api, receiver, oauth(api, server))
    attempt_of(app)
    issuer.valid = None

    for message in app.publish_many(20):
        assert app.settled(message) == {"default": "success"}
        assert len(app.attempts(message)) == 1
    assert len(server.requests) == 2
    secret = app.secret()
    assert all(verifies("a55", secret, each) and each.json["data"] for each in receiver.requests)


def test_a_401_for_a_new_token_is_the_verdict_and_the_token_is_masked_in_it(api, receive):
    def quote(peer, request):
        token = bearer(request).encode()
        peer.sendall(reply(401, token + b"." * (4096 - 2 * len(token) + 2) + token))

    server, receiver = receive(Issuer()), receive(quote)
    app = app_with(api, receiver, oauth(api, server))
    message = app.publish()

    assert app.settled(message) == {"default": "fail"}
    [attempt] = app.attempts(message)
    assert attempt["responseStatusCode"] == 401
    assert set(attempt["response"]) == {"*", "."}
    assert (len(server.requests), len(receiver.requests)) == (2, 2)


def test_a_failing_token_server_is_a_readable_attempt_that_is_retried(serve, queue, receive):
    def answer(status, **fields):
        return reply(status, json.dumps(fields).encode())

    unusable = "the token server answered 200, but not with JSON that has a usable access_token"
    failures = [
        (answer(401, error="invalid_client", detail=SECRET), "answered 401 (invalid_client)"),
        (answer(410, error=SECRET), "the token server answered 410"),
        (reply(302, headers={"Location": f"/?{TOKEN}"}), "the token server answered 302"),
        (reply(200, b"<html>"), unusable),
        (answer(200, access_token=f"{TOKEN}\r\nX-Evil: 1"), unusable),
        (answer(200, access_token="x" * 200_000), unusable),
    ]
    api = serve(queue, "a55", settings=delays(*["1ms"] * 6, profile="a55")).api
    issuer = Issuer()
    server, receiver = receive(*[step for step, _ in failures], issuer), receive(issuer.check)
    app = app_with(api, receiver, oauth(api, server))

    *failed, last = app.attempts(app.publish(), 7)
    assert last["outcome"] == "success"
    assert len(receiver.requests) == 1
    for attempt, (_, words) in zip(failed, failures, strict=True):
        assert attempt["note"].startswith("no OAuth2 token: ")
        assert attempt["note"].endswith(words)
        assert (attempt["outcome"], attempt["responseStatusCode"]) == ("protocol", 0)
        assert "s3cret" not in str(attempt)


def test_a_silent_token_server_times_out(serve, memory_queue, receive):
    api = serve(memory_queue, settings={"profiles.standard.timeout": "200ms"}).api
    attempt = attempt_of(app_with(api, receive(), oauth(api, receive(hang))))
    assert attempt["outcome"] == "timeout"
    assert attempt["note"].startswith("no OAuth2 token: timed out")


def test_a_stop_waits_for_a_token_request_and_loses_nothing(serve, durable_queue, receive):
    gate, issuer = Gate(), Issuer()
    server, receiver = receive(gate, issuer), receive(issuer.check)
    gateway = serve(durable_queue, settings=delays("1ms"))
    app = app_with(gateway.api, receiver, oauth(gateway.api, server))
    message = app.publish()
    server.received()
    gateway.process.signal(signal.SIGTERM)
    gateway.process.says("waiting for 1 attempt")
    gate.open()
    assert gateway.process.finish() == 0
    gateway.start()
    assert app.settled(message) == {"default": "success"}


def test_the_token_url_is_under_the_guard(serve, memory_queue, receive, resolver):
    api = serve(memory_queue, settings={"egress.allow_networks": ["127.0.0.1/32"]}).api
    server, receiver = receive(Issuer(), address="127.0.0.2"), receive()
    app = api.app(webhookUrl=receiver.url)
    [refusal] = change(app, auth=oauth(api, server), expect=422)["detail"]
    assert refusal["loc"] == ["body", "auth", "oauth2", "tokenUrl"]

    resolver.point("token.hooks.test", "127.0.0.2")
    change(app, auth=oauth(api, server, tokenUrl=server.at("token.hooks.test")))
    assert attempt_of(app)["outcome"] == "blocked"
    assert (server.connections, receiver.connections) == (0, 0)


def test_a_token_is_one_endpoints_and_ends_with_a_change(api, receive):
    issuer = Issuer()
    server, receiver = receive(issuer), receive()
    first, second = (app_with(api, receiver, oauth(api, server)) for _ in range(2))
    attempt_of(first)
    attempt_of(second)
    change(first, auth=oauth(api, server, clientSecret="another"))
    change(first, auth=oauth(api, server))
    attempt_of(first)
    assert [bearer(each) for each in receiver.requests] == issuer.issued
