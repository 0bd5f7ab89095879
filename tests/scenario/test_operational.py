"""Operational events: webhooks to the operator, about other webhooks."""

from concurrent.futures import ThreadPoolExecutor

import wait
from api import Application
from gateway import delays
from signatures import verifies

PATH = "/operational-webhook/endpoint"


def listen(api, receiver, **fields):
    created = api.call("POST", PATH, {"url": receiver.url, "ordered": True, **fields}, expect=201)
    return f"{PATH}/{created['id']}"


def events(receiver, count):
    return [(request.json["type"], request.json["data"]) for request in receiver.received(count)]


def stored_types(api):
    return [message["eventType"] for message in Application(api, "app_operational").messages()][
        ::-1
    ]


def test_operational_endpoints_are_managed_as_any_other(api, receive):
    assert api.list(PATH) == []
    api.call("GET", f"{PATH}/ops", expect=404)
    path = listen(api, receive(), uid="ops")

    api.call("PUT", f"{PATH}/ops", {"url": receive().url, "description": "d"}, expect=200)
    api.call("PUT", f"{path}/headers", {"headers": {"X-Team": "sre"}}, expect=204)
    api.call("POST", f"{path}/secret/rotate", {}, expect=200)
    assert [endpoint["description"] for endpoint in api.list(PATH)] == ["d"]
    assert api.get(f"{path}/headers")["headers"] == {"X-Team": "sre"}
    assert len(api.get(f"{path}/secret")["keys"]) == 2
    assert (api.list("/app"), stored_types(api)) == ([], [])

    api.call("DELETE", path, expect=204)
    assert api.list(PATH) == []


def test_changes_to_an_endpoint_are_told_in_signed_webhooks(api, receive):
    operator = receive()
    secret = api.get(f"{listen(api, operator)}/secret")["key"]
    app = api.app(uid="shop")
    endpoint = app.endpoint(receive().url, uid="orders")
    path = f"{app.path}/endpoint/{endpoint}"
    api.call("PATCH", path, {"url": "nonsense"}, expect=422)
    api.call("PATCH", path, {"description": "d"}, expect=200)
    api.call("DELETE", path, expect=204)
    api.call("PATCH", app.path, {"webhookUrl": receive().url}, expect=200)

    about = {"appId": app.id, "appUid": "shop", "endpointId": endpoint, "endpointUid": "orders"}
    assert events(operator, 4) == [
        ("endpoint.created", about),
        ("endpoint.updated", about),
        ("endpoint.deleted", about),
        ("endpoint.updated", {**about, "endpointId": "default", "endpointUid": None}),
    ]
    assert all(verifies("standard", secret, request) for request in operator.requests)


def test_a_write_that_is_made_again_or_repeated_is_told_once(api, receive):
    listen(api, receive())
    app, url = api.app(), receive().url

    def create(number):
        key = {"Idempotency-Key": f"k{number // 2}"}
        return api.request("POST", f"{app.path}/endpoint", {"url": url}, key).status

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(create, range(40))) == {201}
    assert stored_types(api) == ["endpoint.created"] * 20


def test_a_delivery_is_told_of_as_it_fails_runs_out_and_recovers(serve, queue, receive):
    api = serve(queue, settings=delays(*["1ms"] * 4)).api
    operator, receiver = receive(), receive(*[500] * 5, 200)
    listen(api, operator, eventTypes=["message.*"])
    app = api.app(webhookUrl=receiver.url)
    message = app.publish(eventId="e1")
    assert app.settled(message) == {"default": "fail"}
    app.resend(message)

    attempts = app.attempts(message, 6)[3:]
    told = events(operator, 3)
    assert [name for name, _ in told] == [
        f"message.attempt.{name}" for name in ("failing", "exhausted", "recovered")
    ]
    for (_, data), attempt in zip(told, attempts, strict=True):
        assert (data["msgId"], data["msgEventId"], data["endpointId"]) == (message, "e1", "default")
        assert data["lastAttempt"] == {
            key: attempt[key] for key in ("id", "responseStatusCode", "timestamp")
        }


def test_an_endpoint_is_told_of_as_it_fails_recovers_and_is_disabled(serve, queue, receive):
    api = serve(queue, settings=delays("1h")).api
    operator, receiver = receive(), receive(500, 200, 410)
    app = api.app(webhookUrl=receiver.url)
    listen(api, operator, eventTypes=["endpoint.*"])

    for count in 1, 2, 3:
        app.publish()
        told = events(operator, count)
    assert [name for name, _ in told] == [
        f"endpoint.{name}" for name in ("failing", "recovered", "disabled")
    ]
    assert [data.get("reason") for _, data in told] == [
        "the receiver answered 500",
        None,
        "the receiver answered 410",
    ]
    assert all(data["failSince"] for _, data in told)


def test_nothing_is_told_about_an_operational_endpoint_or_a_test_event(serve, queue, receive):
    api = serve(queue, settings=delays()).api
    app = api.app(webhookUrl=receive(500, 200).url)
    gone = listen(api, receive(410))
    listen(api, receive(), eventTypes=["message.*", "endpoint.created", "endpoint.disabled"])
    api.call("PATCH", gone, {"eventTypes": ["endpoint.created"]}, expect=200)

    path = f"{app.path}/endpoint/default/send-example"
    test = api.call("POST", path, {"eventType": "svix.ping"}, expect=202)["id"]
    app.attempts(test)
    app.resend(test)
    app.attempts(test, 2)
    app.endpoint(receive().url)
    wait.until(lambda: api.get(gone)["disabled"], "the operational endpoint to be disabled")
    assert stored_types(api) == ["endpoint.created"]


def test_an_event_is_as_durable_as_its_cause(serve, durable_queue, receive):
    gateway = serve(durable_queue)
    api, operator = gateway.api, receive()
    path = listen(api, operator, paused=True)
    api.app().endpoint(receive().url)
    gateway.kill()
    gateway.start()

    api.call("PATCH", path, {"paused": False}, expect=200)
    assert [name for name, _ in events(operator, 1)] == ["endpoint.created"]
