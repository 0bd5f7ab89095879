"""What an operator sees: metrics, the overview and the log."""

import json
import re

import wait
from gateway import delays
from receiver import hang


def metrics(api):
    """Every sample, by its name and labels. Each must follow the TYPE line of its family."""
    reply = api.request("GET", "/metrics")
    assert reply.status == 200
    assert reply.header("content-type").startswith("text/plain; version=0.0.4")
    samples = {}
    for line in reply.body.decode().splitlines():
        if line.startswith("#"):
            family = line.split()[2]
            continue
        name, value = line.split(" ")
        assert re.fullmatch(rf'{family}(_bucket|_sum|_count)?(\{{\w+="[\w.+]+"\}})?', name)
        assert name not in samples
        samples[name.removeprefix("hookgate_")] = float(value)
    return samples


def test_metrics_and_the_overview_count_what_happened(serve, queue, receive):
    api = serve(queue, settings=delays("10ms")).api
    before = metrics(api)
    good = api.app(webhookUrl=receive().url)
    bad = api.app(webhookUrl=receive(500).url)
    held = api.app()
    held.endpoint(receive().url, paused=True)
    for message in good.publish_many(3):
        good.settled(message)
    bad.settled(bad.publish())
    held.publish_many(2)
    api.app().publish()
    wait.until(lambda: metrics(api)["oldest_due_age_seconds"] > 0, "the paused messages to age")
    wait.until(lambda: metrics(api)["backlog"] == 2, "the backlog to be counted")

    now = metrics(api)
    assert now.keys() == before.keys(), "the labels do not grow"
    expected = {
        "messages_published_total": 7,
        "messages_unrouted_total": 1,
        'attempts_total{outcome="success"}': 3,
        'attempts_total{outcome="status"}': 2,
        'attempts_total{outcome="timeout"}': 0,
        "deliveries_exhausted_total": 1,
        'attempt_duration_seconds_bucket{le="+Inf"}': 5,
        "attempt_delay_seconds_count": 5,
        "commits_failed_total": 0,
        "rejected_events": 0,
        "queue_up": 1,
    }
    assert {name: now[name] for name in expected} == expected
    buckets = [now[name] for name in now if name.startswith("commit_duration_seconds_bucket")]
    assert buckets == sorted(buckets)
    assert buckets[-1] == now["commit_duration_seconds_count"] > 7
    assert now["commit_duration_seconds_sum"] > 0

    for window, step in [("10m", 5_000), ("24h", 720_000)]:
        traffic = api.get(f"/overview/traffic?window={window}")
        total, steps = traffic["total"], traffic["steps"]
        assert (traffic["scope"], traffic["stepMs"]) == ("node", step)
        for name, count in {"published": 7, "succeeded": 3, "failed": 2, "exhausted": 1}.items():
            assert total[name] == sum(each[name] for each in steps) == count
        assert total["backlog"] == 2
        assert 0 < total["durationMs"]["p50"] <= total["durationMs"]["p99"]
    api.call("GET", "/overview/traffic?window=1y", expect=422)


def test_a_waiting_resend_is_not_as_old_as_the_epoch(serve, memory_queue, receive):
    api = serve(memory_queue).api
    app = api.app()
    message = app.publish()
    app.resend(message, app.endpoint(receive().url, paused=True))
    assert wait.until(lambda: metrics(api)["oldest_due_age_seconds"], "an age") < wait.PATIENCE


def test_lag_counts_only_what_could_be_sent(serve, memory_queue, receive):
    api = serve(memory_queue).api
    app = api.app()
    endpoint = app.endpoint(receive(hang).url, paused=True, concurrency=1)
    app.publish_many(3)
    wait.until(lambda: metrics(api)["oldest_due_age_seconds"] > 2, "the paused messages to age")
    assert metrics(api)["delivery_lag_seconds"] == 0
    assert api.get("/overview/traffic")["total"]["lagMs"] == 0

    api.call("PATCH", f"{app.path}/endpoint/{endpoint}", {"paused": False}, expect=200)
    assert 2 < wait.until(lambda: metrics(api)["delivery_lag_seconds"], "a lag") < 600
    assert api.get("/overview/traffic")["total"]["lagMs"] > 2000
    api.call("PATCH", f"{app.path}/endpoint/{endpoint}", {"paused": True}, expect=200)
    wait.until(lambda: metrics(api)["delivery_lag_seconds"] == 0, "the lag to end")


def test_metrics_need_the_token(serve, memory_queue):
    api = serve(memory_queue).api
    assert api.request("GET", "/metrics", headers={"Authorization": None}).status == 401


def test_endpoints_in_trouble_are_listed_until_they_recover(api, receive):
    failing = receive(503)
    apps = [api.app(webhookUrl=each.url) for each in (failing, receive(410), receive())]
    messages = [app.publish() for app in apps]

    def troubled():
        return {
            item["application"]["id"]: tuple(map(item["endpoint"]["lane"].get, ["state", "reason"]))
            for item in api.list("/overview/trouble")
        }

    wait.until(lambda: len(troubled()) == 2, "two endpoints in trouble")
    assert troubled() == {
        apps[0].id: ("failing", "the receiver answered 503"),
        apps[1].id: ("disabled", "the receiver answered 410"),
    }
    first = api.get("/overview/trouble?limit=1")
    second = api.get(f"/overview/trouble?limit=1&iterator={first['iterator']}")
    assert [page["data"][0]["application"]["id"] for page in (first, second)] == [*troubled()]
    assert (first["done"], second["done"]) == (False, True)

    failing.script = [200]
    apps[0].resend(messages[0])
    wait.until(lambda: [*troubled()] == [apps[1].id], "the recovery")


def test_the_log_can_be_json_and_holds_back_a_flood(serve, memory_queue, receive):
    settings = {"log.format": "json", "profiles.standard.breaker": False, **delays("1h")}
    gateway = serve(memory_queue, settings=settings)
    app = gateway.api.app(webhookUrl=receive(500).url)
    for message in app.publish_many(100):
        app.attempts(message)

    lines = [json.loads(line) for line in gateway.process.output.splitlines()]
    assert all({"time", "level", "message"} <= line.keys() for line in lines)
    assert 20 <= sum("failed (status 500)" in line["message"] for line in lines) < 100
