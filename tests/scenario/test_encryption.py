"""encryption_key. What is stored is searched for the secrets, and opened with no help."""

import base64
import contextlib
import hmac
import secrets
import sqlite3

import pytest
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import wait

OLD, NEW = "old " * 8, "new " * 8


class Merchant:
    """An application with a secret in each place that can hold one."""

    def __init__(self, api, url="https://shop.example"):
        self.app = api.app()
        self.secret = "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()
        self.header, self.token = secrets.token_hex(12), secrets.token_hex(12)
        self.body = {
            "url": f"{url}/{self.token}",
            "secret": self.secret,
            "headers": {"Authorization": self.header},
        }
        self.reply = self.create()
        self.endpoint = self.reply["id"]
        self.hidden = [self.secret[6:], self.app.secret()[6:], self.header, self.token]

    def create(self):
        path = f"{self.app.path}/endpoint"
        reply = self.app.api.request("POST", path, self.body, {"Idempotency-Key": "once"})
        assert reply.status == 201
        return reply.json

    def is_intact(self):
        return self.app.secret(self.endpoint) == self.secret and self.create() == self.reply

    def found_in(self, stored):
        return [text for text in self.hidden if text.encode() in stored]


def keyed(serve, queue, key, **options):
    return serve(queue, settings={"encryption_key": key}, **options)


def restart(serve, queue, gateway, key):
    """Another gateway takes its place, and its client."""
    gateway.stop()
    successor = keyed(serve, queue, key, started=False)
    successor.api = gateway.api
    successor.start()
    return successor


def refusal(serve, queue, key):
    process = keyed(serve, queue, key, started=False).launch()
    assert process.finish() == 1
    assert "ready" not in process.output
    return process.output


def file_bytes(queue):
    path = queue["queue"]["path"]
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def file_records(queue):
    with contextlib.closing(sqlite3.connect(queue["queue"]["path"])) as file:
        rows = file.execute("SELECT scope || char(10) || name, document FROM records").fetchall()
    return {label.encode(): document for label, document in rows if document}


def unseal(key, label, sealed):
    with contextlib.suppress(InvalidTag):
        return AESGCM(key).decrypt(sealed[:12], sealed[12:], label)
    return None


def data_keys(records, text):
    """Those that a configured key finds in the ring."""
    ring = records[b"keyring\nkeyring"]
    key = hmac.digest(text.encode(), b"hookgate keyring", "sha256")
    size = 32 * int.from_bytes(ring[1:3], "big") + 28
    copies = [unseal(key, b"keyring", ring[at : at + size]) for at in range(3, len(ring), size)]
    return [keys[at : at + 32] for keys in filter(None, copies) for at in range(0, len(keys), 32)]


def opened(records, keys):
    texts = [unseal(key, label, sealed[3:]) for label, sealed in records.items() for key in keys]
    return b"".join(filter(None, texts))


def test_an_encrypted_queue_signs_and_sends_as_any_other(serve, queue, receive):
    receiver = receive()
    merchant = Merchant(keyed(serve, queue, OLD).api, receiver.url)
    message = merchant.app.publish()
    assert merchant.app.settled(message) == {merchant.endpoint: "success"}
    assert receiver.requests[0].header("authorization") == merchant.header
    assert merchant.is_intact()


@pytest.mark.parametrize("key", [None, OLD])
def test_the_file_holds_secrets_only_without_a_key(serve, file_queue, key):
    merchant = Merchant(keyed(serve, file_queue, key).api)
    assert merchant.found_in(file_bytes(file_queue)) == ([] if key else merchant.hidden)


@pytest.mark.parametrize("key", [None, OLD])
def test_postgres_holds_secrets_only_without_a_key(serve, postgres, database, key):
    merchant = Merchant(keyed(serve, postgres.queue(database), key).api)
    files = r"""CHECKPOINT; SELECT encode(pg_read_binary_file(pg_relation_filepath(oid)), 'hex')
                FROM pg_class WHERE relkind IN ('r', 't') AND oid >= 16384"""
    stored = bytes.fromhex(postgres.sql(database, files, role="postgres"))
    assert merchant.found_in(stored) == ([] if key else merchant.hidden)


