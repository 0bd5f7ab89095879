"""Where a message goes."""

import pytest

import signatures
from gateway import delays
from receiver import hang

SUBSCRIPTIONS = {
    "all": {},
    "paid": {"eventTypes": ["charge.paid", "invoice.paid"]},
    "charges": {"eventTypes": ["charge.*"]},
    "south": {"channels": ["br", "ar"]},
    "paid-north": {"eventTypes": ["charge.paid"], "channels": ["us"]},
    "disabled": {"disabled": True},
}
ROUTES = [
    ("charge.paid", None, {"all", "paid", "charges"}),
    ("charge.paid", ["us", "ar"], {"all", "paid", "charges", "south", "paid-north"}),
    ("charge.failed", ["us"], {"all", "charges"}),
    ("charge.paid.late", None, {"all", "charges"}),
    ("invoice.paid", ["br"], {"all", "paid", "south"}),
    ("chargeback.opened", ["b"], {"all"}),
    ("Charge.Paid", ["BR"], {"all"}),
]


def test_a_message_fans_out_by_event_type_and_channel(api, receive):
    receiver, app = receive(), api.app()
    endpoints = {
        name: app.endpoint(receiver.at("127.0.0.1", f"/{name}"), **fields)
        for name, fields in SUBSCRIPTIONS.items()
    }
    for event_type, channels, names in ROUTES:
        message = app.publish(eventType=event_type, channels=channels)
        assert app.settled(message) == {endpoints[name]: "success" for name in names}
        arrived = [each for each in receiver.requests if each.header("webhook-id") == message]
        assert sorted(request.target[1:] for request in arrived) == sorted(names)
        for request in arrived:
            secret = app.secret(endpoints[request.target[1:]])
            assert signatures.verifies("standard", secret, request)


def test_a_message_that_matches_nothing_is_stored(api, receive):
    api.app(webhookUrl=receive().url)  # another application's endpoint is no match
    app = api.app()
    message = app.publish()
    assert [each["id"] for each in app.messages()] == [message]
    assert app.deliveries(message) == []


def test_the_default_endpoint_has_a_secret_at_once_and_is_listed_with_a_url(api, receive):
    receiver, app = receive(), api.app()
    secret = app.secret()
    assert api.list(f"{app.path}/endpoint") == []

    api.call("PATCH", app.path, {"webhookUrl": receiver.url}, expect=200)
    [listed] = api.list(f"{app.path}/endpoint")
    assert (listed["id"], listed["url"]) == ("default", receiver.url)
    app.publish()
    assert signatures.verifies("standard", secret, receiver.received()[0])

    api.call("PATCH", app.path, {"webhookUrl": None}, expect=200)
    assert app.deliveries(app.publish()) == []


def test_the_default_url_is_one_endpoint_among_the_others(api, receive):
    app = api.app(webhookUrl=receive().url)
    other = app.endpoint(receive().url)
    assert app.settled(app.publish()) == {"default": "success", other: "success"}


@pytest.mark.parametrize("nested", [False, True])
def test_a_messages_own_url_is_its_only_destination_on_resend_too(api, receive, nested):
    own, usual = receive(), receive()
    app = api.app(webhookUrl=usual.url)
    app.endpoint(usual.url)
    fields = {"webhookUrl": own.url}
    message = app.publish(**({"transformationsParams": fields} if nested else fields))
    assert app.settled(message) == {"default": "success"}

    app.resend(message)
    attempts = app.attempts(message, 2)
    assert [(each["endpointId"], each["url"]) for each in attempts] == [("default", own.url)] * 2
    assert api.list(f"{app.path}/attempt/endpoint/default") == attempts[::-1]
    assert len(own.requests) == 2
    assert usual.connections == 0


def test_a_messages_own_url_needs_no_default_url(api, receive):
    app = api.app()
    assert app.settled(app.publish(webhookUrl=receive().url)) == {"default": "success"}
    assert [endpoint["id"] for endpoint in api.list(f"{app.path}/endpoint")] == ["default"]


def test_a_messages_own_url_gets_the_default_secret_but_no_credentials(api, receive):
    own, usual = receive(), receive()
    app = api.app(webhookUrl=usual.at("merchant:password@127.0.0.1"))
    headers = {"headers": {"X-Api-Key": "only for the default URL"}}
    api.call("PUT", f"{app.path}/endpoint/default/headers", headers, expect=204)
    app.publish()
    app.publish(webhookUrl=own.url)

    for name in ["X-Api-Key", "Authorization"]:
        assert usual.received()[0].header(name)
        assert not own.received()[0].header(name)
    assert signatures.verifies("standard", app.secret(), own.requests[0])


def test_the_failures_of_a_messages_own_url_leave_the_default_alone(serve, queue, receive):
    app = serve(queue, settings=delays("10ms")).api.app(webhookUrl=receive().url)
    assert app.settled(app.publish(webhookUrl=receive(410).url)) == {"default": "fail"}
    stuck = receive(hang)
    for _ in range(40):
        app.publish(webhookUrl=stuck.url)
    assert app.attempts(app.publish(), seconds=10)[0]["outcome"] == "success"


def test_a_retry_goes_to_the_endpoints_mended_url(serve, queue, receive):
    broken, mended = receive(500), receive()
    app = serve(queue, settings=delays(*["100ms"] * 30)).api.app()
    endpoint = app.endpoint(broken.url)
    message = app.publish()
    broken.received()
    app.api.call("PATCH", f"{app.path}/endpoint/{endpoint}", {"url": mended.url}, expect=200)
    assert app.settled(message) == {endpoint: "success"}
    assert len(mended.requests) == 1


def test_deliver_at_is_read_back_in_utc_however_it_was_written(serve, memory_queue):
    app = serve(memory_queue).api.app()
    for given in "2999-01-04 10:00:00", "2999-01-04T07:00:00.000000-03:00":
        message = app.api.get(f"{app.path}/msg/{app.publish(deliverAt=given)}")
        assert message["deliverAt"] == "2999-01-04T10:00:00.000Z"

    beyond = {"eventType": "a", "payload": {}, "deliverAt": "9999-12-31T23:59:59-03:00"}
    app.api.call("POST", f"{app.path}/msg", beyond, expect=422)
