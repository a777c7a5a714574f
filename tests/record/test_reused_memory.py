"""Code that is not logged never gets the name of code whose memory was unmapped."""

import collections

import pytest
from pytest import approx

from support import BUILD, jitdump
from support.perf import need_recording
from support.reports import summary
from support.runtimes import BUFFERED_JIT
from support.sampler import Report
from support.scripted_jit import container

REMAPS = BUILD / "tests" / "record" / "remaps"
RECORDERS = {"default": [], "perf": ["-e", "cpu-clock"], "sampler": ["--sampler"]}


def milliseconds_by_name(recording):
    times = collections.Counter()
    for row in summary(recording)["functions"]:
        times[row["name"]] += row["self"]["period"] / 1e6
    return times


@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("way", ["unmap", "map-over", "protect-first", "fork", "keep",
                                 *(pytest.param(way, marks=pytest.mark.slow)
                                   for way in ("crowd", "overflow", "forbid-opening",
                                               "forbid-early", "forbid-later",
                                               "have-small-table"))])
@pytest.mark.slow
@pytest.mark.sanitized
def test_a_name_ends_with_its_memory_and_not_with_its_protection(tmp_path, way, recorder):
    need_recording()
    jitdump("record", *RECORDERS[recorder], "--", REMAPS, way, cwd=tmp_path)
    first, unnamed = (400, 0) if way == "keep" else (200, 200)
    (raw,) = tmp_path.glob("*.raw/*/perf.data")
    assert not list(raw.parent.glob("note-*"))
    for recording in (raw, tmp_path / "perf.jit.data"):
        times = milliseconds_by_name(recording)
        found = [times[name] for name in ("first", "[unnamed JIT code]", "last")]
        assert found == approx([first, unnamed, 200], abs=60)
    by_perf = Report(tmp_path / "perf.jit.data")
    found = [by_perf[name].milliseconds for name in ("first", "last")]
    assert found == approx([first, 200], abs=60)


@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("way", ["unmap", pytest.param("fork", marks=pytest.mark.slow)])
def test_a_name_ends_in_a_pid_namespace_too(tmp_path, way, recorder):
    need_recording()
    jitdump("record", *RECORDERS[recorder], "--", *container(), REMAPS, way, cwd=tmp_path)
    times = milliseconds_by_name(tmp_path / "perf.jit.data")
    assert [times["first"], times["last"]] == approx([200, 200], abs=60)


@pytest.mark.parametrize("recorder", ["perf", pytest.param("sampler", marks=pytest.mark.slow)])
@pytest.mark.parametrize("is_contained, steps", [
    (False, "limit open @first *5000 @second"),
    (False, "open @first daemon forbid-opening *5000 @second"),
    (True, "open @first forbid-opening fork @second"),
])
def test_names_end_when_a_dump_can_take_no_more(tmp_path, recorder, is_contained, steps):
    need_recording()
    done = jitdump("record", *RECORDERS[recorder], "--", *(container() if is_contained else ()),
                   BUFFERED_JIT, *steps.split(), cwd=tmp_path)
    assert "could not go on logging" in done.stderr
    times = milliseconds_by_name(tmp_path / "perf.jit.data")
    assert times["first"] == approx(200, abs=60) and not times["second"]
    assert Report(tmp_path / "perf.jit.data")["first"].milliseconds == approx(200, abs=60)


def test_record_counts_the_processes_that_stopped_logging(tmp_path):
    once = f"{BUFFERED_JIT} limit open @first '*5000' @second"
    done = jitdump("record", "--", "sh", "-c", f"{once}; {once}", cwd=tmp_path)
    assert "2 processes could not go on logging" in done.stderr


@pytest.mark.parametrize("way", ["forbid-files", "have-no-table"])
def test_if_a_reuse_cannot_be_noted_the_program_goes_on_and_no_name_is_wrong(tmp_path, way):
    need_recording()
    done = jitdump("record", *RECORDERS["perf"], "--", REMAPS, way, cwd=tmp_path, status=125)
    assert "had no room to say where" in done.stderr and not (tmp_path / "perf.jit.data").exists()
    (raw,) = tmp_path.glob("*.raw/*/perf.data")
    assert str(raw) in done.stderr and milliseconds_by_name(raw)["first"] > 140


def test_a_table_that_got_no_room_is_no_fault(tmp_path):
    need_recording()
    done = jitdump("record", "--", "sh", "-c", ': >"$JITDUMP_RUN/note-reuse-table-1"; sleep 0.1',
                   cwd=tmp_path)
    assert "no room" not in done.stderr and not list(tmp_path.glob("*.raw/*/note-*"))
