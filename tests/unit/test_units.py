"""Runs each Check program."""

import pytest

from support import BUILD, ROOT, run

NAMES = sorted(source.stem for source in (ROOT / "tests" / "unit").glob("*_test.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(name, tmp_path):
    done = run(BUILD / "tests" / "unit" / name, cwd=tmp_path)
    assert "Failures: 0, Errors: 0" in done.stdout and "Checks: 0," not in done.stdout
