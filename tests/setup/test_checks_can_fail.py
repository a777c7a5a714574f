"""CI's rule on skips, and the cap on memory, fail when they should."""

import os
import sys

import pytest

from support import ROOT, SANITIZED, run
from support.dumps import Dump
from support.limits import MIB, capped

SKIPS = {
    "in a test": "def test_it():\n    pytest.skip({!r})",
    "by a mark": "@pytest.mark.skip(reason={!r})\ndef test_it():\n    pass",
    "of a file": "pytest.skip({!r}, allow_module_level=True)",
}


@pytest.mark.parametrize("way", SKIPS)
@pytest.mark.parametrize("circumstances, reason, is_expected", [
    ("", "gdb is not installed", True),
    ("tests\nnot-root", "gdb is not installed", False),
    ("tests\nnot-root", "only root can give files away", True),
    ("tests", "only root can give files away", False),
])
def test_an_unexpected_skip_fails(tmp_path, way, circumstances, reason, is_expected):
    (tmp_path / "test_skips.py").write_text(f"import pytest\n{SKIPS[way].format(reason)}\n")
    (tmp_path / "test_passes.py").write_text("def test_it():\n    pass\n")
    variables = {**os.environ, "JITDUMP_CI": circumstances, "PYTHONPATH": str(ROOT / "tests"),
                 "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = run(sys.executable, "-m", "pytest", "-p", "conftest", cwd=tmp_path, env=variables,
               status=None)
    assert (done.returncode == 0) == is_expected, done.stdout
    assert ("1 skipped" if is_expected else "does not expect this skip") in done.stdout


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a cap on memory")
def test_running_out_of_memory_is_not_taken_for_a_refusal(tmp_path):
    dump = Dump()
    for number in range(100_000):
        dump.load(f"f{number}", 0x1000 + 16 * number, 16)
    with pytest.raises(AssertionError, match="^jitdump: error: out of memory"):
        capped("stats", dump.write(tmp_path), memory=4 * MIB, status=2)
