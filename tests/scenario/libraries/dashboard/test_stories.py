"""What operators and their customers come to do."""

import json
import re

import pytest
from playwright.sync_api import expect

import signatures
import wait
from api import Application
from gateway import delays
from receiver import Gate, reply
from tab import MARKUP, signed_in

PAYLOAD = f'{{ "n":9007199254740993,"n" :10.50,\r\n\t"none":[ ],"a":{json.dumps(MARKUP)}}}'
FORMATTED = f"""{{
  "n": 9007199254740993,
  "n": 10.50,
  "none": [],
  "a": {json.dumps(MARKUP)}
}}"""


@pytest.fixture
def api(serve, memory_queue):
    """A failure is tried once more soon, which makes its lane count as failing, and then not."""
    return serve(memory_queue, settings=delays("1500ms", "1h")).api


def mend_a_failing_endpoint(tab, app, receive, authority):
    """From an application's list of endpoints."""
    expired = receive(identity=authority.issue(days=-1))
    renewed = receive(reply(500, MARKUP.encode()), 200)
    url = f"{expired.url}?<b>x</b>"

    tab.shows("No endpoints yet")
    tab.follow("Add endpoint")
    tab.fill({"URL": url, "Description": MARKUP, "Event types": "charge.*"})
    tab.press("Add endpoint")
    tab.shows(url, "h1")
    tab.shows(MARKUP)
    tab.shows("No deliveries yet")

    message = app.publish(PAYLOAD.encode(), subject="ch_1")
    tab.has_rows("Retrying")
    tab.shows("Certificate expired", ".notice")
    tab.follow("charge.paid")
    tab.shows("Renew the TLS certificate", ".attempt[open]")
    tab.shows(re.compile("Next attempt in (1 hour|5. minutes|60 minutes)"))
    payload = tab.page.get_by_role("region", name="Payload")
    assert payload.text_content() == FORMATTED
    tab.press("Exact")
    assert payload.text_content() == PAYLOAD
    with tab.page.expect_download() as download:
        tab.press("Download")
    assert download.value.path().read_bytes() == PAYLOAD.encode()

    tab.follow(url)
    tab.follow("Settings")
    tab.fill({"URL": renewed.url})
    tab.press("Add a header")
    tab.fill({"Header name": "X-Note", "Header value": MARKUP})
    tab.press("Save")
    tab.says("Saved")
    tab.press("Save headers")
    tab.says("Headers saved")

    tab.page.get_by_role("searchbox").fill(message)
    tab.page.keyboard.press("Enter")
    tab.press("Resend")
    tab.shows("Answered with HTTP 500", ".attempt[open]")
    assert tab.page.get_by_role("region", name="Response").text_content() == MARKUP
    tab.press("Resend")
    tab.shows("Succeeded", ".destination header")
    tab.settle()
    assert [request.body for request in renewed.requests] == [PAYLOAD.encode()] * 2
    assert renewed.requests[1].header("X-Note") == MARKUP


def test_an_operator_signs_in_adds_an_application_and_mends_its_endpoint(
    api, open_tab, receive, authority
):
    tab = open_tab(f"{api.url}/#/app")
    tab.fill({"API token": api.token})
    tab.press("Continue")
    tab.shows("No applications yet")
    tab.press("New application")
    tab.fill({"Name": MARKUP, "Your own id": "shop"})
    tab.press("Create")
    tab.shows(MARKUP, "h1")
    assert tab.page.title() == f"{MARKUP} · hookgate"

    mend_a_failing_endpoint(tab, Application(api, "shop"), receive, authority)


def test_a_customer_does_the_same_through_the_portal_and_sees_nothing_else(
    api, open_tab, receive, authority
):
    app, other = api.app(name=MARKUP), api.app()
    operator = open_tab(signed_in(api))
    operator.visit(f"#/app/{app.id}/endpoints")
    operator.press("Share the portal")
    operator.press("Create link")
    link = operator.page.get_by_role("region", name="Link").text_content()
    operator.page.close()

    tab = open_tab(link)
    assert "key=" not in tab.page.url
    tab.shows(MARKUP, "aside")
    expect(tab.page.locator("aside a")).to_have_text(
        ["Endpoints", "Deliveries", "Messages", "Event types"]
    )
    mend_a_failing_endpoint(tab, app, receive, authority)

    tab.expected_refusals = {"404", "401"}
    for address in "#/app", f"#/app/{other.id}/deliveries", f"#/app/{app.id}/settings":
        tab.visit(address)
        tab.shows("Not found")
    api.call("POST", f"/auth/app/{app.id}/expire-all", {}, expect=204)
    tab.visit("#/")
    tab.shows("Your access has ended")


