"""Writing a plugin with an install alone: skeletons, the kit, and a daemon given a broken one."""

import hmac
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import wait
from api import unix_time
from program import compile_library

TESTS = Path(__file__).parents[1]
KINDS = ["signer", "retry", "queue"]


@pytest.fixture
def hookgate(install, tmp_path):
    def run(*arguments, status=0):
        process = install.start(arguments, tmp_path)
        wait.until(lambda: not process.running, "the end of a whole kit", seconds=300)
        assert process.finish() == status, process.output
        return process.output

    return run


@pytest.fixture
def shell(install, tmp_path):
    """Runs a user's commands, with the staged tree standing in for the root."""
    variables = {
        **os.environ,
        "PATH": f"{install.program.parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": f"{install.prefix}/lib/pkgconfig",
        "PKG_CONFIG_SYSROOT_DIR": str(install.prefix),
        "HOOKGATE": str(install.program),
        "CFLAGS": "-Wall -Wextra -Werror",
        "MAKEFLAGS": "",
    }
    return lambda script: subprocess.check_output(
        ["sh", "-ec", script], cwd=tmp_path, env=variables, text=True
    )


@pytest.fixture
def build(hookgate, shell, tmp_path):
    """build(kind, old, new) builds a fresh skeleton, with one change, and returns its folder."""

    def run(kind, old=None, new=None, options=""):
        folder = tmp_path / f"{kind}-own"
        shutil.rmtree(folder, ignore_errors=True)
        hookgate("plugin", "new", kind, "own")
        if old:
            [source] = [file for file in folder.glob("*.c") if old in file.read_text()]
            source.write_text(source.read_text().replace(old, new))
            options += " CFLAGS="
        shell(f"make -C {folder.name} {options}")
        return folder

    return run


@pytest.mark.parametrize("abi", ["installed", *sorted(os.listdir(TESTS / "abi"))])
def test_the_skeletons_build_pass_the_kit_and_deliver_together(serve, build, shell, receive, abi):
    """With each frozen copy of the headers too: plugins built for it must go on working."""
    options = "" if abi == "installed" else f"CPPFLAGS=-I{TESTS}/abi/{abi}"
    files = [build(kind, options=options) / "plugin.yaml" for kind in KINDS]
    for kind in KINDS:
        assert re.search(
            rf"{kind} own: \d+ rules kept, 0 broken", shell(f"make -C {kind}-own check")
        )

    receiver = receive(500, 200)
    gateway = serve({}, "hookgate", *files, settings={"profiles.standard.retry.step": "1ms"})
    app = gateway.api.app(webhookUrl=receiver.url)
    assert app.settled(app.publish()) == {"default": "success"}
    request = receiver.received(2)[1]
    expected = hmac.digest(app.secret().encode(), request.body, "sha256").hex()
    assert request.header("X-Signature") == expected


@pytest.mark.parametrize("abi", sorted(os.listdir(TESTS / "abi")))
def test_the_plugins_frozen_with_an_abi_still_deliver(serve, receive, tmp_path, abi):
    frozen = TESTS / "abi" / abi
    signer, retry, queue = (
        compile_library((frozen / f"{kind}.c").read_text(), tmp_path / f"{kind}.so", f"-I{frozen}")
        for kind in KINDS
    )
    settings = {
        "profiles.standard.signer": {"plugin": signer},
        "profiles.standard.retry": {"plugin": retry, "on": 418},
    }
    receiver = receive(418, 200)
    app = serve({"queue": {"plugin": queue}}, settings=settings).api.app(webhookUrl=receiver.url)
    message = app.publish(b'{"n": 1.50}')
    for attempt, request in enumerate(receiver.received(2), 1):
        assert request.body == b'{"n": 1.50}'
        assert request.header("X-Given") == (
            f"{message} charge.paid {app.id} default {attempt} {receiver.url} 11 made "
            "application/json"
        )


def test_headers_that_have_drifted_from_the_host_fail_the_kit(hookgate, build, tmp_path):
    """So the test above would notice a member added to the middle of a structure."""
    header = shutil.copytree(TESTS / "abi/1.0", tmp_path / "drifted") / "hookgate/retry.h"
    header.write_text(header.read_text().replace("enum hg_verdict verdict;", "int more, verdict;"))
    folder = build("retry", options=f"CPPFLAGS=-I{tmp_path}/drifted")
    assert "gave no verdict" in hookgate("plugin", "test", folder / "retry-own.so", status=1)


