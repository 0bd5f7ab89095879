"""No client of the API can hold its memory or its sockets without bound."""

import contextlib
import select
import ssl

import pytest

import wait
from api import message_body
from program import allow_many_descriptors

MIB = 1 << 20


@pytest.fixture
def gateway(serve, memory_queue):
    return serve(memory_queue)


def test_the_token_and_the_length_are_checked_before_the_body_is_sent(gateway):
    api, path = gateway.api, f"{gateway.api.app().path}/msg"
    for headers, status in [
        ({"Content-Length": 1000, "Authorization": "Bearer wrong"}, 401),
        ({"Content-Length": 1 << 40}, 413),
    ]:
        reply = api.request("POST", path, headers=headers)
        assert reply.status == status
        assert reply.json.keys() == {"code", "detail"}
        assert reply.header("access-control-allow-origin") == "*"
    assert b'api_replies_total{class="4xx"} 2\n' in api.request("GET", "/metrics").body


def test_a_client_that_sends_all_of_an_oversized_body_still_reads_the_413(gateway):
    body = message_body(b'{"a":"' + b"x" * (3 * MIB) + b'"}')
    assert gateway.api.request("POST", f"{gateway.api.app().path}/msg", body).status == 413


def test_a_chunked_body_is_accepted_up_to_the_same_limit(gateway):
    app = gateway.api.app()
    headers = {"Content-Length": None, "Transfer-Encoding": "chunked"}
    for chunks, status in [([b" " * 65536] * 40, 413), ([b" "], 202)]:
        body = b"".join(b"%x\r\n%s\r\n" % (len(c), c) for c in [*chunks, message_body(), b""])
        assert app.api.request("POST", f"{app.path}/msg", body, headers).status == status
    assert len(app.messages()) == 1


def test_what_is_not_http_is_answered_in_json_and_cut_off(gateway):
    api = gateway.api
    for data, status in [
        (b"\x16\x03\x01 not HTTP\r\n\r\n", 400),
        (api.encode("GET", "/app", headers={"Content-Length": "-1"}), 400),
        (api.encode("POST", "/app", b"{}", {"Transfer-Encoding": "chunked"}), 400),
        (api.encode("GET", "/app", headers={"X-Long": "x" * 200_000}), 431),
    ]:
        with api.connect() as connection:
            connection.send(data)
            reply = connection.reply()
            assert (reply.status, reply.json.keys()) == (status, {"code", "detail"})
            assert connection.reply() is None


def test_a_client_that_expects_100_continue_gets_it(gateway):
    body = b'{"name":"Shop"}'
    request = gateway.api.encode("POST", "/app", body, {"Expect": "100-continue"})
    with gateway.api.connect() as connection:
        connection.send(request.removesuffix(body))
        assert connection.reply().status == 100
        connection.send(body)
        assert connection.reply().status == 201


def test_pipelined_requests_are_answered_in_order(gateway):
    api, path = gateway.api, f"{gateway.api.app().path}/msg"
    names = [f"order-{number}" for number in range(50)]
    with api.connect() as connection:
        connection.send(b"".join(api.encode("POST", path, message_body(eventId=n)) for n in names))
        assert [connection.reply().json["eventId"] for _ in names] == names


@pytest.mark.long
def test_slow_clients_are_cut_off_while_others_are_served(gateway):
    api, app = gateway.api, gateway.api.app()
    with api.connect() as in_headers, api.connect() as in_body:
        in_headers.send(b"GET /api/v1/app HTTP/1.1\r\nX-Slow: ")
        in_body.send(api.encode("POST", f"{app.path}/msg", headers={"Content-Length": 100_000}))
        sockets = {in_headers.socket, in_body.socket}

        def all_answered():
            assert api.request("GET", "/health/ping").status == 204
            dripping = sockets - set(select.select(sockets, [], [], 0)[0])
            for each in dripping:
                each.send(b" ")
            return not dripping

        wait.until(all_answered, "the slow clients to be cut off", seconds=60)
        for connection in [in_headers, in_body]:
            assert (connection.reply().status, connection.reply()) == (408, None)
    assert app.messages() == []


