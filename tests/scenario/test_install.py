"""What is installed besides the program agrees with the program."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]


def output(*command, **options):
    return subprocess.check_output(command, text=True, stderr=subprocess.STDOUT, **options)


@pytest.fixture(scope="module")
def options(install):
    """Those of each command, by its name."""
    commands = set(re.findall(r"(?m)^  (\w+) ", output(install.program, "--help")))
    assert {"serve", "plugin", "help"} <= commands
    return {
        command: re.findall(r"(?m)^  (?:-\w,)? +(--[\w-]+)", output(install.program, command, "-h"))
        for command in commands - {"help", "version"}
    }


def rendered(page):
    text = output("groff", "-man", "-ww", "-k", "-Tutf8", "-P-cbou", "-rLL=500n", page)
    assert "warning:" not in text
    return text


def test_the_man_page_has_every_command_and_option(install, options):
    sections = rendered(install.prefix / "share/man/man1/hookgate.1").split("\n   hookgate ")[1:]
    found = {
        section.split()[0]: re.findall(r"(?m)^ {7}(?:-\w, )?(--[\w-]+)", section)
        for section in sections
    }
    assert found == options


def test_the_other_man_pages_are_the_manual(install):
    keys = rendered(install.prefix / "share/man/man5/hookgate.yaml.5")
    assert re.search(r"api\.max_payload\s+Default: 1MiB\s+The largest payload", keys)
    assert "#include <hookgate/retry.h>" in rendered(
        install.prefix / "share/man/man7/hookgate-plugins.7"
    )


def test_bash_completes_every_command_and_option(install, options):
    def complete(*words):
        script = """
            . "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _hookgate "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
        """
        completion = install.prefix / "share/bash-completion/completions/hookgate"
        return output("bash", "-c", script, completion, install.program, *words).split()

    assert set(complete("")) == {*options, "help", "version"}
    assert {command: complete(command, "--") for command in options} == options
    assert complete("plugin", "") == ["list", "new", "test"]
    assert complete("plugin", "new", "q") == ["queue"]
    assert complete("serve", "-c", "") == []


@pytest.mark.parametrize("language", ["c99", "c++11"])
def test_each_header_compiles_alone(install, language):
    headers = sorted((install.prefix / "include/hookgate").iterdir())
    assert len(headers) == 4
    compiler = shlex.split(os.environ.get("CC", "cc"))
    strict = [f"-std={language}", "-pedantic-errors", "-Wall", "-Wextra", "-Werror"]
    kind = ["-fsyntax-only", f"-I{install.prefix}/include", "-x", language[:-2]]
    assert output(*compiler, *strict, *kind, *headers) == ""


def test_the_manual_has_each_plugins_options_and_no_others(install, tmp_path):
    """A table of options is a plugin's if the heading above it, or its page's, names the plugin."""
    listing = output(install.program, "plugin", "list", *install.configuration(["hookgate"]))
    real = {}
    for name, block in re.findall(
        rf"(?ms)^\w+ (\S+) \({re.escape(str(install.plugins))}/(.*?)\n\n", listing
    ):
        real[name] = {
            option: re.sub(r".*; default (.*?)(; such as .*)?$", r"`\1`", rest)
            if "; default" in rest
            else ("required" if "; required" in rest else "none")
            for option, rest in re.findall(r"(?m)^  ([a-z_.]+) +(.*)", block)
        }
    assert len(real) == len(list(install.plugins.iterdir()))
    real["file"]["path"] = "`queue.db` in `LOCALSTATEDIR/lib/hookgate`"

    documented = {name: {} for name in real}
    for page in (SOURCE / "docs").glob("*.md"):
        for section in re.split(r"(?m)^##+ ", page.read_text()):
            table = re.search(r"\| Option \| Default \|.*\n.*\n((\|.*\n)+)", section)
            words = {page.stem, *re.findall(r"[\w-]+", section.partition("\n")[0])}
            for name in words & real.keys() if table else ():
                documented[name] |= dict(re.findall(r"(?m)^\| `(.*?)` \| (.*?) \|", table[1]))
    assert documented == real
