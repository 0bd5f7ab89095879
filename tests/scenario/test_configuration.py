"""`hookgate check`, and how a wrong configuration stops a start."""

import re

import pytest

from gateway import FILES
from program import compile_library

# Each: an overlay of hookgate.yaml, the line that is wrong, and words that give the cause.
WRONG = {
    "unknown key": ("api:\n  max_paylod: 1MiB\n", 2, "max_payload"),
    "unknown option": ("profiles:\n  standard:\n    retry:\n      delay: [1s]\n", 4, "delays"),
    "missing plugin": ("\nqueue:\n  plugin: kafka\n", 3, "queue-kafka.so"),
    "wrong kind": ("queue:\n  plugin: ${PLUGINS}/signer-hmac.so\n", 2, "not a queue plugin"),
    "unset variable": ("egress:\n  ca_file: ${NOT_SET}\n", 2, "NOT_SET"),
    "bad duration": ("profiles:\n  standard:\n    timeout: 30\n", 3, "duration"),
    "duplicate key": ("log:\n  level: info\n  level: debug\n", 3, "duplicate"),
    "bad network": ("egress:\n  allow_networks:\n    - 127.0.0.0/33\n", 3, "127.0.0.0/33"),
    "unknown profile": ("default_profile: standart\n", 1, '"standard"'),
    "not YAML": ("api:\n\tlisten: 1\n", 2, "YAML"),
    "a BOM and CRLF": ("\ufeffapi:\r\n  max_paylod: 1MiB\r\n", 2, "max_payload"),
}

# A descriptor with nothing in it but its version.
PLUGIN_OF_ANOTHER_ABI = """
#include <hookgate/plugin.h>
static const struct hg_plugin plugin = {.abi_major = MAJOR, .abi_minor = MINOR};
const struct hg_plugin *hg_plugin(void) { return &plugin; }
"""


@pytest.fixture
def check(install, tmp_path):
    def start(*files, settings=None, **options):
        return install.start(
            ["check", *install.configuration(files, settings)], tmp_path, **options
        )

    return start


@pytest.fixture
def refusal(check, serve):
    """What `check` and `serve` both say when they refuse these files."""

    def refuse(*files, **options):
        checking = check(*files, **options)
        # The fixture's own settings would hide an overlay's.
        unset = dict.fromkeys(["log.level", "egress.allow_networks", "egress.ca_file"])
        serving = serve({}, *files, settings=unset, started=False, **options).launch()
        assert (checking.finish(), serving.finish()) == (1, 1)
        assert checking.output.removeprefix("hookgate: ") in serving.output
        return checking.output

    return refuse


@pytest.mark.parametrize("case", WRONG)
def test_a_wrong_file_is_refused_with_its_line_and_the_cause(refusal, install, tmp_path, case):
    text, line, cause = WRONG[case]
    overlay = tmp_path / "overlay.yaml"
    overlay.write_bytes(text.encode())
    said = refusal("hookgate", overlay, environment={"PLUGINS": install.plugins})
    assert f"{overlay}:{line}: " in said
    assert cause in said


@pytest.mark.parametrize("version", ["2.0", "0.0", "1.999"])
def test_a_plugin_of_another_abi_is_refused_with_both_versions(refusal, install, tmp_path, version):
    major, minor = version.split(".")
    options = [f"-I{install.prefix}/include", f"-DMAJOR={major}", f"-DMINOR={minor}"]
    compile_library(PLUGIN_OF_ANOTHER_ABI, tmp_path / "other.so", *options)
    overlay = tmp_path / "overlay.yaml"
    overlay.write_text("queue:\n  plugin: ./other.so\n")
    said = refusal("hookgate", overlay)
    assert re.search(rf"overlay\.yaml:2: .* ABI {version}\b.* 1\.\d+", said)


@pytest.mark.parametrize("token", [None, ""])
@pytest.mark.parametrize("file", FILES.values())
def test_there_is_no_start_without_a_token_and_the_error_makes_one(refusal, file, token):
    said = refusal(file, environment={"HOOKGATE_TOKEN": token})
    assert re.search(rf"{file}\.yaml:\d+: .*openssl rand", said)


def test_a_key_that_is_not_the_certificates_is_refused(refusal, authority, tmp_path):
    overlay = tmp_path / "overlay.yaml"
    tls = f"{{cert: '{authority.loopback.cert}', key: '{authority.issue().key}'}}"
    overlay.write_text(f"api:\n  tls: {tls}\n")
    assert "the certificate's unencrypted key" in refusal("hookgate", overlay)


def test_a_missing_file_is_named(refusal, tmp_path):
    assert "absent.yaml" in refusal(tmp_path / "absent.yaml")


@pytest.mark.parametrize(
    ("profile", "waits", "ending", "retention"),
    [
        ("standard", "5s 5m 30m 2h 5h 10h 14h 20h 24h", "10 in all", "90d"),
        ("chargefy", "1m 5m 30m 2h 8h 12h 24h 36h 2d", "10 in all", "30d"),
        ("a55", "1m 5m 30m 2h 6h 24h", "7 in all, the last at T+32h36m", "90d"),
    ],
)
def test_check_prints_a_profiles_attempts_and_opens_no_queue(
    check, install, tmp_path, profile, waits, ending, retention
):
    process = check(FILES[profile], settings={"queue.path": tmp_path / "queue.db"})
    assert process.finish() == 0
    assert f"profile {profile}" in process.output
    assert re.findall(r"(?m)^ +\d+  \S+ +(\S+)", process.output) == waits.split()
    assert ending in process.output
    assert f"payload {retention}" in process.output
    assert install.token not in process.output
    assert not (tmp_path / "queue.db").exists()


def test_a_port_that_is_taken_stops_the_start(install, memory_queue, receive, resolver, tmp_path):
    taken = f"127.0.0.1:{receive().port}"
    settings = {**memory_queue, "api.listen": taken, "egress.resolvers": [resolver.address]}
    process = install.start(["serve", *install.configuration(["hookgate"], settings)], tmp_path)
    assert process.finish() == 1
    assert taken in process.output