def test_more_idle_clients_than_descriptors_stop_no_request_or_delivery(
    serve, memory_queue, receive
):
    api = serve(memory_queue, under=["prlimit", "--nofile=512"]).api
    app = api.app(webhookUrl=receive().url)
    with contextlib.ExitStack() as stack:
        for _ in range(600):
            stack.enter_context(api.connect())
        assert app.attempts(app.publish())[0]["outcome"] == "success"


def test_a_client_that_never_reads_is_no_longer_read_from(gateway):
    api, app = gateway.api, gateway.api.app()
    message = app.publish(b'{"a":"' + b"x" * 100_000 + b'"}')
    requests = api.encode("GET", f"{app.path}/msg/{message}") * 1000
    before = gateway.process.memory()
    with api.connect() as connection:
        connection.socket.settimeout(1)
        with pytest.raises(TimeoutError):  # noqa: PT012
            for _ in range(1000):
                connection.send(requests)
        assert gateway.process.memory() - before < 64 * MIB
        assert api.request("GET", "/health/ping").status == 204


def test_replies_that_nobody_reads_hold_bounded_memory(serve, file_queue):
    gateway = serve(file_queue, environment={"ASAN_OPTIONS": "quarantine_size_mb=1"})
    app = gateway.api.app()
    app.publish_many(8, b'{"a":"' + b"x" * 1_000_000 + b'"}')
    customer, before = app.portal(), gateway.process.memory()
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(customer.connect()) for _ in range(80)]
        for connection in connections:
            connection.send(customer.encode("GET", f"{app.path}/msg"))
        for connection in connections:
            assert select.select([connection.socket], [], [], wait.PATIENCE)[0]
        assert len(app.messages()) == 8
        assert gateway.process.memory("VmHWM") - before < 250 * MIB


def test_unfinished_bodies_hold_bounded_memory(gateway):
    api, app = gateway.api, gateway.api.app()
    unfinished = api.encode("POST", f"{app.path}/msg", b" " * MIB)[:-1]
    before = gateway.process.memory()
    with contextlib.ExitStack() as stack:
        for _ in range(500):
            connection = stack.enter_context(api.connect())
            connection.socket.setblocking(False)
            with contextlib.suppress(OSError):  # it may refuse, or stop reading
                connection.socket.sendall(unfinished)
        assert api.request("GET", "/health/ping").status == 204
        assert gateway.process.memory("VmHWM") - before < 250 * MIB
    wait.until(
        lambda: api.request("POST", f"{app.path}/msg", message_body()).status == 202, "room again"
    )


@pytest.mark.parametrize("descriptors", [256, 8192])
def test_strangers_who_stall_cannot_keep_a_producer_out(serve, memory_queue, descriptors):
    """Their tokens only look right. They claim every connection, or else every byte of buffer."""
    allow_many_descriptors()
    api = serve(memory_queue, under=["prlimit", f"--nofile={descriptors}"]).api
    app = api.app()
    stranger = app.portal()
    stranger.call("POST", "/auth/logout", expect=204)
    head = stranger.encode("POST", f"{app.path}/endpoint", headers={"Content-Length": 64 << 10})
    with contextlib.ExitStack() as stack:
        for _ in range(min(descriptors, 1100)):
            stack.enter_context(api.connect()).send(head)
        app.publish()


def test_the_api_is_served_over_tls(serve, memory_queue, authority):
    settings = {"api.tls.cert": authority.loopback.cert, "api.tls.key": authority.loopback.key}
    api = serve(memory_queue, settings=settings).api
    api.tls = ssl.create_default_context(cafile=authority.cert)
    assert api.url.startswith("https://")
    app = api.app()
    assert app.publish() == app.messages()[0]["id"]
