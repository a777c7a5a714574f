"""Recordings that the first release's sampler wrote. They are never made again."""

from support import ROOT, jitdump
from support.sampler import Report, registers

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


def test_stored_registers_survive_an_injection(tmp_path):
    jitdump("inject", "-f", "-i", STORED / "version-1-registers.data", cwd=tmp_path)
    stored = registers(tmp_path / "perf.jit.data")
    assert len(stored) == 21
    assert stored.count({"SP": 0x7fe2fdfe4e00, "BP": 0x7fe2fdfe4e40}) == 20
