"""In wall-clock mode, time without a CPU goes to the function that lost it, or to none."""

import os

import pytest
from pytest import approx

from support import ROOT, need, run
from support.sampler import PRELOAD, Report


@pytest.mark.parametrize("words", [[], ["naps"]], ids=["yields", "yields-and-naps"])
@pytest.mark.slow
@pytest.mark.sanitized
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


def share_one_cpu():
    """Under this policy no thread, not even the sampler's, takes the CPU as it wakes."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def run_bursts(folder, *words):
    """The milliseconds that the bursts were charged, that they took, and that the run took."""
    run(need("cc"), "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", ROOT / "tests/sampler/bursts.c",
        "-pthread", cwd=folder)
    settings = {"LD_PRELOAD": str(PRELOAD), "JITSAMPLER_MODE": "wall"}
    done = run("./a.out", *words, cwd=folder, env={**os.environ, **settings},
               preexec_fn=share_one_cpu)
    charged = sum(row.milliseconds for name, row in Report(folder / "perf.data").items()
                  if name == "burst")
    return charged, *map(float, done.stdout.split())


@pytest.mark.alone
@pytest.mark.parametrize("wait", ["sleep", "condition"])
def test_a_burst_is_not_charged_for_waking_from_the_wait_before_it(tmp_path, wait):
    charged, worked, elapsed = run_bursts(tmp_path, wait, "rival")
    assert charged < worked + 0.3 * (elapsed - worked)


@pytest.mark.alone
def test_bursts_between_the_samplers_looks_are_not_missed(tmp_path):
    charged, worked, _ = run_bursts(tmp_path, "sleep")
    assert charged > 0.5 * worked