def test_turning_it_on_leaves_no_plain_secret_in_the_file(serve, file_queue):
    gateway = serve(file_queue)
    merchants = [Merchant(gateway.api) for _ in range(20)]
    gateway.stop()

    # Now and then SQLite leaves a copy of a row in a gap. Here are some, among deleted records.
    with contextlib.closing(sqlite3.connect(file_queue["queue"]["path"])) as file, file:
        file.execute("PRAGMA secure_delete = OFF")
        rows = [
            (-number, f"endpoint/{number}", merchants[0].secret.encode()) for number in range(99)
        ]
        insert = "INSERT INTO records (rowid, name, document, scope) VALUES (?, ?, ?, 'gone')"
        file.executemany(insert, rows)
        file.execute("UPDATE records SET document = NULL WHERE scope = 'gone'")
    gateway.start()
    merchants.append(Merchant(gateway.api))
    gateway.kill()  # so that its log is left too
    gateway.start()

    gateway = restart(serve, file_queue, gateway, OLD)
    assert merchants[0].is_intact()
    assert merchants[-1].is_intact()

    def found():
        stored = file_bytes(file_queue)
        return any(merchant.found_in(stored) for merchant in merchants)

    wait.until(lambda: not found(), "the plain text to be gone")


def test_a_wrong_or_missing_key_stops_the_start_and_harms_nothing(serve, durable_queue):
    gateway = keyed(serve, durable_queue, OLD)
    merchant = Merchant(gateway.api)
    gateway.stop()
    assert "the encryption_key is wrong" in refusal(serve, durable_queue, NEW)
    assert "is encrypted, and no encryption_key is set" in refusal(serve, durable_queue, None)
    gateway.start()
    assert merchant.is_intact()


def test_after_a_rotation_the_old_key_and_an_old_backup_open_nothing(serve, file_queue):
    gateway = keyed(serve, file_queue, OLD)
    merchant = Merchant(gateway.api)
    backup = file_records(file_queue)
    leaked = data_keys(backup, OLD)
    assert merchant.found_in(opened(backup, leaked)) == merchant.hidden

    gateway = restart(serve, file_queue, gateway, [NEW, OLD])
    gateway = restart(serve, file_queue, gateway, NEW)
    assert merchant.is_intact()
    gateway.stop()

    records = file_records(file_queue)
    assert merchant.found_in(opened(records, data_keys(records, NEW))) == merchant.hidden
    assert data_keys(records, OLD) == []
    assert opened(records, leaked) == b""
    assert not [label for label, sealed in backup.items() if sealed in file_bytes(file_queue)]
    assert "the encryption_key is wrong" in refusal(serve, file_queue, OLD)


def test_nodes_start_together_and_rotate_one_at_a_time(serve, postgres_queue):
    nodes = [keyed(serve, postgres_queue, OLD, started=False) for _ in range(3)]
    for node, process in [(node, node.launch()) for node in nodes]:
        node.adopt(process)

    merchants = []
    for key in [NEW, OLD], NEW:
        for number in range(len(nodes)):
            nodes[number] = restart(serve, postgres_queue, nodes[number], key)
            merchants += [Merchant(node.api) for node in nodes]
            for merchant in merchants:
                path = f"{merchant.app.path}/endpoint/{merchant.endpoint}/secret"
                assert {node.api.get(path)["key"] for node in nodes} == {merchant.secret}


def test_a_node_whose_key_is_dropped_says_so_and_stops(serve, postgres_queue):
    forgotten = keyed(serve, postgres_queue, OLD)
    merchant = Merchant(forgotten.api)
    restart(serve, postgres_queue, keyed(serve, postgres_queue, [NEW, OLD]), NEW)
    process, forgotten.process = forgotten.process, None
    assert process.finish() == 1
    assert "the encryption_key is wrong" in process.output
    assert "writer failed" not in process.output
    assert keyed(serve, postgres_queue, NEW).api.get(merchant.app.path)["id"] == merchant.app.id


def test_a_document_moved_to_another_record_stops_the_start(serve, file_queue):
    gateway = keyed(serve, file_queue, OLD)
    merchant = Merchant(gateway.api)
    gateway.stop()
    with contextlib.closing(sqlite3.connect(file_queue["queue"]["path"])) as file, file:
        file.execute(
            """UPDATE records SET document = (SELECT document FROM records WHERE name = ?)
               WHERE name = 'endpoint/default'""",
            [f"endpoint/{merchant.endpoint}"],
        )
    assert f"endpoint/default of {merchant.app.id} is damaged" in refusal(serve, file_queue, OLD)


@pytest.mark.parametrize(
    ("key", "cause"), [(None, "is not set"), ("", "is shorter than 32"), ("x" * 31, "is shorter")]
)
def test_the_postgres_overlay_requires_a_key(install, tmp_path, key, cause):
    arguments = ["check", *install.configuration(["hookgate", "postgres"])]
    environment = {"HOOKGATE_DATABASE_URL": "dbname=unused", "HOOKGATE_ENCRYPTION_KEY": key}
    process = install.start(arguments, tmp_path, environment)
    assert process.finish() == 1
    assert cause in process.output
    assert "x" * 31 not in process.output
    assert "export HOOKGATE_ENCRYPTION_KEY=$(openssl rand -hex 32)" in process.output
