"""The pprof export, as `go tool pprof` reads it, and what all exports share."""

import gzip
import os
import re
import stat

import pytest

from support import BUILD, JITDUMP, jitdump, need, run
from support.recordings import Recording
from support.reports import BASE, summary


def pprof(recording, *flags):
    profile = recording.with_name("profile.pb.gz")
    assert jitdump("report", "-i", recording, "--pprof", profile).stdout == ""
    done = run(need("go"), "tool", "pprof", *flags, profile, timeout=900)
    assert done.stderr == ""
    return done.stdout


def top(recording, *flags):
    """Flat and cumulative samples, by function."""
    text = pprof(recording, "-top", "-sample_index=samples", "-nodefraction=0", *flags)
    return {name: (int(flat), int(total))
            for flat, total, name in re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*)$", text, re.M)}


def test_functions_inlined_calls_and_lines(small_run):
    assert top(small_run) == {"escape (inline)": (4, 4), "parse": (3, 3), "main": (1, 10),
                              "emit": (1, 6), "quote (inline)": (1, 5)}
    lines = top(small_run, "-lines")
    assert lines["quote text.js:31 (inline)"] == (0, 4)
    assert lines["emit emit.js:21"] == (0, 5)
    assert "Total samples = 10us" in pprof(small_run, "-top")


def test_names_are_kept_whole(story):
    process = story.start()
    names = ["java.lang.String.<init>(char[])", "</script><b>", "größe"]
    for number, name in enumerate(names):
        process.run(name, 0x100 * number)
    assert top(story.write()) == dict.fromkeys(names, (1, 1))


def test_threads_and_states_are_labels(tmp_path):
    recording = tmp_path / "perf.data"
    run(BUILD / "tests/sampler/split", recording, "cpu", 300)
    (collecting,) = (row for row in summary(recording)["states"] if row["name"] == "collecting")
    rows = top(recording, "-tagfocus=state=collecting")
    assert sum(flat for flat, _ in rows.values()) == collecting["total"]["samples"]
    assert re.search(r"thread:.*\n.*: worker", pprof(recording, "-tags"))


def test_exports_are_gzip_and_as_private_as_the_recording(small_run):
    small_run.chmod(0o600)
    jitdump("report", "--pprof", "profile", "--flamegraph", "page", cwd=small_run.parent)
    for name in ("profile", "page"):
        assert stat.S_IMODE(small_run.with_name(name).stat().st_mode) == 0o600
    piped = jitdump("report", "-i", small_run, "--pprof", "-", text=False).stdout
    assert b"escape" in gzip.decompress(piped)


@pytest.mark.parametrize("is_sampled", [False, True])
def test_the_first_mapping_is_the_busiest_program(tmp_path, is_sampled):
    made = Recording()
    for pid, program, samples in ((10, "/absent/launcher", 1), (11, "/absent/main", 3)):
        made.mmap(pid, 2 * BASE, 0x1000, program, 1)
        made.mmap(pid, BASE, 0x1000, "/absent/library.so", 2)
        for _ in range(samples):
            made.sample(pid, BASE, 3)
        if is_sampled:
            made.sample(pid, 2 * BASE, 4)
    assert pprof(made.write(tmp_path / "perf.data"), "-top").startswith("File: main\n")


@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_the_type_names_the_clock(tmp_path, clock):
    run(BUILD / "tests/sampler/split", tmp_path / "perf.data", clock, 100)
    assert f"Type: {clock}\n" in pprof(tmp_path / "perf.data", "-top")


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("other", ["out", "./out", "below/../out", "here/out", "below/link", "hard"])
def test_two_exports_to_one_file_are_refused(small_run, exists, other):
    folder = small_run.parent
    (folder / "below").mkdir()
    (folder / "here").symlink_to(folder)
    (folder / "below" / "link").symlink_to("../out")
    if exists:
        (folder / "out").write_text("kept")
        os.link(folder / "out", folder / "hard")
    collides = exists or other != "hard"
    done = jitdump("report", "--flamegraph", "out", "--pprof", other, cwd=folder,
                   status=2 if collides else 0)
    assert ("the same file" in done.stderr) == collides
    assert not exists or (folder / "out").read_text() == "kept"


@pytest.mark.parametrize("flags", ["--folded --pprof out", "--json --pprof /dev/stdout",
                                   "--flamegraph - --pprof out"])
def test_an_export_to_where_standard_output_goes_is_refused(small_run, flags):
    done = run("sh", "-c", f'"$0" report {flags} > out', JITDUMP, cwd=small_run.parent, status=2)
    assert "the same file" in done.stderr


def test_no_folded_name_ends_like_a_count(story):
    process = story.start()
    spelled = {"worker 2": r"worker\x202", "v 1.5": r"v\x201.5", "step 3.": r"step\x203.",
               "wide\u30007": r"wide\xe3\x80\x807", "a.js:12": "a.js:12", "7": "7",
               "v 1.2.3": "v 1.2.3", "half .5": "half .5"}
    for number, name in enumerate(spelled):
        process.run(name, 0x100 * number)
    lines = jitdump("report", "-i", story.write(), "--folded").stdout.splitlines()
    assert sorted(lines) == sorted(f"jit;{name} 1" for name in spelled.values())
