"""Tokens for one application, and what every route does with each kind of caller."""

import pytest

import wait
from api import Api, message_body
from routes import guarded_routes

CAPABILITIES = {
    "HG_MAY_VIEW": "ViewBase",
    "HG_MAY_VIEW_SECRET": "ViewEndpointSecret",
    "HG_MAY_MANAGE_SECRET": "ManageEndpointSecret",
    "HG_MAY_TRANSFORM": "ManageTransformations",
    "HG_MAY_ATTEMPT": "CreateAttempts",
    "HG_MAY_MANAGE": "ManageEndpoint",
}

# These name no application and yet take its token, so each needs a test of what it shows to one.
OPEN_WITHOUT_APPLICATION = {
    "POST /auth/logout",
    "GET /auth/me",
    "GET /profile",
    "GET /event-type",
    "GET /event-type/{id}",
}


def names_in(app, receive):
    endpoint = app.endpoint(receive().url)
    return {"app": app.id, "endpoint": endpoint, "msg": app.publish()}


def works(client):
    return client.request("GET", "/auth/me").status == 200


def test_every_route_refuses_a_token_that_is_absent_wrong_or_over(api, receive):
    app, deleted = api.app(), api.app()
    expired, cut_off, orphan = app.portal(expiry=1), app.portal(sessionId="s"), deleted.portal()
    logged_out = app.portal()
    names = names_in(app, receive)
    logged_out.call("POST", "/auth/logout", expect=204)
    api.call("POST", f"/auth/app/{app.id}/expire-all", {"sessionIds": ["s"]}, expect=204)
    api.call("DELETE", deleted.path, expect=204)
    wait.until(lambda: not works(expired), "the token to expire")
    forged = Api(api.url, "apptoken_" + "0" * 27)

    for client in Api(api.url, ""), forged, expired, logged_out, cut_off, orphan:
        for route in guarded_routes():
            assert route.status(client, names) == 401, route


def test_every_route_refuses_the_token_of_another_application(api, receive):
    app = api.app(uid="victim")
    names = names_in(app, receive)
    stranger = api.app().portal()
    before = api.get(app.path), app.secret(names["endpoint"]), app.messages()

    for route in guarded_routes():
        if str(route) not in OPEN_WITHOUT_APPLICATION:
            expected = 404 if route.is_open and "{app}" in route.path else 403
            assert route.status(stranger, names) == expected, route
            assert route.status(stranger, {**names, "app": "victim"}) == expected, route
    assert (api.get(app.path), app.secret(names["endpoint"]), app.messages()) == before


def test_every_route_holds_a_token_to_its_capabilities(api, receive):
    app = api.app()
    names = names_in(app, receive)

    for flag, capability in CAPABILITIES.items():
        client = app.portal(capabilities=[capability])
        for route in guarded_routes():
            if route.path != "/auth/logout":
                allowed = bool(route.flags & {flag, "HG_MAY_ANYTHING"})
                assert (route.status(client, names) not in (401, 403)) == allowed, (route, flag)


def test_a_read_only_token_changes_nothing_and_reads_no_secret(api, receive):
    app = api.app()
    names = names_in(app, receive)
    client = app.portal(readOnly=True)

    assert len(client.list(f"{app.path}/msg")) == 1
    for route in guarded_routes():
        if route.path != "/auth/logout" and (route.method != "GET" or "secret" in route.path):
            assert route.status(client, names) == 403, route


@pytest.mark.parametrize(
    "body",
    [
        {"capabilities": ["ViewEverything"]},
        {"capabilities": []},
        {"capabilities": ["ManageEndpoint"], "readOnly": True},
        {"expiry": 604801},
    ],
)
def test_access_that_cannot_be_honoured_is_refused(serve, memory_queue, body):
    api = serve(memory_queue).api
    reply = api.call("POST", f"/auth/app-portal-access/{api.app().id}", body, expect=422)
    assert reply["detail"][0]["loc"] == ["body", next(iter(body))]


def test_a_token_runs_its_endpoints_but_cannot_publish_or_choose_a_profile(serve, queue, receive):
    api = serve(queue, "a55", "hookgate").api
    app, receiver = api.app(), receive()
    pinned = f"{app.path}/endpoint/{app.endpoint(receiver.url, profile='a55')}"
    client = app.portal()
    default = f"{app.path}/endpoint/default"

    client.call("PATCH", default, {"url": receiver.url}, expect=200)
    assert api.get(app.path)["webhookUrl"] == receiver.url
    client.call("PATCH", default, {"url": None}, expect=200)
    assert api.get(app.path)["webhookUrl"] is None

    client.call("POST", f"{app.path}/msg", message_body(), expect=403)
    client.call("PATCH", app.path, {"profile": "a55"}, expect=403)
    client.call("POST", f"{app.path}/endpoint", {"url": receiver.url, "profile": "a55"}, expect=403)
    client.call("PATCH", default, {"profile": "a55"}, expect=403)
    client.call("PATCH", pinned, {"profile": None}, expect=403)
    assert client.call("PUT", pinned, client.get(pinned), expect=200)["profile"] == "a55"
    client.call("PATCH", pinned, {"description": "x" * 65536}, expect=413)


