"""egress.proxy, with the distribution's tinyproxy and microsocks, each bound to loopback."""

import contextlib
import signal
import socket
from urllib.parse import quote

import pytest

import ports
import wait
from gateway import delays
from program import Process
from receiver import Receiver, hang, hang_up, reply

SOURCE = "127.0.0.7"  # of the proxies' own connections
PASSWORDS = {"http": "proxy-pass.word", "socks5": "proxy p@ss/%41:word"}
SHORT_TIMEOUT = {"profiles.standard.timeout": "300ms"}

TINYPROXY = """
Listen 127.0.0.1
Port {port}
Bind {source}
Allow 127.0.0.1
BasicAuth gateway {password}
LogLevel Connect
"""


class Proxy:
    def __init__(self, scheme, folder):
        self.scheme, self.port, self._folder = scheme, ports.reserve(), folder
        self.process = None

    def url(self, host="127.0.0.1", password=None):
        password = quote(password or PASSWORDS[self.scheme], safe="")
        return f"{self.scheme}://gateway:{password}@{host}:{self.port}"

    def start(self):
        password = PASSWORDS[self.scheme]
        if self.scheme == "http":
            file = self._folder / "tinyproxy.conf"
            file.write_text(TINYPROXY.format(port=self.port, source=SOURCE, password=password))
            command = ["tinyproxy", "-d", "-c", file]
        else:
            command = ["microsocks", "-i", "127.0.0.1", "-p", str(self.port), "-b", SOURCE]
            command += ["-u", "gateway", "-P", password]
        self.process = Process(command, self._folder)
        wait.until(self._listens, f"{command[0]} to listen")

    def stop(self):
        if self.process:
            self.process.signal(signal.SIGKILL)
            self.process.finish()
        self.process = None

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture(params=PASSWORDS)
def proxy(request, tmp_path):
    with contextlib.ExitStack() as stack:
        server = Proxy(request.param, tmp_path)
        stack.callback(server.stop)
        server.start()
        yield server


@pytest.fixture
def through(serve, memory_queue):
    """through(url) starts a gateway with that proxy, and returns its API."""

    def start(url, settings=None):
        chosen = {"egress.proxy": url, "egress.allow_http": True, **(settings or {})}
        api = serve(memory_queue, settings=chosen, environment={"no_proxy": "*"}).api
        api.secrets |= {*PASSWORDS.values(), quote(PASSWORDS["socks5"], safe="")}
        return api

    return start


class Rude(Receiver):
    def _converse(self, peer):
        peer.recv(1000)


def tell_source(peer, _request):
    peer.sendall(reply(200, peer.getpeername()[0].encode()))


def attempt_to(api, url):
    app = api.app()
    return app.attempts(app.publish(webhookUrl=url))[0]


@pytest.mark.parametrize("plain", [False, True])
def test_requests_leave_from_the_proxy_on_kept_connections(proxy, through, receive, plain):
    receiver = receive(tell_source, **({"identity": None} if plain else {}))
    api = through(proxy.url())
    for _ in range(3):
        assert attempt_to(api, receiver.at("127.0.0.1", "/a/../b?c"))["response"] == SOURCE
    assert receiver.connections == 1
    assert receiver.requests[0].target == "/a/../b?c"
    assert not [name for name, _ in receiver.requests[0].headers if "proxy" in name.lower()]


def test_a_name_stays_with_the_gateway(through, receive, resolver):
    """The proxies here are scripted: a real one that was told a name would look it up."""
    resolver.point("shop.hooks.test", "127.0.0.3")
    resolver.point("six.hooks.test", "::1")
    proxy = receive(403, identity=None)
    api = through(f"http://127.0.0.1:{proxy.port}")
    for url in [
        "https://shop.hooks.test:1/",
        "http://shop.hooks.test:1/",
        "https://six.hooks.test:1",
    ]:
        assert attempt_to(api, url)["outcome"] == "blocked"
    assert [each.target for each in proxy.requests] == ["127.0.0.3:1", "127.0.0.3:1", "[::1]:1"]
    assert "hooks.test" not in str(proxy.requests)

    with socket.create_server(("127.0.0.1", 0)) as socks:
        socks.settimeout(wait.PATIENCE)
        app = through(f"socks5://127.0.0.1:{socks.getsockname()[1]}").app()
        app.publish(webhookUrl="https://shop.hooks.test:1/")
        with socks.accept()[0] as peer:
            peer.recv(100)
            peer.sendall(b"\x05\x00")
            assert peer.recv(100) == bytes([5, 1, 0, 1, 127, 0, 0, 3, 0, 1])


