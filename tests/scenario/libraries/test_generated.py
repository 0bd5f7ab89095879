"""
Schemathesis makes requests, valid and not, from the OpenAPI document. None may get a 5xx, or a
reply that the document does not describe. EXAMPLES=500 makes it a campaign, with a new seed.
"""

import os

import hypothesis
import pytest
import schemathesis
from schemathesis.specs.openapi import checks

from gateway import delays

EXAMPLES = int(os.environ.get("EXAMPLES", "0"))
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def furnish(api, url):
    """Gives what each name in a path stands for, by the part of the path before it."""
    app = api.app()
    endpoint = app.endpoint(url)
    message = app.publish()
    path = f"{app.path}/endpoint/{endpoint}/recover"
    task = api.call("POST", path, {"since": "2020-01-01T00:00:00Z"}, expect=202)
    api.call("POST", "/event-type", {"name": app.id, "description": ""}, expect=201)
    watcher = api.call("POST", "/operational-webhook/endpoint", {"url": url}, expect=201)
    return {
        "{app}": app.id,
        "{endpoint}": endpoint,
        "{msg}": message,
        "operational-webhook/endpoint/{endpoint}": watcher["id"],
        "attempt/{id}": app.attempts(message)[0]["id"],
        "background-task/{id}": task["id"],
        "event-type/{id}": app.id,
        "msg/{id}": message,
    }


def probe(api, operation, mode, names):
    @hypothesis.settings(
        max_examples=EXAMPLES or 3,
        derandomize=not EXAMPLES,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate],
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def send(case):
        for place, name in names.items():
            if place in operation.path:
                case.path_parameters[place[place.index("{") + 1 : -1]] = name
        headers = {"Authorization": f"Bearer {api.token}"}
        case.call_and_validate(base_url=api.url, headers=headers, checks=CHECKS)

    send()


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_generated_requests_get_described_replies(
    serve, file_queue, receive, mode, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)  # where Hypothesis keeps its caches
    # Whatever URL is made up, the gateway connects only to this proxy, which refuses it.
    proxy = receive(403, identity=None)
    api = serve(file_queue, settings={"egress.proxy": proxy.at("127.0.0.1", ""), **delays()}).api
    url = receive().url
    schemathesis.openapi.format("uri", hypothesis.strategies.just(url))
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    schema.validate()
    schema.config.generation.update(with_security_parameters=False)

    for result in schema.get_all_operations():
        operation = result.ok()
        if mode == "positive" or operation.body or operation.query:
            probe(api, operation, mode, furnish(api, url))
    assert proxy.requests