def test_a_token_says_whose_it_is(api):
    app = api.app(name="Loja")
    me = app.portal(readOnly=True, sessionId="ana@example.com", featureFlags=["b"]).get("/auth/me")

    assert (me["role"], me["app"]["id"], me["app"]["name"]) == ("application", app.id, "Loja")
    assert (me["capabilities"], me["featureFlags"]) == (["ViewBase"], ["b"])
    assert me["sessionId"] == "ana@example.com"
    assert me["expiresAt"]
    assert [api.get("/auth/me")[key] for key in ("role", "app")] == ["operator", None]
    api.call("POST", "/auth/logout", expect=400)


def test_expiring_tokens_spares_later_ones_other_sessions_and_other_applications(api):
    app = api.app()
    path = f"/auth/app/{app.id}/expire-all"
    ana, bia, other = app.portal(sessionId="ana"), app.portal(sessionId="bia"), api.app().portal()

    api.call("POST", path, {"sessionIds": ["ana"]}, expect=204)
    api.call("POST", path, {"expiry": 3600}, expect=204)
    api.call("PUT", app.path, {"name": "Renamed"}, expect=200)
    later = app.portal(sessionId="ana")
    assert [works(client) for client in (ana, bia, later)] == [False, True, True]
    assert bia.get("/auth/me")["expiresAt"] < later.get("/auth/me")["expiresAt"]

    api.call("POST", path, {}, expect=204)
    clients = ana, bia, later, other, app.portal()
    assert [works(client) for client in clients] == [False, False, False, True, True]


def test_a_token_outlasts_a_restart_and_is_repeated_yet_never_stored(serve, file_queue, tmp_path):
    gateway = serve(file_queue)
    api = gateway.api
    request = "POST", f"/auth/app-portal-access/{api.app().id}", {}, {"Idempotency-Key": "k"}
    first = api.request(*request).json
    assert first["url"] == f"{api.url}/#key={first['token']}"

    gateway.restart()
    assert api.request(*request).json["token"] == first["token"]
    assert works(Api(api.url, first["token"]))
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("queue.db*"))
    assert b"Merchant" in stored
    assert first["token"][-27:].encode() not in stored


def test_another_node_knows_at_once_that_a_token_is_made_or_over(serve, postgres_queue):
    here, there = serve(postgres_queue).api, serve(postgres_queue).api

    for _ in range(5):
        app = here.app()
        client = Api(there.url, app.portal().token)
        assert works(client)
        here.call("POST", f"/auth/app/{app.id}/expire-all", {}, expect=204)
        assert not works(client)


def test_portal_access_creates_its_application_and_links_to_the_public_url(serve, queue):
    api = serve(queue, settings={"api.public_url": "https://example.com/hooks/"}).api
    path = "/auth/app-portal-access/loja"

    api.call("POST", path, {}, expect=404)
    access = api.call("POST", path, {"application": {"name": "Loja", "uid": "loja"}}, expect=200)
    assert access["url"] == f"https://example.com/hooks/#key={access['token']}"
    assert Api(api.url, access["token"]).get("/app/loja")["name"] == "Loja"


def test_a_page_of_any_origin_may_call_the_api(serve, memory_queue):
    api = serve(memory_queue).api
    asked = "authorization, svix-req-id"
    headers = {"Authorization": None, "Access-Control-Request-Headers": asked}
    preflight = api.request("OPTIONS", "/app", headers=headers)

    assert (preflight.status, preflight.header("access-control-allow-headers")) == (204, asked)
    assert preflight.header("access-control-allow-methods") == "*"
    for reply in preflight, api.request("GET", "/app"), api.request("GET", "/app", b"", headers):
        assert reply.header("access-control-allow-origin") == "*"


def test_a_route_that_only_svix_has_is_not_implemented(serve, memory_queue):
    api = serve(memory_queue).api

    for path in "/app/a/endpoint/e/transformation", "/app/a/poller/p/consumer/c", "/stream":
        assert api.call("GET", path, expect=501)["code"] == "not_implemented"
    assert api.call("GET", "/streams", expect=404)["code"] == "not_found"
