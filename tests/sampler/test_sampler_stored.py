"""Recordings that the first release's sampler wrote. They are never made again."""

from support import ROOT, jitdump
from support.sampler import Report

STORED = ROOT / "tests" / "data" / "sampler"


def counts(report):
    return {name: row.samples for name, row in report.items()}


def test_a_stored_recording_of_the_example_is_still_injected(tmp_path):
    jitdump("inject", "-f", "-i", STORED / "version-1.data", cwd=tmp_path)
    assert counts(Report(tmp_path / "perf.jit.data")) == {
        "toy:sixty": 62, "toy:thirty": 27, "toy:ten": 8}


def test_stored_states_survive_an_injection(tmp_path):
    jitdump("inject", "-f", "-i", STORED / "version-1-states.data", cwd=tmp_path)
    assert counts(Report(tmp_path / "perf.jit.data", "cgroup")) == {
        "running": 36, "compiling": 18, "collecting": 6, "external": 1}
