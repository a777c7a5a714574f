"""Real recordings of tests/inject/scripted_jit.c, whose samples carry their own right answer."""

import platform
import re

import pytest

from support import BUILD, need, run
from support.perf import record, script

RATE = 3999


def jit_command(words):
    if platform.machine() not in ("x86_64", "aarch64"):
        pytest.skip("the scripted JIT has no code for this CPU")
    return [BUILD / "tests" / "inject" / "scripted_jit", *words.split()]


def record_jit(folder, words, *flags, wrapper=()):
    """Writes folder/perf.data, and returns what the JIT printed."""
    return record(folder / "perf.data", *wrapper, *jit_command(words), flags=("-k", "mono", *flags),
                  rate=RATE, cwd=folder).stdout


def container(*flags):
    """The words that run a command in new namespaces; skips the test where that is not allowed."""
    words = [need("unshare"), "--pid", "--fork", *flags]
    if run(*words, "true", status=None).returncode:
        pytest.skip("namespaces may not be made here")
    return words


def assert_named(recording, words):
    """Each function that the words ran has samples, and each sample in generated code its name."""
    ran = set(re.findall(r"run=(\S+)", words))
    rows = re.findall(r"^ *(\S+) +[0-9a-f]+ (.*) \((.*)\)$",
                      script(recording, "-G", "-F", "comm,ip,sym,dso"), flags=re.M)
    generated = r"/jit[^/]*\.so$|^/tmp/perf-|^//anon|^/dev/zero|^/memfd:|/code$"
    pairs = {(command, symbol) for command, symbol, file in rows if re.search(generated, file)}
    assert pairs == {(name, name) for name in ran}, pairs
