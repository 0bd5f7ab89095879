"""
Postgres with much in it. The checks count the pages that a query reads, which a busy machine cannot
change; times are only printed.
"""

import functools
import json
import statistics
import time

import pytest

from gateway import delays
from load import Steady
from nodes import await_all

pytestmark = pytest.mark.sized

PLAIN = {"egress.allow_http": True}
START_MS = 1_700_000_000_000
NEVER = 2**63 - 1
HOUR = 3600


def fill(nodes, app, count, expires_ms=NEVER):
    """
    Stores the messages 1 to `count`, one each millisecond from START_MS, before any others. The
    seventh is unlike the rest in every way, one in a thousand is pending and of a type of its own,
    and the others succeeded.
    """
    nodes.sql(f"""
        CREATE TEMP VIEW made AS
        SELECT n, {START_MS} + n AS ms, first_id({START_MS} + n) AS id, '{app.id}' AS app,
               CASE n WHEN 7 THEN 'rare' ELSE 'default' END AS kind, n % 1000 = 0 AS pending,
               CASE WHEN n = 7 THEN 'rare' WHEN n % 1000 = 0 THEN 'late' ELSE 'usual' END AS type
        FROM generate_series(1, {count}) n;
        SELECT setval('message_numbers', {count});
        INSERT INTO messages
        SELECT id, n, ms, {expires_ms}, never(), nullif({expires_ms}, never()), app, type,
               ARRAY['order-' || n], '', convert_to(format('{{"n":%-1018s}}', n), 'UTF8') FROM made;
        INSERT INTO deliveries
        SELECT n, ms, never(), term_of(type), CASE WHEN pending THEN 0 WHEN n = 7 THEN 3 ELSE 2 END,
               n = 7, app, kind, app || '/' || kind, '' FROM made;
        INSERT INTO attempts
        SELECT id, n, ms, 1, (n = 7)::integer, CASE n WHEN 7 THEN 500 ELSE 200 END, false, app,
               kind, 'https://receiver.example', '', 'ok' FROM made WHERE NOT pending;
        INSERT INTO jobs SELECT n, 0, ms, 0, 0, app || '/default' FROM made WHERE pending;
        INSERT INTO lanes VALUES (0, 0, '{app.id}/default', '{app.id}', 'default')""")


def cost(nodes, call):
    """The pages and milliseconds of a call, made in a session that has made it before."""
    explain = f"EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) SELECT * FROM {call};"
    [report] = json.loads(nodes.sql(f"SELECT FROM {call}; {explain}"))
    plan = report["Plan"]
    return plan["Shared Hit Blocks"] + plan["Shared Read Blocks"], report["Execution Time"]


def history_query(app, **fields):
    zeros = ["after_sequence", "before_sequence", "since_ms", "until_ms", "delivery_statuses"]
    usual = dict.fromkeys([*zeros, "outcomes", "status_classes"], 0)
    usual |= {"application": app.id, "descending": True, "row_limit": 50}
    return f"json_populate_record(NULL::history_query, '{json.dumps(usual | fields)}')"


def summary(waits):
    cuts = statistics.quantiles(waits, n=100)
    return f"p50 {1000 * cuts[49]:.1f} ms, p99 {1000 * cuts[98]:.1f} ms"


def paused_app(nodes, url):
    """Made by a node that has since stopped."""
    [node] = nodes.start(1, PLAIN)
    app = node.api.app(webhookUrl=url)
    node.api.call("PATCH", f"{app.path}/endpoint/default", {"paused": True}, expect=200)
    node.stop()
    return node, app


