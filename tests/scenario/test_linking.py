"""The core and its plugins are joined by one symbol each, and by nothing else."""

import re
import subprocess
from pathlib import Path

STORAGE_LIBRARY = r"lib(sqlite3|pq)\.so"


def exported_functions(file):
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", file], text=True)
    return set(re.findall(r" T (\w+)", listing))


def test_only_the_file_queue_brings_in_a_storage_library(serve, memory_queue, file_queue):
    def mapped(queue):
        maps = Path(f"/proc/{serve(queue).process.pid}/maps").read_text()
        return set(re.findall(STORAGE_LIBRARY, maps))

    assert mapped(memory_queue) == set()
    assert mapped(file_queue) == {"sqlite3"}


def test_the_program_holds_no_plugin_or_storage_code(install):
    symbols = subprocess.check_output(["nm", install.program], text=True)
    assert " T main\n" in symbols
    assert re.findall(r" (hg_plugin|sqlite3_\w+|PQ\w+)\n", symbols) == []


def test_the_program_exports_nothing_and_each_plugin_one_function(install):
    assert not [name for name in exported_functions(install.program) if name.startswith("hg_")]
    exports = {plugin.name: exported_functions(plugin) for plugin in install.plugins.glob("*.so")}
    assert "queue-file.so" in exports
    assert exports == {name: {"hg_plugin"} for name in exports}
