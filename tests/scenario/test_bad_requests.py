"""A wrong request gets a 4xx in JSON that names its fault, and stores nothing."""

import pytest

from api import message_body

MIB = 1 << 20

# Each: the field to be named, and the wrong fields.
BAD_MESSAGES = [
    ("eventType", {"eventType": None}),
    ("eventType", {"eventType": ""}),
    ("eventType", {"eventType": 7}),
    ("eventType", {"eventType": "charge paid"}),
    ("eventType", {"eventType": "x" * 257}),
    ("eventType", {"eventType": "charge\0paid"}),
    ("eventId", {"eventId": "a/b"}),
    ("channels", {"channels": "br"}),
    ("channels", {"channels": ["b r"]}),
    ("channels", {"channels": [f"c{n}" for n in range(11)]}),
    ("webhookUrl", {"webhookUrl": "not a URL"}),
    ("webhookUrl", {"webhookUrl": "ftp://files.hooks.test/"}),
    ("webhook_url", {"webhook_url": "https://a.hooks.test/"}),
    ("EventId", {"EventId": "order-1"}),
]
BAD_APPLICATIONS = [
    ("name", {"name": None}),
    ("name", {"name": ""}),
    ("name", {"name": "cut\0short"}),
    ("uid", {"uid": "app_mine"}),
    ("uid", {"uid": "two words"}),
    ("metadata", {"metadata": {"tier": 1}}),
    ("metadata", {"metadata": {"tier": "cut\0short"}}),
    ("metadata", {"metadata": {"tier": "x" * 4096}}),
    ("profile", {"profile": "unknown"}),
    ("secret", {"secret": "whsec_not base64 at all, nor near it"}),
    ("webhookUrl", {"webhookUrl": "a.hooks.test/hook"}),
]
BAD_ENDPOINTS = [
    ("url", {"url": None}),
    ("url", {"url": "https://"}),
    ("url", {"url": "https://a.hooks.test:99999/"}),
    ("url", {"url": "https://a.hooks.test/a\r\nX: y"}),
    ("url", {"url": "https://a.hooks.test/" + "x" * 5000}),
    ("eventTypes", {"eventTypes": []}),
    ("channels", {"channels": []}),
    ("disabled", {"disabled": "no"}),
    ("secret", {"secret": "whsec_c2hvcnQ="}),
    ("profile", {"profile": "unknown"}),
    ("headers", {"headers": {"X-Shop": "a\r\nX-Other: b"}}),
    ("headers", {"headers": {"X-Shop": "a\nb"}}),
    ("headers", {"headers": {"X Shop": "a"}}),
    ("headers", {"headers": {"Content-Length": "1"}}),
    ("headers", {"headers": {"hOsT": "b.hooks.test"}}),
    ("headers", {"headers": {"Webhook-Signature": "v1,forged"}}),
]


def assert_each_is_refused(api, path, good, cases):
    def verdict(field, wrong):
        reply = api.request("POST", path, {**good, **wrong})
        named = reply.status == 422 and reply.json["detail"][0]["loc"][:2] == ["body", field]
        return None if named else (wrong, reply.status, reply.body)

    assert [fault for case in cases if (fault := verdict(*case))] == []
    assert api.list(path) == []
    assert api.request("POST", path, good).status in {201, 202}


def test_a_bad_message_is_refused_by_field(api):
    good = {"eventType": "charge.paid", "payload": {}}
    not_objects = [("payload", {"payload": value}) for value in [None, [], "{}", 1]]
    assert_each_is_refused(api, f"{api.app().path}/msg", good, BAD_MESSAGES + not_objects)


def test_a_bad_application_is_refused_by_field(api):
    assert_each_is_refused(api, "/app", {"name": "Shop"}, BAD_APPLICATIONS)


def test_a_bad_endpoint_is_refused_by_field(api):
    good = {"url": "https://a.hooks.test/"}
    assert_each_is_refused(api, f"{api.app().path}/endpoint", good, BAD_ENDPOINTS)


