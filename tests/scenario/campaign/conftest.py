"""The campaigns' fixtures. `make campaign` runs them; docs/guarantees.md says what they show."""

import pytest

from traffic import SETTINGS


@pytest.fixture
def seed(pytestconfig):
    return pytestconfig.getoption("seed")


@pytest.fixture
def gateway(serve, file_queue, machine):
    """On the file queue, and on `machine`."""
    return serve(file_queue, settings=SETTINGS, environment=machine.environment)


@pytest.fixture
def result(request):
    """result(text) adds to what is printed at the end."""
    return lambda text: request.node.user_properties.append(("result", text))


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for _, text in report.user_properties:
            terminalreporter.line(f"{report.head_line}: {text}")
