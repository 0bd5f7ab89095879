"""The OpenAPI document agrees with the table of routes, and with what the handlers read."""

import re

import pytest

from routes import API_SOURCES, all_routes


@pytest.fixture
def operations(serve, memory_queue):
    reply = serve(memory_queue).api.request("GET", "/openapi.json", headers={"Authorization": None})
    return {
        f"{method.upper()} {path.removeprefix('/api/v1')}": operation
        for path, methods in reply.json["paths"].items()
        for method, operation in methods.items()
    }


def test_every_route_is_described(operations):
    assert operations.keys() == {str(route) for route in all_routes()}
    assert len({operation["operationId"] for operation in operations.values()}) == len(operations)
    for route in all_routes():
        operation = operations[str(route)]
        assert operation["summary"], f"{route}: give its handler a row in core/api/operations.c"
        assert ("requestBody" in operation) == ("HG_ROUTE_BODY" in route.flags), route
        assert (operation.get("security") == []) == ("HG_ROUTE_PUBLIC" in route.flags), route


def test_the_parameters_are_those_that_the_handlers_read(operations):
    source = "".join(path.read_text() for path in API_SOURCES.glob("*.c"))
    described = {
        parameter["name"]
        for operation in operations.values()
        for parameter in operation["parameters"]
        if parameter["in"] == "query"
    }
    assert described == set(re.findall(r'hg_query_\w+\(\s*&call->query,\s+"(\w+)"', source))