@pytest.fixture
def app(serve, memory_queue):
    return serve(memory_queue).api.app()


def test_a_custom_header_may_not_be_one_that_the_signer_sends(serve, memory_queue):
    app = serve(memory_queue, "a55").api.app()
    path = f"{app.path}/endpoint/{app.endpoint('https://a.hooks.test/')}/headers"
    app.api.call("PUT", path, {"headers": {"x-webhook-signature": "forged"}}, expect=422)
    assert app.api.get(path)["headers"] == {}


def test_an_unknown_field_is_answered_with_the_nearest_unless_it_is_null(app):
    body = message_body(webhook_url="https://a.hooks.test/")
    [problem] = app.api.call("POST", f"{app.path}/msg", body, expect=422)["detail"]
    assert "webhookUrl" in problem["msg"]
    app.api.call("POST", f"{app.path}/msg?unknown=1", message_body(unknown=None), expect=202)


def test_a_body_that_is_not_one_json_object_is_refused(app):
    good = message_body()
    for body in [
        b"",
        b"[]",
        b"null",
        good[:-1],
        good + b"}",
        good + b"\0",
        good[:-1] + b",}",
        good[:-1] + b',"eventType":"charge.failed"}',
        good[:-1] + b',"p\\u0061yload":{}}',
        b'{"eventType":"charge.paid"}',
    ]:
        [problem] = app.api.call("POST", f"{app.path}/msg", body, expect=422)["detail"]
        assert problem["loc"][0] == "body"
        assert problem["msg"]
    assert app.messages() == []


def test_a_payload_past_a_limit_is_refused_with_the_limit(app):
    def sized(size):
        return b'{"a":"' + b"x" * (size - 8) + b'"}'

    def nested(depth):
        return b'{"a":' * (depth - 1) + b"{}" + b"}" * (depth - 1)

    path = f"{app.path}/msg"
    too_large = app.api.call("POST", path, message_body(sized(MIB + 1)), expect=413)
    assert too_large["code"] == "payload_too_large"
    assert any(limit in too_large["detail"] for limit in ["1MiB", "1 MiB", str(MIB)])
    for depth in [257, 100_000]:
        assert "256" in str(app.api.call("POST", path, message_body(nested(depth)), expect=422))
    assert app.messages() == []

    app.publish(sized(MIB))
    app.publish(nested(256))


def test_a_bad_query_value_is_refused_by_name(app):
    for name, value in [("limit", "251"), ("limit", "x"), ("iterator", "x"), ("with_content", "x")]:
        reply = app.api.request("GET", f"{app.path}/msg?{name}={value}")
        assert reply.status in {400, 422}
        assert name in str(reply.json["detail"])


def test_every_route_but_health_needs_the_token(app):
    api, token = app.api, app.api.token
    for value in [None, "", "Bearer", token, f"Bearer {token[:-1]}", f"Bearer {token}0"]:
        headers = {"Authorization": value}
        for request in [("GET", "/app", b""), ("POST", f"{app.path}/msg", message_body())]:
            reply = api.request(*request, headers)
            assert (reply.status, reply.json["code"]) == (401, "authentication_failed")
    assert app.messages() == []

    anonymous = {"Authorization": None}
    for method in ["GET", "HEAD"]:
        assert api.request(method, "/health", headers=anonymous).status == 200
        assert api.request(method, "/health/ping", headers=anonymous).status == 204


def test_unknown_routes_methods_and_resources_are_answered_in_json(app):
    for method, path, body, status in [
        ("GET", "/nothing", b"", 404),
        ("GET", "/app/%00", b"", 404),
        ("GET", f"{app.path}/msg/none", b"", 404),
        ("POST", "/app/nobody/msg", message_body(), 404),
        ("DELETE", "/app", b"", 405),
    ]:
        reply = app.api.request(method, path, body)
        assert reply.status == status, path
        assert reply.header("content-type").startswith("application/json")
        assert reply.json.keys() == {"code", "detail"}
