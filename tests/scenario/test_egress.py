"""URLs, names, certificates and the address guard. Every address here is the test's own."""

import base64

import pytest

import wait
from certificates import Authority
from gateway import delays
from receiver import Gate

UNICODE_HOST, ASCII_HOST = "cobrança.hooks.test", "xn--cobrana-zxa.hooks.test"
GUARDED = {"egress.allow_networks": None}


def test_a_url_is_requested_as_written(api, receive):
    receiver, app = receive(), api.app()
    for target in ["/h?b=2&a=1&a=&sig=x%2Fy+z", "/a/../b/./c//d", "/%7euser/%2f?", "/"]:
        url = receiver.at("127.0.0.1", target)
        [attempt] = app.attempts(app.publish(webhookUrl=url))
        assert (attempt["url"], receiver.requests[-1].target) == (url, target)


def test_unusual_hosts_are_reached(api, receive, resolver, authority):
    app = api.app()
    for written, name, sent in [
        ("my_shop.hooks.test", "my_shop.hooks.test", "my_shop.hooks.test"),
        (UNICODE_HOST, ASCII_HOST, ASCII_HOST),
        ("dot.hooks.test.", "dot.hooks.test", "dot.hooks.test."),
        ("UPPER.hooks.test", "upper.hooks.test", "upper.hooks.test"),
    ]:
        resolver.point(name, "127.0.0.1")
        receiver = receive(identity=authority.issue([name]))
        [attempt] = app.attempts(app.publish(webhookUrl=receiver.at(written)))
        assert attempt["outcome"] == "success", attempt
        assert receiver.requests[0].header("Host").lower() == f"{sent}:{receiver.port}"


def test_ipv6_is_reached_by_address_and_by_name(api, receive, resolver):
    receiver, app = receive(address="::1"), api.app()
    resolver.point("six.hooks.test", "::1")
    for host in ["[::1]", "six.hooks.test"]:
        assert app.attempts(app.publish(webhookUrl=receiver.at(host)))[0]["outcome"] == "success"
        assert receiver.requests[-1].header("Host") == f"{host}:{receiver.port}"


def test_a_password_in_a_url_is_basic_auth_and_is_never_shown(serve, queue, receive):
    password = "correct-horse%40battery"
    api = serve(queue, settings=delays("10ms")).api
    api.secrets.add("correct-horse")
    working, refusing, app = receive(500, 200), receive(listening=False), api.app()
    for receiver in [working, refusing]:
        app.endpoint(receiver.at(f"shop:{password}@127.0.0.1"))

    assert "correct-horse" not in str(app.attempts(app.publish(), 4))
    expected = "Basic " + base64.b64encode(b"shop:correct-horse@battery").decode()
    assert working.requests[0].header("Authorization") == expected
    bad = {"url": f"https://shop:{password}@127.0.0.1:port/"}
    assert "correct-horse" not in str(api.call("POST", f"{app.path}/endpoint", bad, expect=422))


def test_host_comes_first_and_header_names_keep_their_case(serve, queue, receive):
    receiver, app = receive(), serve(queue, "a55").api.app()
    app.endpoint(receiver.url, headers={"X-SHOP-id": "7"})
    app.publish()
    names = [name for name, _ in receiver.received()[0].headers]
    assert names[0] == "Host"
    assert {"X-Webhook-Signature", "X-Webhook-Timestamp", "X-SHOP-id"} <= set(names)