def test_an_installed_plugin_is_listed_with_its_options(hookgate, install, build, shell, tmp_path):
    build("retry")
    shell("make -C retry-own install DESTDIR=$PWD/root")
    [installed] = tmp_path.glob("root/**/lib/hookgate/retry-own.so")
    (installed.parent / "signer-damaged.so").write_text("no shared object")
    folders = {"plugin_dirs": [installed.parent]}
    listing = hookgate("plugin", "list", *install.configuration(["hookgate"], folders))
    assert re.search(r"retry own .*\n.*\n  step +duration; default 1m\n +The first wait", listing)
    assert re.search(r"signer damaged .*\n  cannot be loaded", listing)


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [("store", "own", "no kind"), ("retry", "../own", "lower-case"), ("retry", "own", "exists")],
)
def test_new_refuses_a_bad_name_and_overwrites_nothing(hookgate, tmp_path, kind, name, cause):
    (tmp_path / "retry-own").mkdir()
    assert cause in hookgate("plugin", "new", kind, name, status=1)
    assert not list(tmp_path.glob("*/*"))


def test_the_bundled_plugins_pass_the_kit(hookgate, install):
    """The unit tests try the same rules on Postgres."""
    for plugin in set(install.plugins.iterdir()) - {install.plugins / "queue-postgres.so"}:
        durable = ["--durable"] if plugin.stem == "queue-file" else []
        said = hookgate("plugin", "test", plugin, *durable)
        assert re.search(r": [1-9]\d* rules kept, 0 broken", said)


def test_the_kit_takes_options_and_names_one_that_is_missing(hookgate, install):
    def refusal(plugin, *options):
        return hookgate("plugin", "test", install.plugins / f"{plugin}.so", *options, status=1)

    assert "--set url=" in refusal("queue-postgres")
    assert '"jitter"' in refusal("retry-schedule", "--set", "jiter=1")
    assert "BROKEN  an altered body" in refusal("signer-rfc9421", "--set", "components=[]")
    assert "BROKEN  what was stored is there" in refusal("queue-memory", "--durable")


LINE_BREAK = ("signer", "names[0], signature);", 'names[0], "a\\r\\nX-Injected: b");')
NEGATIVE_DELAY = ("retry", "= failure->attempt * policy", "= -failure->attempt * policy")
MISSING_OPERATION = ("signer", ".verify = verify,", "")

# What the kit says, and the change to a skeleton that earns it.
BROKEN = {
    "lacks the operation verify()": MISSING_OPERATION,
    "BROKEN  it describes itself": ("retry", '.help = "The most attempts in all.",', ""),
    "BROKEN  make_secret() makes a new": (
        "signer",
        "signer->host->random(bytes,",
        "memset(bytes, 1,",
    ),
    "put the secret in its error": (
        "signer",
        '< SHORTEST_SECRET)\n        fail(signer->host, "a',
        '!= 64)\n        fail(signer->host, *secret ? secret : "a',
    ),
    "BROKEN  sign() adds only declared headers": LINE_BREAK,
    "BROKEN  what one instance signs": ("signer", "HEX_SIZE) == 0", "HEX_SIZE) == 1000"),
    "BROKEN  an altered body": ("signer", "body.size, mac", "strnlen(body.data, body.size), mac"),
    "BROKEN  another secret": ("signer", "(int)strlen(key)", "0"),
    "BROKEN  a request without its signature": (
        "signer",
        "    if (!claimed ||",
        "    if (!claimed) return true;\n    if (",
    ),
    "BROKEN  during a rotation": ("signer", "single_signature = true", "single_signature = false"),
    "BROKEN  every failure gets a verdict": NEGATIVE_DELAY,
    "BROKEN  the same failure": ("retry", "* policy->step_ms", "+ rand()"),
    "negative\n        the process crashed": (
        "retry",
        "decision->verdict = HG_VERDICT_GIVE_UP",
        "abort()",
    ),
    "BROKEN  page_keys() walks": ("queue", "limit -= emit_key(", "emit_key("),
}


