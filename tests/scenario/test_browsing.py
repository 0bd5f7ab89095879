"""What a dashboard is told of the configuration, and how it finds an application."""

MINUTE = 60_000


def test_a_profile_shows_its_timeline_and_scheme_and_no_secret(serve, memory_queue):
    settings = {"profiles.a55.headers": {"X-Api-Key": "not-for-the-dashboard"}}
    api = serve(memory_queue, "hookgate", "a55", settings=settings).api
    assert b"not-for-the-dashboard" not in api.request("GET", "/profile").body
    standard, a55 = api.list("/profile")

    assert (a55["name"], a55["default"], a55["headers"]) == ("a55", True, ["X-Api-Key"])
    assert (a55["timeoutMs"], a55["historyRetentionMs"]) == (30_000, None)
    assert a55["envelope"] == ["id", "type", "timestamp", "data"]
    assert a55["signer"]["singleSignature"]
    assert a55["signer"]["options"]["sign"] == "{timestamp}.{body}"
    assert a55["signer"]["options"]["headers"]["X-Webhook-Signature"] == "sha256={signature}"

    retry = a55["retry"]
    assert [item["atMs"] / MINUTE for item in retry["timeline"]] == [0, 1, 6, 36, 156, 516, 1956]
    assert (retry["attempts"], retry["lastAtMs"]) == (7, 1956 * MINUTE)
    assert (retry["givesUpOn"], standard["retry"]["disablesOn"]) == (["400-499"], ["410"])
    second = standard["retry"]["timeline"][1]
    assert second["shortestWaitMs"] < second["waitMs"] == 5000 < second["longestWaitMs"]


def test_a_token_sees_only_the_profiles_that_its_application_uses(serve, memory_queue, receive):
    api = serve(memory_queue, "hookgate", "chargefy", "a55").api
    app = api.app()
    client = app.portal(readOnly=True)
    api.app(profile="chargefy")

    assert [profile["name"] for profile in client.list("/profile")] == ["a55"]
    app.endpoint(receive().url, profile="standard")
    assert [profile["name"] for profile in client.list("/profile")] == ["standard", "a55"]


def test_each_loaded_plugin_is_listed_once(serve, queue):
    api = serve(queue, "hookgate", "chargefy", "a55").api

    assert [(item["kind"], item["name"], item["profiles"]) for item in api.list("/plugin")] == [
        ("queue", queue["queue"]["plugin"], []),
        ("signer", "standard-webhooks", ["standard", "chargefy"]),
        ("retry", "schedule", ["standard", "chargefy", "a55"]),
        ("signer", "hmac", ["a55"]),
    ]


def test_applications_are_searched_and_filtered(serve, memory_queue, receive):
    api, url = serve(memory_queue).api, receive().url
    bare = api.app(name="Padaria São João", uid="bread")
    off, live = api.app(name="Loja Um"), api.app(name="Loja Dois", webhookUrl=url)
    off.endpoint(url, disabled=True)
    live.endpoint(url, disabled=True)

    def found(query):
        return [app["id"] for app in api.list(f"/app?{query}")]

    assert found("search=loja") == [off.id, live.id]
    assert found("search=LOJA+um") == found("search=loja%20um") == [off.id]
    assert (
        found("search=s%C3%A3o") == found("search=read") == found(f"search={bare.id}") == [bare.id]
    )
    assert found("exclude_apps_with_no_endpoints=true") == [off.id, live.id]
    assert found("exclude_apps_with_disabled_endpoints=true") == [bare.id, live.id]
    assert found("exclude_apps_with_svix_play_endpoints=true") == [bare.id, off.id, live.id]
    api.call("GET", "/app?exclude_apps_with_no_endpoints=maybe", expect=422)
