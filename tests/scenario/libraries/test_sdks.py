"""Svix's own SDKs, unchanged, call every route of theirs that the gateway serves."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from svix import api as svix
from svix import models
from svix.api.message import message_in_raw
from svix.exceptions import HttpError, HTTPValidationError

import wait
from gateway import delays
from receiver import reply
from signatures import new_secret, verifies

SCHEMAS = {"1": {"type": "object", "examples": [{"total": 1}]}}


@pytest.fixture
def api(serve, queue):
    return serve(queue, settings=delays()).api


@pytest.fixture
def client(api):
    return svix.Svix(api.token, svix.SvixOptions(server_url=api.url))


def refusal(call, *arguments):
    with pytest.raises(HttpError) as caught:
        call(*arguments)
    return caught.value.status_code


def test_python_manages_applications_event_types_and_tokens(api, client):
    apps, types = client.application, client.event_type
    client.health.get()
    app = apps.create(models.ApplicationIn(name="Shop", uid="shop", metadata={"a": "b"}))
    assert apps.get_or_create(models.ApplicationIn(name="Other", uid="shop")) == app
    assert apps.upsert("shop", models.ApplicationIn(name="New", uid="shop")).metadata == {}
    assert apps.patch(app.id, models.ApplicationPatch(throttle_rate=5)).throttle_rate == 5
    second = apps.create(models.ApplicationIn(name="Second"))
    page = apps.list(svix.ApplicationListOptions(limit=1))
    assert (page.data, page.done) == ([apps.get("shop")], False)
    assert apps.list(svix.ApplicationListOptions(iterator=page.iterator)).data == [second]
    with pytest.raises(HTTPValidationError):
        apps.create(models.ApplicationIn(name="Bad", uid="a b"))

    types.create(models.EventTypeIn(name="a.paid", description="A", schemas=SCHEMAS))
    assert types.get("a.paid").schemas == SCHEMAS
    assert types.upsert("a.paid", models.EventTypeUpsertIn(description="B")).description == "B"
    assert types.patch("a.paid", models.EventTypePatch(deprecated=True)).deprecated
    types.delete("a.paid")
    assert types.list().data == []
    assert types.list(svix.EventTypeListOptions(include_archived=True)).data[0].archived

    def portal():
        access = client.authentication.app_portal_access("shop", models.AppPortalAccessIn())
        return svix.Svix(access.token, svix.SvixOptions(server_url=api.url))

    leaving, cut_off = portal(), portal()
    leaving.authentication.logout()
    assert refusal(leaving.application.get, "shop") == 401
    assert cut_off.application.get("shop").name == "New"
    client.authentication.expire_all("shop", models.ApplicationTokenExpireIn())
    assert refusal(cut_off.application.get, "shop") == 401
    apps.delete("shop")
    assert refusal(apps.get, "shop") == 404


def test_python_manages_endpoints(api, client, receive):
    url, app, key = receive().url, api.app().id, new_secret()
    endpoints, operational = client.endpoint, client.operational_webhook.endpoint
    made = endpoints.create(app, models.EndpointIn(url=url, uid="e", event_types=["a.paid"]))
    assert endpoints.list(app).data == [endpoints.get(app, "e")] == [made]
    assert not endpoints.upsert(app, "e", models.EndpointUpsertIn(url=url, uid="e")).event_types
    assert endpoints.patch(app, "e", models.EndpointPatch(channels=["c"])).channels == ["c"]
    assert endpoints.rotate_secret(app, "e", models.EndpointSecretRotateIn(key=key)).key == key
    assert endpoints.get_secret(app, "e").key == key
    endpoints.set_headers(app, "e", models.EndpointHeadersIn(headers={"x-a": "1"}))
    change = models.EndpointHeadersPatchIn(headers={"x-api-key": "k"}, delete_headers=["x-a"])
    endpoints.patch_headers(app, "e", change)
    assert dict(endpoints.get_headers(app, "e")) == {"headers": {}, "sensitive": ["x-api-key"]}
    assert refusal(endpoints.transformation.get, app, "e") == 501
    endpoints.delete(app, "e")
    assert endpoints.list(app).data == []

    made = operational.create(models.OperationalWebhookEndpointIn(url=url, uid="o"))
    assert operational.list().data == [operational.get("o")] == [made]
    change = models.OperationalWebhookEndpointUpsertIn(url=url, uid="o", description="D")
    assert operational.upsert("o", change).description == "D"
    operational.rotate_secret("o", models.OperationalWebhookEndpointSecretIn(key=key))
    assert operational.get_secret("o").key == key
    operational.set_headers("o", models.OperationalWebhookEndpointHeadersIn(headers={"x-a": "1"}))
    assert operational.get_headers("o").headers == {"x-a": "1"}
    operational.delete("o")
    assert operational.list().data == []


def test_python_publishes_inspects_replays_and_expunges(api, client, receive):
    receiver = receive(reply(500, b"down"), 200)
    messages, attempts, endpoints = client.message, client.message_attempt, client.endpoint
    since = datetime.now(UTC) - timedelta(hours=1)

    def sent_by(task):
        wait.until(lambda: client.background_task.get(task.id).status == "finished", "the task")
        return client.background_task.get(task.id).data["messagesSent"]

    def tried(count):
        wait.until(lambda: len(attempts.list_by_endpoint("a", "e").data) == count, "attempts")

    creating = models.ApplicationIn(name="A", uid="a")
    messages.create("a", models.MessageIn(event_type="early", payload={}, application=creating))
    endpoints.create("a", models.EndpointIn(url=receiver.url, uid="e"))
    event = models.MessageIn(event_type="a.paid", payload={"n": 1}, event_id="m", tags=["t"])
    message = messages.create("a", event)
    tried(1)
    assert verifies("standard", endpoints.get_secret("a", "e").key, receiver.requests[0])
    assert messages.get("a", "m", svix.MessageGetOptions(with_content=True)).payload == {"n": 1}
    filters = svix.MessageListOptions(event_types=["a.paid", "b"], tag="t", after=since)
    assert [each.id for each in messages.list("a", filters).data] == [message.id]
    filters = svix.MessageAttemptListByEndpointOptions(
        status=models.MessageStatus.FAIL, with_content=True, with_msg=True
    )
    [attempt] = attempts.list_by_endpoint("a", "e", filters).data
    assert (attempt.response, attempt.msg.payload) == ("down", {"n": 1})
    assert attempts.list_by_msg("a", "m").data[0].id == attempt.id
    assert attempts.list_attempted_messages("a", "e").data[0].status_text == "fail"
    assert attempts.list_attempted_destinations("a", "m").data[0].uid == "e"
    assert endpoints.get_stats("a", "e").fail == 1

    assert sent_by(endpoints.recover("a", "e", models.RecoverIn(since=since))) == 1
    assert sent_by(endpoints.replay_missing("a", "e", models.ReplayIn(since=since))) == 1
    tried(3)
    wanted = models.BulkReplayIn(since=since, status=models.MessageStatus.SUCCESS, tag="t")
    assert sent_by(endpoints.bulk_replay("a", "e", wanted)) == 1
    attempts.resend("a", "m", "e")
    client.event_type.create(models.EventTypeIn(name="a.paid", description="A", schemas=SCHEMAS))
    endpoints.send_example("a", "e", models.EventExampleIn(event_type="a.paid"))
    messages.create("a", message_in_raw("a.paid", "<paid/>", "application/xml"))
    tried(7)
    assert {b"<paid/>", b'{"total":1}'} <= {request.body for request in receiver.requests}
    wanted = models.BulkReplayIn(since=since, event_types=["a.paid"])
    assert sent_by(endpoints.bulk_replay("a", "e", wanted)) == 2, "all but the test event"

    attempts.expunge_content("a", "m", attempt.id)
    assert attempts.get("a", "m", attempt.id).response == "EXPUNGED"
    messages.expunge_content("a", "m")
    assert refusal(attempts.resend, "a", "m", "e") == 400
    task = messages.expunge_all_contents("a")
    assert client.background_task.list().data[0].id == task.id


@pytest.mark.parametrize("package", ["svix-1", "svix-2"])
def test_javascript_calls_every_route(api, receive, package):
    receiver = receive(reply(500, b"down"), 200)
    script = (Path(__file__).parent / "sdk.mjs").read_text()
    command = ["node", "--input-type=module", "--eval", script]
    arguments = [package, api.url, api.token, receiver.url, new_secret()]
    ran = subprocess.run(command + arguments, cwd=sys.prefix, capture_output=True, timeout=120)
    assert ran.returncode == 0, ran.stderr.decode()[-3000:]
    assert {b"<paid/>", b'{"total":1}'} <= {request.body for request in receiver.requests}
