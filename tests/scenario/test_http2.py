"""Receivers that speak HTTP/2."""

import functools

import pytest
from h2.errors import ErrorCodes

import signatures
import wait
from gateway import delays
from receiver_http2 import Http2Receiver, answer


@pytest.fixture
def api(serve, memory_queue):
    return serve(memory_queue, settings=delays("10ms")).api


@pytest.fixture
def receive(receive):
    return functools.partial(receive, kind=Http2Receiver)


def ignore(_session, _stream):
    pass


def refuse(session, stream):
    session.reset_stream(stream, ErrorCodes.REFUSED_STREAM)


def go_away(session, stream):
    session.close_connection(last_stream_id=stream - 2)


def test_it_is_used_where_it_is_offered(api, receive):
    receiver = receive(500, 200)
    app = api.app(webhookUrl=receiver.url)
    large = b'{"a":"' + b"x" * 200_000 + b'"}'  # more than one flow-control window
    attempts = app.attempts(app.publish(large), 2)
    assert [each["responseStatusCode"] for each in attempts] == [500, 200]
    assert receiver.requests[1].body == large

    messages = app.publish_many(100)
    requests, secret = receiver.received(102), app.secret()
    assert {request.header("webhook-id") for request in requests[2:]} == set(messages)
    assert {request.line for request in requests} == {"POST /hook HTTP/2"}
    assert all(signatures.verifies("standard", secret, request) for request in requests)
    assert receiver.connections == 1


def test_replies_in_another_order_each_reach_their_own_attempt(api, receive):
    held = []

    def answer_all_backwards(session, stream):
        held.append(stream)
        if len(held) == 3:
            for each, status in zip(reversed(held), [203, 202, 201], strict=True):
                answer(session, each, status)

    receiver = receive(200, answer_all_backwards)
    apps = [api.app(webhookUrl=receiver.url) for _ in range(3)]
    apps[0].settled(apps[0].publish())
    messages = []
    for count, app in enumerate(apps, 2):
        messages.append(app.publish())
        receiver.received(count)
    attempts = [app.attempts(message)[0] for app, message in zip(apps, messages, strict=True)]
    assert [attempt["responseStatusCode"] for attempt in attempts] == [201, 202, 203]
    assert receiver.connections == 1


@pytest.mark.parametrize(("step", "connections"), [(refuse, 1), (go_away, 2)])
def test_a_request_that_was_not_acted_on_costs_no_attempt(api, receive, step, connections):
    receiver = receive(200, step, 200)
    app = api.app(webhookUrl=receiver.url)
    app.settled(app.publish())
    [attempt] = app.attempts(app.publish())
    assert (attempt["outcome"], attempt["note"]) == ("success", "")
    assert (len(receiver.requests), receiver.connections) == (3, connections)


def test_a_request_that_shared_connections_keep_refusing_gets_its_own(api, receive):
    def take_only_the_first(session, stream):
        if stream == 1:
            answer(session, stream, 200)
        else:
            refuse(session, stream)

    app = api.app(webhookUrl=receive(take_only_the_first).url)
    app.settled(app.publish())
    assert app.attempts(app.publish())[0]["outcome"] == "success"


def test_each_odd_reply_is_recorded_for_what_it_was(api, receive):
    def stray_header(session, stream):
        answer(session, stream, 200, [("Connection", "keep-alive")])

    def hints_body_and_trailers(session, stream):
        answer(session, stream, 103, end=False)
        answer(session, stream, 200, end=False)
        session.send_data(stream, b"ok")
        session.send_headers(stream, [("a", "b")], end_stream=True)

    def reset_in_the_body(session, stream):
        answer(session, stream, 200, end=False)
        session.reset_stream(stream, ErrorCodes.INTERNAL_ERROR)

    def redirect(session, stream):
        answer(session, stream, 302, [("location", "/elsewhere")])

    def huge_head(session, stream):
        answer(session, stream, 200, [(f"x{n}", "y" * 1000) for n in range(100)])

    for step, outcome, words in [
        (stray_header, "success", ""),
        (hints_body_and_trailers, "success", "ok"),
        (reset_in_the_body, "success", ""),
        (lambda session, stream: answer(session, stream, 200, end=False), "success", ""),
        (redirect, "status", "/elsewhere"),
        (huge_head, "protocol", "too large"),
        (lambda session, stream: answer(session, stream, "okay"), "protocol", "not valid HTTP"),
        (lambda session, stream: session.reset_stream(stream), "connection", "before a reply"),
        (refuse, "connection", "REFUSED_STREAM"),
    ]:
        app = api.app(webhookUrl=receive(step).url)
        attempt = app.attempts(app.publish())[0]
        assert attempt["outcome"] == outcome, attempt
        assert words in attempt["note"] + attempt["response"]


def test_a_timeout_retires_its_connection_and_spares_the_other_streams(
    serve, memory_queue, receive
):
    settings = {**delays(), "profiles.standard.timeout": "1s", "default_profile": "standard"}
    api = serve(memory_queue, "hookgate", "a55", settings=settings).api
    receiver = receive(200, ignore, ignore, 200)
    patient, hasty = (api.app(webhookUrl=receiver.url, profile=it) for it in ["a55", "standard"])
    patient.settled(patient.publish())
    waiting = patient.publish()
    receiver.received(2)

    assert hasty.attempts(hasty.publish())[0]["outcome"] == "timeout"
    wait.until(lambda: receiver.resets == [ErrorCodes.CANCEL], "the stream to be cancelled")
    patient.settled(patient.publish())
    assert (receiver.connections, receiver.open_connections) == (2, 2)
    assert patient.attempts(waiting, 0) == []