def test_a_customer_sets_the_default_url_tests_it_and_rotates_its_secret(
    serve, memory_queue, open_tab, receive
):
    app, receiver = serve(memory_queue, "a55").api.app(), receive()
    tab = open_tab(signed_in(app.portal()), permissions=["clipboard-read", "clipboard-write"])
    old = app.secret()

    tab.expected_refusals = {"422"}
    tab.press("Set a URL")
    tab.fill({"URL": receiver.url.replace("https", "http")})
    tab.press("Save")
    expect(tab.field("URL")).to_have_accessible_description(re.compile("The URL must use HTTPS"))
    tab.fill({"URL": receiver.url})
    tab.press("Save")
    tab.has_rows(receiver.url)

    assert old not in tab.page.content()
    tab.press("Reveal")
    tab.page.locator(".secret").get_by_label("Copy").click()
    tab.says("Copied")
    assert tab.page.evaluate("navigator.clipboard.readText()") == old
    tab.press("Rotate")
    tab.shows("only one signature", "dialog")
    tab.press("Rotate")
    expect(tab.page.locator(".secret")).to_contain_text(["Signs later", f"{old}Signs now"])
    tab.shows(app.secret(), ".secret")

    tab.follow(receiver.url)
    tab.press("Send a test event")
    tab.shows("this endpoint alone", "dialog")
    tab.field("Event type").select_option("pix.received")
    tab.press("Send")
    tab.shows("pix.receivedTest", ".page-header")
    tab.shows("Succeeded")
    assert signatures.verifies("a55", old, receiver.requests[0])


def test_a_read_only_link_offers_no_changes(api, open_tab, receive):
    app = api.app(webhookUrl=receive().url)
    message = app.publish()
    tab = open_tab(signed_in(app.portal(readOnly=True)))
    changes = re.compile("Add|Change|Reveal|Rotate|Resend|Pause|Recover|Send|Save|Delete|Disable")

    for page in "endpoint/default/signing", "endpoint/default/settings", f"msg/{message}":
        expect(tab.page.locator(".button:visible", has_text=changes)).to_have_count(0)
        tab.visit(f"#{app.path}/{page}")
    tab.shows("amount")
    expect(tab.button("Resend")).to_have_count(0)


def test_a_disabled_endpoint_offers_no_resend_and_says_why(api, open_tab, receive):
    app = api.app(webhookUrl=receive().url)
    message = app.publish()
    app.settled(message)
    tab = open_tab(signed_in(app.portal()))

    tab.visit(f"#{app.path}/msg/{message}")
    expect(tab.button("Resend")).to_have_count(1)
    api.call("PATCH", f"{app.path}/endpoint/default", {"disabled": True}, expect=200)
    tab.shows("Nothing can be resent until the endpoint is enabled")
    expect(tab.button("Resend")).to_have_count(0)


