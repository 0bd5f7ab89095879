"""Event types, from the API and from the configuration, and test events made of their examples."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import wait
from gateway import delays
from signatures import verifies

A55 = {
    "charge": "authorized captured failed refunded cancelled chargeback",
    "pix": "received expired refunded",
    "boleto": "paid expired cancelled",
    "subscription": "created renewed failed cancelled",
}


def register(api, name, expect=201, **fields):
    body = {"name": name, "description": "It happened", **fields}
    return api.call("POST", "/event-type", body, expect=expect)


def names(api, query=""):
    return [item["name"] for item in api.list(f"/event-type{query}")]


def example_path(app, endpoint="default"):
    return f"{app.path}/endpoint/{endpoint}/send-example"


def test_an_event_type_is_created_changed_archived_revived_and_expunged(api):
    path, schemas = "/event-type/b.paid", {"1": {"type": "object"}}
    created = register(api, "b.paid", schemas=schemas)
    register(api, "b.paid", expect=409)
    api.call("PUT", "/event-type/a.paid", {"description": "A"}, expect=201)

    assert api.get(path) == created
    assert names(api) == ["a.paid", "b.paid"] == names(api, "?order=descending")[::-1]
    assert api.list("/event-type")[1]["schemas"] is None
    assert api.list("/event-type?with_content=true")[1]["schemas"] == schemas

    patched = api.call("PATCH", path, {"deprecated": True}, expect=200)
    assert (patched["deprecated"], patched["schemas"]) == (True, schemas)
    replaced = api.call("PUT", path, {"description": "B"}, expect=200)
    assert (replaced["deprecated"], replaced["schemas"]) == (False, None)
    assert replaced["createdAt"] == created["createdAt"]

    api.call("DELETE", path, expect=204)
    assert (names(api), names(api, "?include_archived=true")) == (["a.paid"], ["a.paid", "b.paid"])
    assert register(api, "b.paid")["archived"] is False
    api.call("DELETE", f"{path}?expunge=true", expect=204)
    api.call("GET", path, expect=404)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/event-type", {"description": ""}),
        ("POST", "/event-type", {"name": "a b", "description": ""}),
        ("PUT", "/event-type/a%20b", {"description": ""}),
        ("PUT", "/event-type/a", {"name": "b", "description": ""}),
    ],
)
def test_an_event_type_needs_one_good_name(serve, memory_queue, method, path, body):
    api = serve(memory_queue).api
    assert api.call(method, path, body, expect=422)["detail"][0]["loc"][1] == "name"


def test_a_token_sees_flagged_types_only_if_it_has_the_flag(api, receive):
    schemas = {"1": {"examples": [{}]}}
    register(api, "all")
    register(api, "beta", featureFlags=["beta", "other"], schemas=schemas)
    register(api, "old", featureFlag="old")
    app = api.app(webhookUrl=receive().url)
    plain, flagged = app.portal(), app.portal(featureFlags=["beta"])

    assert (names(plain), names(flagged)) == (["all"], ["all", "beta"])
    for client, found, sent in (plain, 404, 404), (flagged, 200, 202):
        client.call("GET", "/event-type/beta", expect=found)
        client.call("POST", example_path(app), {"eventType": "beta"}, expect=sent)


def test_a55s_sixteen_types_come_from_its_file_and_can_each_be_sent(serve, queue, receive):
    receiver = receive()
    api = serve(queue, "a55").api
    app = api.app(webhookUrl=receiver.url)
    client = app.portal()
    expected = sorted(f"{group}.{name}" for group, text in A55.items() for name in text.split())

    register(api, "order.made")
    assert names(api) == sorted([*expected, "order.made"])
    api.call("PATCH", "/event-type/pix.received", {"description": "x"}, expect=409)
    api.call("DELETE", "/event-type/pix.received", expect=409)

    for name in expected:
        client.call("POST", example_path(app), {"eventType": name}, expect=202)
    requests = receiver.received(16)
    assert sorted(request.json["type"] for request in requests) == expected
    for request in requests:
        assert list(request.json) == ["id", "type", "timestamp", "data", "test"]
        assert request.body.endswith(b'},"test":true}')
        assert verifies("a55", app.secret(), request)


def test_a_test_event_is_marked_goes_once_to_one_endpoint_and_is_not_fed(serve, queue, receive):
    tested, other = receive(500), receive()
    api = serve(queue, settings=delays("1ms")).api
    app = api.app(webhookUrl=other.url)
    endpoint = app.endpoint(tested.url, eventTypes=["something.else"])
    example = b'{"amount":10.50,"n":9007199254740993}'
    body = b'{"name":"a","description":"","schemas":{"1":{"examples":[{},%s]}}}' % example
    assert example in api.request("POST", "/event-type", body).body

    request = "POST", example_path(app, endpoint), {"eventType": "a", "exampleIndex": 1}
    sent, repeated = (api.request(*request, {"Idempotency-Key": "k"}).json for _ in range(2))
    assert (sent["test"], repeated) == (True, sent)
    assert app.settled(sent["id"]) == {endpoint: "fail"}
    assert [request.body for request in tested.requests] == [example]

    real = app.publish()
    assert [request.header("webhook-id") for request in other.received()] == [real]
    assert [each.requests[0].header("webhook-test") for each in (tested, other)] == ["true", None]
    assert [message.get("test") for message in app.messages()] == [None, True]
    assert [message["id"] for message in api.list(f"{app.path}/feed")] == [real]
    page = api.get(f"{app.path}/feed?limit=1")
    assert (page["data"], page["done"]) == ([], False)
    assert api.get(f"{app.path}/feed?iterator={page['iterator']}")["data"][0]["id"] == real


def test_a_test_event_stays_out_of_replays(api, receive):
    app = api.app(webhookUrl=receive(500).url)
    test = api.call("POST", example_path(app), {"eventType": "svix.ping"}, expect=202)["id"]
    assert app.settled(test) == {"default": "fail"}
    later = app.endpoint(receive().url)
    since = {"since": api.get(app.path)["createdAt"]}

    for route in "default/recover", "default/bulk-replay", f"{later}/replay-missing":
        task = api.call("POST", f"{app.path}/endpoint/{route}", since, expect=202)["id"]
        path = f"/background-task/{task}"
        wait.until(lambda path=path: api.get(path)["status"] == "finished", "the replay to end")
        assert api.get(path)["data"]["messagesSent"] == 0


def test_a_test_event_needs_an_example_and_somewhere_to_go(api, receive):
    register(api, "bare")
    app = api.app()
    path = example_path(app, app.endpoint(receive().url))

    api.call("POST", path, {"eventType": "unknown"}, expect=404)
    assert api.call("POST", path, {"eventType": "bare"}, expect=400)["code"] == "invalid_scheme"
    api.call("POST", example_path(app), {"eventType": "svix.ping"}, expect=400)
    sent = api.call("POST", path, {"eventType": "svix.ping"}, expect=202)
    assert sent["payload"] == {"success": True}


def test_an_application_gets_sixty_test_events_a_minute(api, receive):
    app, other = (api.app(webhookUrl=receive().url) for _ in range(2))

    def send(sender):
        return api.request("POST", example_path(sender), {"eventType": "svix.ping"}).status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(send, [app] * 64)) == [202] * 60 + [429] * 4
    assert send(other) == 202


@pytest.mark.parametrize(
    ("types", "cause"),
    [
        ({"a b": {}}, "an event type's name is"),
        ({"a": {"example": "[1]"}}, "is not a JSON object"),
        ({"a": {"example": "{amount: 1}"}}, "is not a JSON object"),
        ({"a": {"exemple": "{}"}}, "example"),
        (["a"], "must be a mapping"),
    ],
)
def test_a_bad_event_type_stops_the_start(serve, memory_queue, types, cause):
    process = serve(memory_queue, settings={"event_types": types}, started=False).launch()
    assert process.finish() == 1
    assert cause in process.output