def test_the_receiver_is_vetted_and_verified_by_its_name(
    proxy, through, receive, resolver, authority
):
    # The proxy itself is outside the allowed network, and has a name.
    resolver.point("proxy.hooks.test", "127.0.0.1")
    api = through(proxy.url("proxy.hooks.test"), {"egress.allow_networks": ["127.0.0.2/31"]})
    allowed = receive(tell_source, address="127.0.0.3", identity=authority.issue(["a.hooks.test"]))
    forbidden = receive(address="127.0.0.4", port=allowed.port)
    resolver.point("a.hooks.test", "127.0.0.4", "127.0.0.2", "127.0.0.3")
    resolver.point("b.hooks.test", "127.0.0.3")
    resolver.point("c.hooks.test", "127.0.0.4")

    assert attempt_to(api, allowed.at("a.hooks.test"))["response"] == SOURCE
    assert allowed.requests[0].header("Host") == f"a.hooks.test:{allowed.port}"
    assert attempt_to(api, allowed.at("b.hooks.test"))["outcome"] == "tls"
    assert attempt_to(api, allowed.at("c.hooks.test"))["outcome"] == "blocked"
    assert forbidden.connections == 0


def test_what_the_proxy_reports_of_the_receiver_spends_an_attempt(proxy, through, receive):
    api = through(proxy.url())
    refused = attempt_to(api, receive(listening=False).url)
    assert (refused["outcome"], refused["responseStatusCode"]) == ("connection", 0)
    assert "the proxy" in refused["note"]
    assert attempt_to(api, receive(407).url)["responseStatusCode"] == 407
    assert attempt_to(api, receive(hang_up).url)["outcome"] == "connection"
    assert attempt_to(api, receive(hang_up, identity=None).url)["outcome"] == "connection"


def test_a_proxy_that_is_down_spends_no_attempt_and_is_not_bypassed(proxy, through, receive):
    receiver = receive(tell_source)
    app = through(proxy.url(), delays()).app(webhookUrl=receiver.url)
    app.settled(app.publish())
    proxy.stop()
    message = app.publish()

    for attempt in app.attempts(message, 2):
        assert attempt["outcome"] == "internal"
        assert attempt["note"].startswith(f"cannot connect to the proxy {proxy.scheme}://127.")
    proxy.start()
    assert app.settled(message) == {"default": "success"}
    assert app.attempts(message)[-1]["response"] == SOURCE


def test_a_wrong_password_or_protocol_is_the_gateways_fault(proxy, through, receive):
    receiver = receive()
    attempt = attempt_to(through(proxy.url(password="wrong")), receiver.url)
    assert attempt["outcome"] == "internal"
    assert "credentials" in attempt["note"] or "password" in attempt["note"]

    rude = receive(kind=Rude, identity=None)
    attempt = attempt_to(through(f"{proxy.scheme}://127.0.0.1:{rude.port}"), receiver.url)
    assert attempt["outcome"] == "internal", attempt
    assert receiver.connections == 0


def test_a_proxys_name_is_followed_and_its_failure_is_the_gateways(
    proxy, through, receive, resolver
):
    app = through(proxy.url("proxy.hooks.test"), delays()).app(webhookUrl=receive().url)
    message = app.publish()
    assert "cannot find the proxy" in app.attempts(message)[0]["note"]
    resolver.point("proxy.hooks.test", "127.0.0.2", "127.0.0.1")
    assert app.settled(message) == {"default": "success"}


def test_a_timeout_is_the_receivers_only_once_the_proxy_is_reached(through, receive, resolver):
    url = receive().url
    waiting = receive(hang, identity=None)
    api = through(f"http://127.0.0.1:{waiting.port}", SHORT_TIMEOUT)
    wait.until(lambda: attempt_to(api, url)["outcome"] == "timeout", "the receiver's timeout")

    # With its queue of connections full, a listener ignores any more.
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        api = through(f"http://127.0.0.1:{full.getsockname()[1]}", SHORT_TIMEOUT)
        assert attempt_to(api, url)["outcome"] == "internal"

    resolver.ignore("proxy.hooks.test")
    attempt = attempt_to(through("http://proxy.hooks.test:1", SHORT_TIMEOUT), url)
    assert attempt["outcome"] == "internal"


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("socks5h://u:hush-hush@127.0.0.1:1", "must begin with http:// or socks5://"),
        ("http://u:hush-hush@127.0.0.1", "must end with a port"),
        ("http://[::1]", "must end with a port"),
        ("http://127.0.0.1:1/proxy.pac", "must end with a port"),
        ("http://u:hush-hush@x@127.0.0.1:1", "%40"),
        ("socks5://u:hush-hush@127.0.0.1:1/", "all through socks5://127.0.0.1:1\n"),
    ],
)
def test_check_reads_the_setting_and_shows_no_password(install, tmp_path, url, words):
    arguments = install.configuration(["hookgate"], {"egress.proxy": url})
    process = install.start(["check", *arguments], tmp_path)
    assert (process.finish() == 0) == words.startswith("all through")
    assert words in process.output
    assert "hush-hush" not in process.output