def test_the_guard_refuses_loopback_in_every_spelling_when_it_is_saved(serve, queue, receive):
    four, six = receive(), receive(address="::1")
    app = serve(queue, settings=GUARDED).api.app()
    spellings = ["127.0.0.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.1"]
    spellings += ["[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "a.hooks.test@127.0.0.1"]
    for url in [*map(four.at, spellings), *map(six.at, ["[::1]", "[0:0:0:0:0:0:0:1]"])]:
        for path, body in [
            ("/app", {"name": "Shop", "webhookUrl": url}),
            (f"{app.path}/endpoint", {"url": url}),
            (f"{app.path}/msg", {"eventType": "charge.paid", "payload": {}, "webhookUrl": url}),
        ]:
            [problem] = app.api.call("POST", path, body, expect=422)["detail"]
            assert "dev.yaml" in problem["msg"], url
    assert (four.connections, six.connections) == (0, 0)


def test_the_guard_blocks_a_name_that_leads_to_loopback(serve, queue, receive, resolver, tmp_path):
    (tmp_path / "hosts").write_text("127.0.0.1 localhost\n")
    resolver.point("four.hooks.test", "127.0.0.1")
    resolver.point("six.hooks.test", "::1")
    four, six = receive(), receive(address="::1")
    app = serve(queue, settings=GUARDED).api.app()
    for url in [four.at("localhost"), four.at("four.hooks.test"), six.at("six.hooks.test")]:
        attempt = app.attempts(app.publish(webhookUrl=url))[0]
        assert attempt["outcome"] == "blocked"
        assert "dev.yaml" in attempt["note"]
    assert (four.connections, six.connections) == (0, 0)


def test_the_guard_applies_to_a_url_saved_while_it_was_allowed(serve, durable_queue, receive):
    receiver, allowing = receive(), serve(durable_queue)
    app = allowing.api.app(webhookUrl=receiver.url)
    allowing.stop()
    app.api = serve(durable_queue, settings=GUARDED).api
    assert app.attempts(app.publish())[0]["outcome"] == "blocked"
    assert receiver.connections == 0


def test_the_dev_overlay_allows_plain_http_to_loopback(serve, queue, receive):
    api = serve(queue, "hookgate", "dev", settings=GUARDED).api
    app = api.app(webhookUrl=receive(identity=None).url)
    assert app.settled(app.publish()) == {"default": "success"}


@pytest.fixture
def twins(receive):
    """Starts receivers on one port of 127.0.0.2, which takes the options, and of 127.0.0.3."""

    def start(**options):
        first = receive(address="127.0.0.2", **options)
        return first, receive(address="127.0.0.3", port=first.port)

    return start


def test_of_a_names_addresses_only_the_allowed_one_is_used(serve, queue, twins, resolver):
    forbidden, allowed = twins()
    resolver.point("two.hooks.test", "127.0.0.2", "127.0.0.3")
    api = serve(queue, settings={"egress.allow_networks": ["127.0.0.3/32"]}).api
    app = api.app(webhookUrl=allowed.at("two.hooks.test"))
    assert app.attempts(app.publish())[0]["outcome"] == "success"
    assert forbidden.connections == 0


def test_a_dead_first_address_is_passed_over_in_the_same_attempt(api, twins, resolver):
    _, alive = twins(listening=False)
    resolver.point("two.hooks.test", "127.0.0.2", "127.0.0.3")
    app = api.app(webhookUrl=alive.at("two.hooks.test"))
    assert app.attempts(app.publish())[0]["outcome"] == "success"


def test_steady_traffic_follows_a_changed_record(serve, queue, twins, resolver):
    old, new = twins()
    resolver.point("moving.hooks.test", "127.0.0.2")
    api = serve(queue, settings={"egress.connection_age": "1s"}).api
    app = api.app(webhookUrl=old.at("moving.hooks.test"))
    app.settled(app.publish())
    resolver.point("moving.hooks.test", "127.0.0.3")

    def moved():
        assert app.attempts(app.publish())[0]["outcome"] == "success"
        return new.requests

    wait.until(moved, "traffic at the new address")
    assert old.requests


def test_the_hosts_file_is_read_before_any_resolver(serve, queue, receive, resolver, tmp_path):
    (tmp_path / "hosts").write_text("# a comment\n127.0.0.1 other listed.hooks.test\n")
    app = serve(queue).api.app(webhookUrl=receive().at("listed.hooks.test"))
    assert app.settled(app.publish()) == {"default": "success"}
    assert resolver.asked == []


def test_each_failure_is_recorded_by_its_kind_and_retried(
    serve, queue, receive, authority, tmp_path
):
    kinds = [
        (receive().at("missing.hooks.test"), "dns", "no such host"),
        (receive(listening=False).url, "connection", "refused"),
        (receive(identity=authority.issue(days=-1)).url, "tls", "expired"),
        (receive(identity=authority.issue(["other.test"])).url, "tls", "name"),
        (receive(identity=Authority(tmp_path).loopback).url, "tls", "certificate"),
    ]
    app = serve(queue, settings=delays("10ms")).api.app()
    for url, outcome, cause in kinds:
        message = app.publish(webhookUrl=url)
        assert app.settled(message) == {"default": "fail"}
        attempts = app.attempts(message)
        assert [attempt["outcome"] for attempt in attempts] == [outcome] * 2
        assert cause in attempts[0]["note"].lower()


def test_a_silent_resolver_is_a_dns_failure_and_is_retried(serve, queue, receive, resolver):
    resolver.ignore("silent.hooks.test")
    api = serve(queue, settings={**delays("10ms"), "profiles.standard.timeout": "300ms"}).api
    app = api.app(webhookUrl=receive().at("silent.hooks.test"))
    assert [attempt["outcome"] for attempt in app.attempts(app.publish(), 2)] == ["dns"] * 2


def test_a_silent_resolver_stalls_no_other_lane(serve, queue, receive, resolver):
    receiver = receive()
    resolver.ignore("silent.hooks.test")
    resolver.point("known.hooks.test", "127.0.0.1")
    gateway = serve(queue)
    app = gateway.api.app()
    stalled = app.publish(webhookUrl=receiver.at("silent.hooks.test"))
    wait.until(lambda: "silent.hooks.test" in resolver.asked, "the question")

    healthy = app.publish(webhookUrl=receiver.at("known.hooks.test"))
    assert app.settled(healthy) == {"default": "success"}
    assert app.attempts(stalled, 0) == []
    gateway.kill()  # a stop would wait for the lookup


def test_proxy_variables_have_no_effect(serve, queue, receive):
    proxy = receive(identity=None)
    names = ["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"]
    environment = dict.fromkeys(names, proxy.at("127.0.0.1", ""))
    api = serve(queue, settings={"egress.allow_http": True}, environment=environment).api
    app = api.app()
    for receiver in [receive(), receive(identity=None)]:
        assert app.attempts(app.publish(webhookUrl=receiver.url))[0]["outcome"] == "success"
    assert proxy.connections == 0


def test_ten_thousand_events_use_tens_of_connections(serve, queue, receive):
    gate = Gate()
    receiver = receive(gate)
    app = serve(queue, settings={"log.level": "info"}).api.app(webhookUrl=receiver.url)
    messages = app.publish_many(5000)
    gate.open()  # half are a backlog, and half arrive as it drains
    messages += app.publish_many(5000)
    arrived = [request.header("webhook-id") for request in receiver.received(10_000)]
    assert sorted(arrived) == sorted(messages)
    assert receiver.connections < 100
