"""The pprof export, as `go tool pprof` reads it."""

import gzip
import re
import stat

from support import BUILD, jitdump, need, run
from support.reports import summary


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
