"""The scenarios' fixtures. Run them with `make check`, or `pytest --prefix=TREE` on an install."""

import contextlib
from pathlib import Path

import pytest

pytest.register_assert_rewrite("api", "gateway", "nodes", "postgres", "program")

from certificates import Authority  # noqa: E402
from gateway import Gateway  # noqa: E402
from machine import Machine, build_machine  # noqa: E402
from nodes import Nodes  # noqa: E402
from postgres import HASTY, Postgres  # noqa: E402
from program import Install  # noqa: E402
from receiver import Receiver  # noqa: E402
from resolver import Resolver  # noqa: E402

HERE = Path(__file__).parent

# Each has a fixture, NAME_queue, that returns the settings which select it.
DURABLE_QUEUES = ["file", "postgres"]
QUEUES = ["memory", *DURABLE_QUEUES]


def pytest_addoption(parser):
    parser.addoption("--prefix", default=HERE / "../../build/stage", help="the installed tree")
    parser.addoption(
        "--json-corpus",
        default=HERE / "json-texts.jsonl",
        help='lines of {"name", "expect": "accept" or "reject", "text" or "base64"}',
    )
    parser.addoption("--full-size", action="store_true", help="for campaigns and `sized` tests")
    parser.addoption("--seed", type=int, default=1, help="for campaigns")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda test: not test.get_closest_marker("long"))


def _forbid_skipping(report):
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped or expected to fail: {report.longrepr}"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    _forbid_skipping((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    _forbid_skipping((yield).get_result())


@pytest.fixture(scope="session")
def install(pytestconfig):
    return Install(pytestconfig.getoption("prefix"))


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def memory_queue():
    return {"queue": {"plugin": "memory"}}


@pytest.fixture
def file_queue(tmp_path):
    return {"queue": {"plugin": "file", "path": tmp_path / "queue.db"}}


@pytest.fixture(scope="session")
def postgres():
    """A server for this worker's tests. One that stops or crashes a server starts its own."""
    with contextlib.closing(Postgres(**HASTY)) as server:
        yield server


@pytest.fixture
def own_server():
    """Name it before `serve`, so that it outlives the gateways."""
    with contextlib.closing(Postgres(**HASTY)) as server:
        yield server


@pytest.fixture
def database(postgres):
    """The name of a new one. It outlives the test, since the gateways may be closed after it."""
    return postgres.new_database(alone=True)


@pytest.fixture
def postgres_queue(postgres, database):
    return postgres.queue(database)


@pytest.fixture(params=QUEUES)
def queue(request):
    return request.getfixturevalue(f"{request.param}_queue")


@pytest.fixture(params=DURABLE_QUEUES)
def durable_queue(request):
    return request.getfixturevalue(f"{request.param}_queue")


@pytest.fixture(scope="session")
def machine_library(tmp_path_factory):
    return build_machine(tmp_path_factory.mktemp("machine"))


@pytest.fixture
def machine(machine_library, tmp_path):
    return Machine(machine_library, tmp_path)


@pytest.fixture
def resolver():
    with contextlib.closing(Resolver()) as server:
        yield server


@pytest.fixture
def serve(install, authority, resolver, tmp_path):
    """
    serve(queue, *files, settings={}) starts a gateway from shipped files (by default hookgate.yaml)
    that may reach loopback and trusts `authority`.
    """
    with contextlib.ExitStack() as stack:

        def start(queue, *files, settings=None, started=True, **options):
            chosen = {
                **queue,
                "log.level": "debug",
                "egress.allow_networks": ["127.0.0.0/8", "::1/128"],
                "egress.ca_file": authority.cert,
                **(settings or {}),
            }
            chosen = {key: value for key, value in chosen.items() if value is not None}
            files = files or ["hookgate"]
            gateway = Gateway(install, tmp_path, resolver, files, chosen, **options)
            stack.callback(gateway.close)
            if started:
                gateway.start()
            return gateway

        yield start


@pytest.fixture
def api(serve, queue):
    """The API of a gateway with the standard profile, on each queue in turn."""
    return serve(queue).api


@pytest.fixture
def nodes(serve, postgres, database):
    return Nodes(serve, postgres, database)


@pytest.fixture
def size(pytestconfig):
    """size(quick, full) chooses, for a campaign or a test that is marked `sized`."""
    return lambda quick, full: full if pytestconfig.getoption("full_size") else quick


@pytest.fixture
def receive(serve, authority):
    """
    receive(*script) starts a receiver, on TLS unless `identity` is None. It depends on `serve` in
    order to close first: a stopping gateway waits for the attempts that a receiver leaves hanging.
    """
    with contextlib.ExitStack() as stack:

        def start(*script, kind=Receiver, identity=authority.loopback, **options):
            return stack.enter_context(contextlib.closing(kind(script, identity, **options)))

        yield start
