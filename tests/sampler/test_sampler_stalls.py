"""In wall-clock mode, time without a CPU goes to the function that lost it, or to none."""

import os

import pytest
from pytest import approx

from support import ROOT, need, run
from support.sampler import PRELOAD, Report


@pytest.mark.parametrize("words", [[], ["naps"]], ids=["yields", "yields-and-naps"])
def test_work_has_its_own_stalls_and_not_those_of_the_idling_before_it(tmp_path, words):
    program = tmp_path / "yields"
    run(need("cc"), "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", ROOT / "tests/sampler/yields.c",
        "-pthread", "-o", program)
    settings = {"LD_PRELOAD": str(PRELOAD), "JITSAMPLER_MODE": "wall"}
    done = run(program, *words, cwd=tmp_path, env={**os.environ, **settings}, timeout=60)
    worked, elapsed = map(float, done.stdout.split())
    report = Report(tmp_path / "perf.data")
    assert 0.6 * worked < report["work"].milliseconds < worked + 0.2 * (elapsed - worked)
    # Nothing is dropped: both threads are there from start to end.
    assert sum(row.milliseconds for row in report.values()) == approx(2 * elapsed, rel=0.15)
