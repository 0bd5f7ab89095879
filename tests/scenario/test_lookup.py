"""The routes for looking into messages: all deliveries, a message by id, and exact content."""

import uuid
from urllib.parse import quote

from gateway import delays

TRICKY = '{ "n": 9007199254740993, "amount": 10.50, "n": "\\u0000 é",\r\n\t"expired": true }'


def named(deliveries):
    return [(delivery["msg"]["id"], delivery["endpointId"]) for delivery in deliveries]


def test_deliveries_are_paged_both_ways_even_within_a_message(api, receive):
    app = api.app()
    endpoints = sorted(app.endpoint(receive().url, paused=True) for _ in range(3))
    messages = [app.publish() for _ in range(3)]
    expected = [(message, endpoint) for message in messages for endpoint in endpoints][::-1]

    for limit in 1, 2, 3, 4:
        path = f"{app.path}/delivery?limit={limit}"
        page = api.get(path)
        forth = page["data"]
        while not page["done"]:
            page = api.get(f"{path}&iterator={page['iterator']}")
            forth = forth + page["data"]
        back = page["data"]
        while (page := api.get(f"{path}&iterator={page['prevIterator']}"))["data"]:
            back = page["data"] + back
        assert named(forth) == named(back) == expected

    api.call("GET", f"{app.path}/delivery?iterator={uuid.uuid4()}.x", expect=422)
    api.call("GET", f"{app.path}/delivery?iterator=.", expect=422)


def test_deliveries_are_filtered_and_say_where_they_go(serve, queue, receive):
    api = serve(queue, settings=delays()).api
    app = api.app()
    working, broken, own = receive(200), receive(500), receive(200)
    good = app.endpoint(working.url.replace("//", "//user:password@"), uid="good")
    bad = app.endpoint(broken.url, eventTypes=["charge.paid"])
    paid, failed = app.publish(), app.publish(eventType="charge.failed")
    direct = app.publish(eventType="pix.received", webhookUrl=own.url)
    for message in paid, failed, direct:
        app.settled(message)

    def listed(query):
        return api.list(f"{app.path}/delivery?{query}")

    assert named(listed("status=2")) == [(paid, bad)]
    assert named(listed("endpoint_id=good")) == [(failed, good), (paid, good)]
    assert named(listed("event_types=charge.failed&status=0")) == [(failed, good)]
    assert listed(f"after={quote('2999-01-01T00:00:00Z')}") == []
    assert listed("event_types=pix.received")[0]["url"] == own.url
    assert listed("endpoint_id=good")[0]["url"] == working.url.replace("//", "//user:***@")

    api.call("DELETE", f"{app.path}/endpoint/{bad}", expect=204)
    (orphan,) = listed(f"endpoint_id={bad}")
    assert (orphan["url"], orphan["statusText"]) == (None, "fail")


def test_a_message_is_found_by_its_id_alone(api):
    apps = [api.app() for _ in range(3)]
    messages = [app.publish() for app in apps]

    for app, message in zip(apps, messages, strict=True):
        assert api.get(f"/msg/{message}") == {
            **api.get(f"{app.path}/msg/{message}"),
            "appId": app.id,
        }
    api.call("DELETE", apps[0].path, expect=204)
    for unknown in messages[0], uuid.uuid4(), "nonsense":
        api.call("GET", f"/msg/{unknown}", expect=404)


def test_content_is_the_payload_as_a_string_until_it_is_gone(api):
    app = api.app()
    path = f"{app.path}/msg/{app.publish(TRICKY.encode())}/content"

    content = api.get(path)
    assert content["text"] == TRICKY
    assert content["expiresAt"] is not None

    api.call("DELETE", path, expect=204)
    assert api.get(path) == {"text": None, "expiresAt": None}
