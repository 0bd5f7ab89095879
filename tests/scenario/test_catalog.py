"""Applications and endpoints, as resources of the API."""

import re

import signatures
from api import unix_time


def test_an_application_is_read_changed_and_deleted_by_id_or_uid(api):
    fields = {"name": "Padaria São João", "uid": "padaria", "metadata": {"tier": "<gold>"}}
    created = api.call("POST", "/app", fields, expect=201)
    assert re.fullmatch(r"app_[0-9A-Za-z]+", created["id"])
    assert created.items() >= fields.items()
    assert api.get("/app/padaria") == api.get(f"/app/{created['id']}/") == created

    changed = api.call("PATCH", "/app/padaria", {"name": "Padaria"}, expect=200)
    assert changed == {**created, "name": "Padaria", "updatedAt": changed["updatedAt"]}
    assert unix_time(changed["updatedAt"]) >= unix_time(created["createdAt"])

    api.call("DELETE", "/app/padaria", expect=204)
    assert api.call("GET", f"/app/{created['id']}", expect=404)["code"] == "not_found"
    assert api.list("/app") == []


def test_a_uid_is_taken_until_its_owner_is_deleted(api, receive):
    endpoints = f"{api.app().path}/endpoint"
    for path, fields in [("/app", {"name": "Shop"}), (endpoints, {"url": receive().url})]:
        body = {**fields, "uid": "mine"}
        api.call("POST", path, body, expect=201)
        assert api.call("POST", path, body, expect=409)["code"] == "conflict"
        api.call("DELETE", f"{path}/mine", expect=204)
        api.call("POST", path, body, expect=201)


def test_put_keeps_the_fields_that_the_sdks_do_not_know(api, receive):
    url = receive().url
    app = api.app(webhookUrl=url, metadata={"tier": "gold"})
    replaced = api.call("PUT", app.path, {"name": "Renamed"}, expect=200)
    assert (replaced["webhookUrl"], replaced["metadata"]) == (url, {})
    cleared = api.call("PUT", app.path, {"name": "Renamed", "webhookUrl": None}, expect=200)
    assert cleared.get("webhookUrl") is None


def test_a_secret_is_shown_by_its_own_route_alone(api, receive):
    secret = signatures.new_secret()
    app = api.app(secret=secret)
    endpoint = app.endpoint(receive().url, secret=secret)
    assert app.secret() == app.secret(endpoint) == secret
    for path in ["/app", app.path, f"{app.path}/endpoint", f"{app.path}/endpoint/{endpoint}"]:
        assert secret.removeprefix("whsec_") not in str(api.get(path))


def test_each_endpoint_is_given_a_secret_of_its_own(api, receive):
    app, url = api.app(), receive().url
    secrets = {app.secret(), app.secret(app.endpoint(url)), app.secret(app.endpoint(url))}
    assert len(secrets) == 3
    assert all(re.fullmatch(r"whsec_[0-9A-Za-z+/]{32,}=*", secret) for secret in secrets)


def test_an_endpoints_headers_are_sent_and_the_sensitive_ones_never_shown(api, receive):
    receiver, app, credential = receive(), api.app(), "Bearer 4f1c9a7e52d8b306"
    api.secrets.add(credential)
    endpoint = app.endpoint(receiver.url, headers={"Authorization": credential, "X-Shop": "7"})
    shown = api.get(f"{app.path}/endpoint/{endpoint}/headers")
    assert shown["headers"] == {"X-Shop": "7"}
    assert [name.lower() for name in shown["sensitive"]] == ["authorization"]

    app.publish()
    [request] = receiver.received()
    assert (request.header("Authorization"), request.header("X-Shop")) == (credential, "7")


def test_one_application_cannot_reach_anothers_resources(api, receive):
    owner, other = api.app(), api.app()
    endpoint, message = owner.endpoint(receive().url), owner.publish()
    for path in [
        f"/endpoint/{endpoint}",
        f"/endpoint/{endpoint}/secret",
        f"/msg/{message}",
        f"/msg/{message}/endpoint",
        f"/attempt/msg/{message}",
        f"/attempt/endpoint/{endpoint}",
    ]:
        api.get(owner.path + path)
        api.call("GET", other.path + path, expect=404)


def test_pages_cover_a_list_once_and_in_order(api, receive):
    apps = [api.app() for _ in range(5)]
    app, url = apps[0], receive().url
    messages = [app.publish() for _ in range(5)]
    endpoints = [app.endpoint(url) for _ in range(5)]
    for path, ids in [
        ("/app", [each.id for each in apps]),
        (f"{app.path}/endpoint", endpoints[::-1]),
        (f"{app.path}/msg", messages[::-1]),
    ]:
        pages = [api.get(f"{path}?limit=2")]
        for _ in range(2):
            pages.append(api.get(f"{path}?limit=2&iterator={pages[-1]['iterator']}"))
        assert [item["id"] for page in pages for item in page["data"]] == ids
        assert [page["done"] for page in pages] == [False, False, True]


def test_an_empty_page_has_a_null_iterator(api):
    assert api.get("/app").items() >= {"data": [], "iterator": None, "done": True}.items()


def test_the_catalogue_survives_a_crash(serve, durable_queue, receive):
    gateway = serve(durable_queue)
    app = gateway.api.app(uid="shop", webhookUrl=receive().url)
    kept = app.endpoint(receive().url, eventTypes=["charge.*"], headers={"X-Shop": "7"})
    app.api.call("DELETE", f"{app.path}/endpoint/{app.endpoint(receive().url)}", expect=204)
    paths = ["", "/endpoint", f"/endpoint/{kept}/secret", f"/endpoint/{kept}/headers"]
    before = [app.api.get(f"/app/shop{path}") for path in paths]
    gateway.kill()
    gateway.start()
    assert [app.api.get(f"/app/shop{path}") for path in paths] == before


def test_a_put_clears_the_default_url_only_when_it_says_so(serve, memory_queue, receive):
    api, url = serve(memory_queue).api, receive().url
    app = api.app(webhookUrl=url)
    path = f"{app.path}/endpoint/default"

    refusal = api.call("PUT", path, {"description": "d"}, expect=422)
    assert refusal["detail"][0]["loc"] == ["body", "url"]
    assert api.get(app.path)["webhookUrl"] == url
    api.call("PUT", path, {"url": None}, expect=200)
    assert api.get(app.path)["webhookUrl"] is None
