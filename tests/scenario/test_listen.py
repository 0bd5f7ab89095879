"""`hookgate listen`, the receiver for development."""

import contextlib
import time

import pytest

import signatures
import wire
from api import Connection
from gateway import FILES, delays

SECRET, OTHER_SECRET = signatures.new_secret(), signatures.new_secret()


@pytest.fixture
def listen(install, tmp_path):
    """Starts one with a profile and more arguments. Returns the process and its URL."""
    with contextlib.ExitStack() as stack:

        def start(profile, *arguments):
            options = ["--listen", "127.0.0.1:0", "--profile", profile, *arguments]
            configuration = install.configuration([FILES[profile]])
            process = install.start(["listen", *options, *configuration], tmp_path)
            stack.callback(process.stop)
            return process, process.says(r"\Alistening on (\S+)\n")[1]

        yield start


def post(url, body=b"{}", *, secret=SECRET, signed=None, age=0):
    stamp = str(int(time.time()) - age)
    headers = signatures.standard_headers(secret, "first", stamp, signed or body)
    with Connection(url) as connection:
        connection.send(wire.encode("POST /hook HTTP/1.1", {"Host": "listener", **headers}, body))
        return connection.reply().status


@pytest.mark.parametrize("profile", FILES)
def test_it_verifies_and_prints_a_delivery_over_tls(
    serve, memory_queue, listen, authority, profile
):
    tls = ["--cert", authority.loopback.cert, "--key", authority.loopback.key]
    process, url = listen(profile, "--secret", SECRET, "--fail", "1", *tls)
    api = serve(memory_queue, FILES[profile], settings=delays("10ms", profile=profile)).api
    app = api.app(webhookUrl=url, secret=SECRET)

    attempts = app.attempts(app.publish(b'{"total": 10.50}'), 2)
    assert url.startswith("https://")
    assert [attempt["statusText"] for attempt in attempts] == ["fail", "success"]
    process.says(r'(?s)("total": 10\.50.*){2}')
    assert process.output.count("signature verified") == 2
    assert SECRET not in process.output


def test_it_accepts_any_of_its_secrets_and_refuses_the_rest(listen):
    _, url = listen("standard", "--secret", SECRET, "--secret", OTHER_SECRET)
    assert post(url) // 100 == post(url, secret=OTHER_SECRET) // 100 == 2
    assert post(url, secret=signatures.new_secret()) == 401
    assert post(url, b'{"amount":2}', signed=b'{"amount":1}') == 401
    assert post(url, age=3600) == 401


def test_it_fails_as_often_as_it_is_told_with_the_status_given(listen):
    _, url = listen("standard", "--secret", SECRET, "--fail", "2", "--status", "429")
    assert [post(url), post(url), post(url) // 100] == [429, 429, 2]


def test_it_prints_no_control_character_that_arrives(listen):
    process, url = listen("standard", "--secret", SECRET)
    post(url, b"\x1b[2J wiped")
    process.says("wiped")
    assert "\x1b" not in process.output