def test_an_endpoint_is_paused_recovered_given_credentials_and_deleted(
    serve, memory_queue, open_tab, receive
):
    api = serve(memory_queue, settings=delays()).api
    app, gate = api.app(), Gate()
    receiver = receive(500, 500, 500, gate)
    headers = {"X-Api-Key": "hidden", "X-Old": "1"}
    endpoint = app.endpoint(receiver.url, headers=headers, metadata={MARKUP: MARKUP})
    path = f"{app.path}/endpoint/{endpoint}"
    for message in app.publish_many(3):
        app.settled(message)
    tab = open_tab(signed_in(api))

    tab.visit(f"#{path}/deliveries")
    tab.has_rows("Failed", "Failed", "Failed")
    tab.press("Pause")
    tab.shows("This endpoint is paused")
    assert api.get(path)["paused"]
    tab.press("Resume")
    tab.says("Endpoint resumed")
    tab.press("Recover failures")
    tab.press("Recover")
    receiver.received(4)
    gate.open()
    tab.shows("The recovery has finishedMessages queued to be sent again: 3")
    tab.has_rows("Succeeded", "Succeeded", "Succeeded")

    tab.follow("Settings")
    tab.shows(MARKUP, "dt")
    tab.press("Remove")
    tab.press("Save headers")
    tab.says("Headers saved")
    assert api.get(f"{path}/headers") == {"headers": {}, "sensitive": ["X-Api-Key"]}
    tab.page.get_by_text("Limits and more").click()
    tab.fill({"Rate limit": "7", "Channels": "a, b"})
    tab.press("Save")
    tab.says("Saved")
    tab.page.get_by_text("OAuth2 client credentials").click()
    tab.fill({"Token URL": receiver.url, "Client id": MARKUP, "Client secret": "s3cret"})
    tab.press("Save authentication")
    tab.says("Authentication saved")
    saved = api.get(path)
    assert (saved["throttleRate"], saved["channels"]) == (7, ["a", "b"])
    assert saved["auth"]["oauth2"]["clientId"] == MARKUP

    tab.press("Delete endpoint")
    tab.page.keyboard.press("Enter")  # which is Cancel
    expect(tab.page.locator("dialog")).to_have_count(0)
    assert api.get(path) == saved
    tab.expected_refusals = {"404"}  # of a refresh that crosses the deletion
    tab.press("Delete endpoint")
    tab.press("Delete")
    tab.shows("No endpoints yet")


def test_deliveries_are_filtered_and_paged_and_each_view_has_an_address(api, open_tab, receive):
    app = api.app()
    good, bad = receive(200), receive(500)
    app.endpoint(good.url)
    app.endpoint(bad.url, eventTypes=["pix.*"])
    app.settled(app.publish(eventType="boleto.paid", eventId="oldest"))
    app.publish_many(24)
    app.attempts(app.publish(eventType="pix.received"), 2)
    tab = open_tab(signed_in(api))

    tab.visit(f"#{app.path}/deliveries")
    tab.follow("Next")
    tab.has_rows("charge.paid", "boleto.paid")
    tab.press("Retrying")
    tab.has_rows(bad.url)
    tab.page.reload()
    tab.has_rows(bad.url)
    tab.fill({"Event type": "boleto.paid"})
    tab.shows("Nothing matches")
    tab.follow("Clear filters")
    tab.field("Endpoint").select_option(label=bad.url)
    tab.has_rows("pix.received")
    tab.field("Time").select_option("Between…")
    tab.fill({"Until": "2020-01-01T00:00"})
    tab.shows("Nothing matches")

    tab.page.get_by_role("heading", level=1).click()
    tab.page.keyboard.press("/")
    tab.page.keyboard.type("oldest\n")
    tab.shows("boleto.paid", "h1")
    api.call("DELETE", f"{app.path}/msg/oldest/content", expect=204)

    # A new tab has no token of its own, and is given this one's.
    second = tab.context.new_page()
    second.goto(tab.page.url)
    expect(second.locator("main")).to_contain_text("The payload has expired")
    expect(second.get_by_role("button", name="Resend")).to_have_count(0)
    tab.press("Sign out")
    expect(second.get_by_label("API token")).to_be_visible()


def test_an_operator_keeps_event_types_and_retries_a_rejected_event(
    serve, postgres_queue, postgres, database, open_tab
):
    api = serve(postgres_queue).api
    postgres.sql(database, """SELECT hookgate.publish('late', 'pix.received', '{"a":10.50}')""")
    tab = open_tab(signed_in(api))

    tab.follow("Event types", "aside")
    tab.press("New event type")
    tab.fill({"Name": "pix.received", "Description": MARKUP, "Example payload": "[1"})
    tab.press("Create")
    tab.shows("The example must be a JSON object", "dialog")
    tab.fill({"Example payload": '{"n": 9007199254740993, "amount": 10.50}'})
    tab.press("Create")
    tab.press("Edit")
    tab.field("Deprecated").check()
    tab.press("Save")
    tab.shows(f"pix.receivedDeprecated{MARKUP}")
    stored = api.request("GET", "/event-type/pix.received").body
    assert b'"examples":[{"n":9007199254740993,"amount":10.50}]' in stored

    tab.follow("Rejected events", "aside")
    tab.has_rows("There is no application “late”")
    tab.follow("pix.received")
    tab.shows('"a": 10.50', "pre")
    app = api.app(uid="late")
    tab.press("Retry")
    tab.shows("Nothing was rejected")
    wait.until(app.messages, "the event to be published")