def test_no_list_or_count_reads_through_a_long_history(nodes, receive, size):
    count = size(30_000, 2_000_000)
    node, app = paused_app(nodes, receive(identity=None).url)
    fill(nodes, app, count)
    node.start()
    nodes.await_true(
        f"SELECT floor > {count} - 509 FROM floors WHERE source = 'chapters'", "the chapters", HOUR
    )

    query = functools.partial(history_query, app)
    rare = [{"event_types": ["rare", "absent"]}, {"labels": ["order-7"]}]
    rare += [{"since_ms": START_MS + 7, "until_ms": START_MS + 8}]
    lists = [(subject, fields) for subject in (0, 1, 3) for fields in rare]
    lists += [(1, {"endpoint": "rare"}), (1, {"delivery_statuses": 8})]
    lists += [(3, {"endpoint": "rare"}), (3, {"outcomes": 2}), (3, {"status_classes": 32})]
    calls = {
        f"{subject} {fields}": f"list_history({query(subject=subject, **fields)})"
        for subject, fields in lists
    }
    for call in calls.values():
        assert nodes.sql(f"SELECT (message).sequence FROM {call}") == "7", call

    counting = f"count_deliveries({query(endpoint='default', since_ms=START_MS + 3)})"
    pending = count // 1000
    assert nodes.sql(f"SELECT {counting}") == f"{{{pending},0,{count - pending - 3},0,0}}"
    calls["count"] = counting
    calls["no success"] = f"list_history({query(subject=3, endpoint='rare', outcomes=1)})"
    calls["pending"] = f"list_history({query(subject=1, endpoint='default', delivery_statuses=1)})"
    disjoint = query(subject=1, delivery_statuses=1, event_types=["usual"])
    calls["disjoint filters"] = f"list_history({disjoint})"
    calls |= {f"{n}, unfiltered": f"list_history({query(subject=n)})" for n in range(4)}
    for name, call in calls.items():
        pages, milliseconds = cost(nodes, call)
        print(f"{milliseconds:6.1f} ms {pages:6} pages  {name}")
        assert pages < 1500 + count / 100, name


def test_a_list_by_status_class_visits_no_failure_of_another(nodes, receive, size):
    count = size(30_000, 200_000)
    _, app = paused_app(nodes, receive(identity=None).url)
    fill(nodes, app, count)
    nodes.sql("UPDATE attempts SET outcome = 3, status = 0 WHERE sequence <> 7")
    nodes.sql("ALTER TABLE attempts SET (fillfactor = 10)")
    nodes.sql("VACUUM FULL attempts")  # so that each visit shows as a page

    call = f"list_history({history_query(app, subject=3, status_classes=32)})"
    assert nodes.sql(f"SELECT (message).sequence FROM {call}") == "7"
    assert cost(nodes, call)[0] < count / 20


def test_payloads_expire_under_load_and_pending_ones_survive(nodes, receive, size):
    count = size(10_000, 1_000_000)
    waiting, receiver = receive(identity=None), receive(identity=None)
    node, old = paused_app(nodes, waiting.url)
    fill(nodes, old, count, expires_ms=START_MS + count)
    node.start()
    began = time.monotonic()

    with Steady([node], [node.api.app(webhookUrl=receiver.url)]) as load:
        swept = f"SELECT NOT EXISTS (SELECT FROM messages WHERE sweep_ms = {START_MS + count})"
        nodes.await_true(swept, "the sweep", HOUR)
        seconds, during = time.monotonic() - began, len(load.waits)
        load.await_more(size(100, 10_000))
    await_all(receiver, load.acknowledged)
    print(f"{count} expired in {seconds:.0f} s")
    print(f"publishing after: {summary(load.waits[during:])}")
    print(f"publishing in all: {summary(load.waits)}")

    kept = f"SELECT count(payload) FROM messages WHERE sequence <= {count}"
    assert nodes.sql(kept) == str(count // 1000)
    assert nodes.sql(f"SELECT count(response) FROM attempts WHERE sequence <= {count}") == "0"
    node.api.call("PATCH", f"{old.path}/endpoint/default", {"paused": False}, expect=200)
    arrived = sorted(each.json["n"] for each in waiting.received(count // 1000))
    assert arrived == list(range(1000, count + 1, 1000))


@pytest.mark.long
def test_finished_jobs_that_a_snapshot_keeps_are_not_read_again(nodes, receive, size):
    count = size(2000, 100_000)
    receiver = receive(500, 200, identity=None)
    [node] = nodes.start(1, PLAIN | delays("1h"))
    app = node.api.app(webhookUrl=receiver.url)
    app.attempts(app.publish())  # which keeps the lane in being

    with nodes.transaction("SELECT 1"):
        with Steady([node], [app], most=count) as load:
            load.await_end()
        await_all(receiver, load.acknowledged)
        nodes.await_true("SELECT due_floor > epoch_ms(now()) FROM lanes", "the floor to rise")
        fetch = f"fetch_jobs(0, 1, ARRAY[('{app.id}/default', false, NULL, 9, 9)::lane_request])"
        for call in fetch, "scan_lanes('', 9)", "totals()":
            assert cost(nodes, call)[0] < 20, call
    print(f"the first tenth: {summary(load.waits[: count // 10])}")
    print(f"the last tenth: {summary(load.waits[-count // 10 :])}")
