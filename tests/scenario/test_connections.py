"""When a connection or a TLS session serves again, and replies that overtake their request."""

import socket

import pytest

import wait
import wire
from certificates import Authority
from receiver import Receiver, reply

LARGE = b'{"a":"' + b"x" * 15_000_000 + b'"}'  # more than the sockets' buffers hold


@pytest.fixture
def gateway(serve, memory_queue):
    return serve(memory_queue, settings={"api.max_payload": "15MiB", "egress.allow_http": True})


class Hasty(Receiver):
    """It answers once it has the headers. After a 200 it reads on; after a 202 it says no more."""

    def _converse(self, peer):
        [status] = self.script
        with peer.makefile("rb") as stream:
            while stream.readline() not in {b"\r\n", b""}:
                pass
            peer.sendall(reply(status))
            if status == 200:
                self._record(wire.Message("POST", [], stream.read(len(LARGE))))
                return
            if status == 202:
                socket.socket.shutdown(peer, socket.SHUT_WR)
            wait.until(lambda: self._closed, "the end of the test", 2 * wait.PATIENCE)


class Closer:
    """A step that ends each connection, and notes whether its session was resumed."""

    def __init__(self):
        self.resumed = []

    def __call__(self, peer, _request):
        self.resumed.append(peer.session_reused)
        peer.sendall(reply(200, headers={"Connection": "close"}))


def outcome(app, *payload):
    return app.attempts(app.publish(*payload))[0]["outcome"]


def test_a_receiver_that_accepts_early_still_gets_the_whole_body(gateway, receive):
    receiver = receive(200, kind=Hasty)
    assert outcome(gateway.api.app(webhookUrl=receiver.url), LARGE) == "success"
    assert receiver.received()[0].body == LARGE


def test_a_success_says_so_if_the_receiver_would_not_take_the_body(gateway, receive):
    app = gateway.api.app(webhookUrl=receive(202, kind=Hasty).url)
    [attempt] = app.attempts(app.publish(LARGE))
    assert attempt["outcome"] == "success"
    assert "without taking the whole body" in attempt["note"]


def test_an_early_refusal_is_heard_while_the_body_is_stuck(gateway, receive):
    app = gateway.api.app(webhookUrl=receive(413, kind=Hasty).url)
    assert app.attempts(app.publish(LARGE))[0]["responseStatusCode"] == 413


def test_a_reply_that_nobody_asked_for_is_not_the_next_requests(gateway, receive):
    peers = []

    def remember(peer, _request):
        peers.append(peer)
        peer.sendall(reply(200))

    receiver = receive(remember, 500, identity=None)
    app = gateway.api.app(webhookUrl=receiver.url)
    assert outcome(app) == "success"
    peers[0].sendall(reply(200))
    wait.until(lambda: receiver.open_connections == 0, "the connection to be dropped")
    assert outcome(app) == "status"


def test_an_idle_connection_that_the_receiver_ends_is_not_tried(gateway, receive):
    def answer_and_end(peer, _request):
        peer.sendall(reply(200))
        socket.socket.shutdown(peer, socket.SHUT_WR)

    receiver = receive(answer_and_end)
    app = gateway.api.app(webhookUrl=receiver.url)
    assert outcome(app) == "success"
    wait.until(lambda: receiver.open_connections == 0, "the gateway to close its end")
    assert app.attempts(app.publish())[0]["note"] == ""


def test_a_session_is_resumed_until_the_roots_change(serve, memory_queue, receive, tmp_path):
    closer = Closer()
    (tmp_path / "other").mkdir()
    trusted, roots = Authority(tmp_path), tmp_path / "roots.pem"
    roots.write_text(trusted.cert.read_text())
    gateway = serve(memory_queue, settings={"egress.ca_file": roots})
    app = gateway.api.app(webhookUrl=receive(closer, identity=trusted.loopback).url)
    assert [outcome(app) for _ in range(3)] == ["success"] * 3
    assert closer.resumed == [False, True, True]

    roots.write_text(Authority(tmp_path / "other").cert.read_text())
    gateway.reload()
    wait.until(lambda: outcome(app) == "tls", "the receiver to be distrusted")


def test_a_session_lasts_no_longer_than_a_connection(serve, memory_queue, receive):
    closer = Closer()
    api = serve(memory_queue, settings={"egress.connection_age": "1s"}).api
    app = api.app(webhookUrl=receive(closer).url)
    wait.until(lambda: outcome(app) and closer.resumed.count(False) > 1, "a second full handshake")


@pytest.mark.parametrize(
    ("host", "certified", "expected"),
    [
        ("shop.hooks.test", "*.hooks.test", "success"),
        ("my_shop.hooks.test", "*.hooks.test", "success"),
        ("my_shop.a.hooks.test", "*.hooks.test", "tls"),
        ("my_shop.hooks.test", "other.hooks.test", "tls"),
        ("my_shop.test", "*.test", "tls"),
        ("shop.hooks.test", "sh*.hooks.test", "tls"),
        ("hooks.test", "*.hooks.test", "tls"),
        ("127.0.0.1", "shop.hooks.test", "tls"),
    ],
)
def test_a_certificate_covers_only_its_names(
    gateway, receive, resolver, authority, host, certified, expected
):
    resolver.point(host, "127.0.0.1")
    receiver = receive(identity=authority.issue([certified]))
    assert outcome(gateway.api.app(webhookUrl=receiver.at(host))) == expected
    assert len(receiver.requests) == (expected == "success")
