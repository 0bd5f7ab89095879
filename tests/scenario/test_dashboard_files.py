"""How the dashboard's files are served, and that both of its languages have every text."""

import re
from pathlib import Path

import pytest

import wire

ASSETS = Path(__file__).parent / "../../core/web/assets"
TEXT = r"'((?:[^'\\]|\\.)*)'"


@pytest.fixture
def fetch(serve, memory_queue):
    api = serve(memory_queue).api

    def request(path, method="GET"):
        with api.connect() as connection:
            connection.send(wire.encode(f"{method} {path} HTTP/1.1", {"Host": "gateway"}))
            return connection.reply(with_body=method != "HEAD")

    return request


def test_every_file_is_served_as_written_with_no_token_and_under_a_strict_policy(fetch):
    page = fetch("/")
    folder = re.search(r'src="(assets/\w+)/main.js"', page.body.decode())[1]
    policy = page.header("content-security-policy")

    assert (page.status, page.header("cache-control")) == (200, "no-cache")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert fetch("/", "HEAD").header("content-length") == str(len(page.body))
    files = [file for file in ASSETS.rglob("*") if file.is_file()]
    assert files
    for file in files:
        reply = fetch(f"/{folder}/{file.relative_to(ASSETS)}")
        assert reply.body == file.read_bytes(), file
        assert "immutable" in reply.header("cache-control")
        assert reply.header("x-content-type-options") == "nosniff"


def test_all_else_is_left_to_the_api(fetch):
    assert fetch("/", "POST").status == 401
    assert fetch("/assets/older/main.js").status == 401
    assert fetch("/api/v1/app").status == 401


def test_both_languages_have_every_text_with_the_same_placeholders():
    translations = (ASSETS / "lib/pt-BR.js").read_text()
    pairs = re.findall(rf"^  (?:{TEXT}|(\w+)):\s+{TEXT},$", translations, re.MULTILINE)
    portuguese = {quoted or bare: text for quoted, bare, text in pairs}
    sources = "".join(file.read_text() for file in ASSETS.rglob("*.js"))
    english = set(re.findall(rf"\bt\(\s*{TEXT}", sources))

    assert re.findall(r"(?<!function )\bt\((?!\s*').*", sources) == [], "a text is not a literal"
    assert len(english) > 300
    assert english == set(portuguese)
    for text, translation in portuguese.items():
        assert translation
        assert sorted(re.findall(r"{\w+}", text)) == sorted(re.findall(r"{\w+}", translation))