@pytest.mark.parametrize("verdict", BROKEN)
def test_a_broken_plugin_fails_the_kit_by_the_rules_name(hookgate, build, verdict):
    folder = build(*BROKEN[verdict])
    assert verdict in hookgate("plugin", "test", folder / f"{folder.name}.so", status=1)


def test_a_line_break_is_never_sent_and_the_mended_signer_delivers(
    serve, memory_queue, build, receive
):
    receiver = receive()
    gateway = serve(memory_queue, "hookgate", build(*LINE_BREAK) / "plugin.yaml")
    app = gateway.api.app(webhookUrl=receiver.url)
    message = app.publish()
    gateway.process.says(r'"own" broke its contract: it gave X-Signature a value that')
    assert receiver.connections == 0

    build(*MISSING_OPERATION)
    assert "lacks the operation verify()" in gateway.reload()
    build("signer")
    assert "reloaded" in gateway.reload()
    assert app.settled(message) == {"default": "success"}
    assert len(receiver.requests) == 1


NO_PUBLIC_KEY = """
static bool public_key(void *instance, void *key, char text[HG_SECRET_SIZE])
{
    return fail(((struct signer *)instance)->host, "the vault is sealed");
}

const struct hg_plugin *hg_plugin(void)
"""


def test_a_secret_is_neither_shown_nor_rotated_if_the_signer_cannot_say_what_is_public(
    serve, memory_queue, build, shell
):
    folder = build("signer")
    gateway = serve(memory_queue, "hookgate", folder / "plugin.yaml")
    api, app = gateway.api, gateway.api.app()
    path = f"{app.path}/endpoint/default/secret"
    rotation = "POST", f"{path}/rotate", {"gracePeriodSeconds": 0}
    secret = api.request(*rotation, {"Idempotency-Key": "k"}).json["key"]

    source = folder / "plugin.c"
    operations = ".verify = verify, .public_key = public_key, .open_public_key = open_key,"
    text = source.read_text().replace("const struct hg_plugin *hg_plugin(void)\n", NO_PUBLIC_KEY)
    source.write_text(text.replace(".verify = verify,", operations))
    shell(f"make -B -C {folder.name} CFLAGS=")
    assert "reloaded" in gateway.reload()
    for request in ("GET", path), rotation, (*rotation, {"Idempotency-Key": "k"}):
        reply = api.request(*request)
        assert (reply.status, reply.json["code"]) == (500, "signer_failed")
        assert "the vault is sealed" in reply.json["detail"]
        assert secret.encode() not in reply.body

    build("signer")
    assert "reloaded" in gateway.reload()
    assert app.secret() == secret


def test_a_negative_delay_is_logged_and_the_delivery_stays_owed(
    serve, memory_queue, build, receive
):
    gateway = serve(memory_queue, "hookgate", build(*NEGATIVE_DELAY) / "plugin.yaml")
    app = gateway.api.app(webhookUrl=receive(500).url)
    message = app.publish()
    [attempt] = app.attempts(message)
    gateway.process.says(r'"own" broke its contract: it gave a wait that is negative')
    [delivery] = app.deliveries(message)
    assert unix_time(delivery["nextAttempt"]) - unix_time(attempt["timestamp"]) >= 60


def test_the_guides_example_builds_and_runs(serve, memory_queue, shell, receive, tmp_path):
    guide = (TESTS.parent / "docs/plugins.md").read_text()
    source, commands, settings = re.search(
        r"(?s)```c\n(.*?)```.*?```sh\n(.*?)```.*?```yaml\n(.*?)```", guide
    ).groups()
    (tmp_path / "fixed.c").write_text(source)
    (tmp_path / "fixed.yaml").write_text(settings)
    assert "retry fixed: 3 rules kept" in shell(commands)

    faster = {"profiles.standard.retry.every": "1ms", "profiles.standard.breaker": False}
    gateway = serve(memory_queue, "hookgate", tmp_path / "fixed.yaml", settings=faster)
    app = gateway.api.app(webhookUrl=receive(500).url)
    message = app.publish()
    assert app.settled(message) == {"default": "fail"}
    assert len(app.attempts(message)) == 5
