"""Whatever a receiver answers, the attempt ends, and is recorded for what it was."""

import gzip

import pytest

import wait
from gateway import delays
from receiver import drip, hang_up, reply

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"

# Each: the reply, and the response that its attempt shows, where only one is right.
SUCCESSES = {
    "text": (reply(200, "olá <b>".encode()), "olá <b>"),
    "gzip": (reply(200, gzip.compress(b"thanks"), {"Content-Encoding": "gzip"}), None),
    "not gzip as claimed": (reply(200, b"thanks", {"Content-Encoding": "gzip"}), "thanks"),
    "binary": (reply(200, b"\x00\xff"), None),
    "longer than is kept": (reply(200, b"x" * 10_000), "x" * 4096),
    "a character cut by the limit": (reply(200, b"x" * 4095 + "é".encode()), None),
    "a Latin-1 header": (reply(200, headers={"Server": "caf\xe9"}), ""),
    "empty": (reply(200), ""),
    "empty and chunked": (CHUNKED + b"0\r\n\r\n", ""),
    "a chunk extension": (CHUNKED + b"2;a=b\r\nok\r\n0\r\n\r\n", "ok"),
    "a broken chunk": (CHUNKED + b"zz\r\n", None),
    "204 with the socket left open": (b"HTTP/1.1 204 No Content\r\n\r\n", ""),
    "early hints first": (b"HTTP/1.1 103 Early Hints\r\n\r\n" + reply(200, b"ok"), "ok"),
}


def test_any_2xx_is_a_prompt_success_with_a_readable_attempt(api, receive):
    app = api.app()
    receivers = {name: receive(answer) for name, (answer, _) in SUCCESSES.items()}
    for name, receiver in receivers.items():
        app.endpoint(receiver.url, description=name)
    message = app.publish()

    attempts = {each["url"]: each for each in app.attempts(message, len(SUCCESSES), seconds=15)}
    for name, (_, response) in SUCCESSES.items():
        attempt = attempts[receivers[name].url]
        assert (attempt["outcome"], attempt["statusText"]) == ("success", "success"), name
        assert response in {None, attempt["response"]}, name
        assert len(receivers[name].requests) == 1, name
    assert set(app.settled(message).values()) == {"success"}


def test_a_body_cut_short_after_a_2xx_is_a_success(api, receive):
    def cut_short(peer, request):
        peer.sendall(reply(200, b"than", {"Content-Length": 6}))
        hang_up(peer, request)

    app = api.app(webhookUrl=receive(cut_short).url)
    assert app.attempts(app.publish())[0]["outcome"] == "success"


def test_a_gigabyte_is_a_success_and_is_not_read(serve, queue, receive):
    megabytes = []

    def flood(peer, _request):
        peer.sendall(reply(200, headers={"Content-Length": 1 << 30}))
        for number in range(1024):
            peer.sendall(bytes(1 << 20))
            megabytes.append(number)

    receiver, gateway = receive(flood), serve(queue)
    app = gateway.api.app(webhookUrl=receiver.url)
    before = gateway.process.memory()
    assert app.attempts(app.publish())[0]["outcome"] == "success"
    wait.until(lambda: receiver.open_connections == 0, "the connection to be dropped")
    assert len(megabytes) < 100
    assert gateway.process.memory("VmHWM") - before < 32 << 20


def test_a_body_that_never_ends_is_a_success_and_frees_its_slot(serve, queue, receive):
    receiver = receive(drip(OK + b"\r\n", b"."))
    settings = {"profiles.standard.timeout": "1s", "profiles.standard.concurrency": 1}
    app = serve(queue, settings=settings).api.app(webhookUrl=receiver.url)
    for message in app.publish_many(2):
        assert [attempt["outcome"] for attempt in app.attempts(message)] == ["success"]
    wait.until(lambda: receiver.open_connections == 0, "the connections to be dropped")


def test_headers_that_drip_meet_the_one_deadline(serve, queue, receive):
    api = serve(queue, settings={"profiles.standard.timeout": "500ms"}).api
    app = api.app(webhookUrl=receive(drip(OK, b"X-More: 1\r\n")).url)
    attempt = app.attempts(app.publish())[0]
    assert (attempt["outcome"], attempt["statusText"]) == ("timeout", "fail")
    assert attempt["responseDurationMs"] >= 490


def test_a_redirect_is_a_failure_that_shows_its_location(api, receive):
    elsewhere, app = receive(), api.app()
    for status in [301, 302, 303, 307, 308]:
        receiver = receive(reply(status, headers={"Location": elsewhere.url}))
        attempt = app.attempts(app.publish(webhookUrl=receiver.url))[0]
        assert (attempt["outcome"], attempt["responseStatusCode"]) == ("status", status)
        assert elsewhere.url in attempt["note"]
    assert elsewhere.connections == 0


@pytest.mark.parametrize(
    ("step", "outcome"), [(hang_up, "connection"), (b"220 mail ready\r\n\r\n", "protocol")]
)
def test_no_http_reply_is_a_failure_of_its_kind_and_is_retried(
    serve, queue, receive, step, outcome
):
    app = serve(queue, settings=delays("10ms")).api.app(webhookUrl=receive(step, 200).url)
    first, second = app.attempts(app.publish(), 2)
    assert (first["outcome"], first["responseStatusCode"]) == (outcome, 0)
    assert first["note"]
    assert second["outcome"] == "success"


def test_a_kept_connection_that_dies_costs_no_attempt(api, receive):
    receiver = receive(200, hang_up, 200)
    app = api.app(webhookUrl=receiver.url)
    app.settled(app.publish())
    [attempt] = app.attempts(app.publish())
    assert attempt["outcome"] == "success"
    assert attempt["note"], "the repeated request is recorded"
    assert (len(receiver.requests), receiver.connections) == (3, 2)
