"""The first table of docs/reference/limits.md: at a limit a file is read, and past it refused quickly, by name.

heavy_limits.py has the cases that take gigabytes.
"""

import gzip
import itertools
import json
import os
import struct

import pytest

from support import SANITIZED, recordings
from support.dumps import DEBUG, LOAD, Dump
from support.limits import GIB, MIB, capped, past_or_not, with_hole
from support.perf import leaf_names, record
from support.recordings import COMPRESSED, COMPRESSED2, Contents, Event, Recording
from support.reports import sampled_in_kernel
from support.stories import ARENA, PID


def refusal(*arguments, **caps):
    return capped(*arguments, status=2, **{"seconds": 2, "memory": 64 * MIB, **caps}).stderr


def test_record_size(tmp_path):
    def dump_with(size):
        dump = Dump()
        fields = dump.pack("2I4Q", 1, 1, ARENA, ARENA, size - 58, 1)
        dump.record(LOAD, fields + b"f\0", size=size)
        return with_hole(dump.write(tmp_path), 40 + size)

    assert str(GIB - 58) in capped("show", dump_with(GIB), memory=64 * MIB).stdout
    assert f"limit of {GIB} bytes in a record" in refusal("show", dump_with(GIB + 1))


@pytest.mark.parametrize("length", [MIB, MIB + 1])
def test_name_length(story, length):
    story.start().run("n" * length, 0)
    story.write()
    done = capped("inject", "-i", story.input, "-o", story.output, memory=64 * MIB, status=int(length > MIB))
    assert (f"limit of {MIB} bytes in a name" in done.stderr) == (length > MIB)


def test_line_entries(tmp_path):
    def dump_with(count):
        dump = Dump()
        dump.record(DEBUG, dump.pack("2Q", ARENA, count), size=32 + 17 * count)
        return with_hole(dump.write(tmp_path), 72 + 17 * count)

    capped("stats", dump_with(1 << 24), memory=64 * MIB)
    assert f"limit of {1 << 24} line entries" in refusal("stats", dump_with((1 << 24) + 1))


def gzip_with_tail(path, byte, mebibytes):
    dump = Dump()
    dump.load("f", ARENA)
    path.write_bytes(gzip.compress(dump.data) + gzip.compress(byte * MIB) * mebibytes)
    return path


@pytest.mark.parametrize("byte", [b"\0", b"x"])
def test_gzip_bomb(tmp_path, byte):
    bomb = gzip_with_tail(tmp_path / "jit-1.dump.gz", byte, 10_000)
    assert "limit of 256 MiB plus 200 times its size" in refusal("check", bomb, seconds=5, file_size=400 * MIB)


@past_or_not
def test_gzip_at_the_limit(tmp_path, past):
    """To within one member, which holds 1 MiB."""
    most = 256 * MIB // (MIB - 200 * len(gzip.compress(bytes(MIB))))
    path = gzip_with_tail(tmp_path / "jit-1.dump.gz", b"\0", most + past)
    done = capped("check", path, memory=64 * MIB, status=2 * past)
    assert "limit of 256 MiB" in done.stderr if past else "zero-tail" in done.stdout


def repeating(plain, times, kind=COMPRESSED):
    """A recording of the same records over and over, in zstd frames of 8 MiB."""
    recording, repeats = Recording(), 8 * MIB // len(plain)
    frame = recordings.compress_frame(plain * repeats)
    if kind == COMPRESSED2:
        frame = recording.words(len(frame)) + frame + bytes(-len(frame) % 8)
    for _ in range(times):
        recording.record(kind, frame)
    return recording


@pytest.mark.parametrize("kind", [COMPRESSED, COMPRESSED2])
@pytest.mark.parametrize("record_type, size, written", [(1, 64, 40), (9, 40, 40), (68, 8, 40),
                                                        (99, 65528, 40), (9, 65528, 1000)])
def test_zstd_bomb(tmp_path, kind, record_type, size, written):
    one = struct.pack("<I2H", record_type, 2, size).ljust(size, b"\0")
    bomb = repeating(one, 4000, kind).write(tmp_path / "perf.data")
    said = refusal("inject", "-i", bomb, "-o", tmp_path / "out", seconds=5, file_size=written * MIB)
    assert "limit of 16 MiB plus 1024 times its size" in said
    assert list(tmp_path.iterdir()) == [bomb]


def test_zstd_at_the_limit(tmp_path):
    """To within one compressed record, which holds 1 MiB."""
    def recording_of(mebibytes):
        one = struct.pack("<I2H", 99, 2, 32768).ljust(32768, b"\0")
        recording = Recording()
        for _ in range(mebibytes):
            recording.record(COMPRESSED, recordings.compress_frame(one * 32))
        allowed = 16 * MIB + 1024 * sum(map(len, recording.records))
        return recording.write(tmp_path / "perf.data"), mebibytes * MIB > allowed

    most = next(mebibytes for mebibytes in itertools.count(16) if recording_of(mebibytes + 1)[1])
    capped("inject", "-i", recording_of(most)[0], "-o", tmp_path / "out", memory=64 * MIB)
    assert "limit of 16 MiB" in refusal("inject", "-i", recording_of(most + 1)[0], "-o", tmp_path / "out")


@past_or_not
def test_zstd_window(tmp_path, past):
    """A frame's header gives its window as a power of two, and eighths of that more."""
    recording = Recording()
    recording.record(COMPRESSED, b"\x28\xb5\x2f\xfd\0" + bytes([(27 - 10) << 3 | past]) + bytes(3))
    done = capped("inject", "-i", recording.write(tmp_path / "perf.data"), "-o", tmp_path / "out",
                  status=2 * past)
    assert ("limit of 128 MiB" in done.stderr) == past


def test_the_most_compressible_real_recording_is_read(tmp_path):
    """A process that spins has the same 64 KiB of stack in every sample."""
    spin = "i=0; while [ $i -lt 300000 ]; do i=$((i + 1)); done"
    flags = ("--compression-level=9", "--call-graph", "dwarf,65528")
    record(tmp_path / "perf.data", "sh", "-c", spin, flags=flags)
    capped("inject", "-i", tmp_path / "perf.data", "-o", tmp_path / "out", seconds=20)


def test_identical_stacks_at_new_times_are_read(tmp_path):
    recording = Recording(Event(recordings.USUAL_FIELDS | recordings.STACK_USER, stack_size=65000))
    for number in range(4000):
        recording.sample(1, ARENA, 10**12 + number * 250_000 + number**2 % 997, stack=b"frames")
    plain, recording.records = recording.records, []
    for start in range(0, len(plain), 100):
        recording.record(COMPRESSED, recordings.compress_frame(b"".join(plain[start:start + 100])))
    path = recording.write(tmp_path / "perf.data")
    assert path.stat().st_size * 2000 < sum(map(len, plain))
    summary = json.loads(capped("inject", "--json", "-i", path, "-o", tmp_path / "out").stdout)
    assert summary["samples"]["total"] == len(plain)


def test_size_of_events_and_features(tmp_path):
    recording = Recording()
    recording.round()
    data = bytearray(recording.encode())
    table = sum(struct.unpack_from("<2Q", data, 40))
    struct.pack_into("<Q", data, table + 8, 100 * GIB)
    (tmp_path / "perf.data").write_bytes(data)
    said = refusal("inject", "-i", with_hole(tmp_path / "perf.data", 101 * GIB), "-o", tmp_path / "out")
    assert "limit of 1 GiB for events and features" in said


def test_size_of_a_perf_map(story):
    story.start(marker=False, stored=False).sample(0, None)
    story.write()
    (story.folder / f"perf-{PID}.map").write_text("1000 10 f\n")
    with_hole(story.folder / f"perf-{PID}.map", 2 * GIB + 1)
    done = capped("report", "-i", story.input, seconds=2, memory=64 * MIB, status=None)
    assert done.returncode in (0, 1) and "limit of 2 GiB" in done.stderr


def test_size_of_kallsyms(tmp_path):
    (tmp_path / "kallsyms").write_text("")
    done = capped("report", "-i", sampled_in_kernel().write(tmp_path / "perf.data"), "--kallsyms",
                  with_hole(tmp_path / "kallsyms", 2 * GIB + 1), seconds=2, memory=64 * MIB)
    assert "limit of 2 GiB" in done.stderr


@past_or_not
def test_length_of_a_baselines_line(tmp_path, past):
    path = tmp_path / "baseline"
    path.write_text("jitdump-baseline 1\n" + "1 1 1 0 0 ".ljust(4 * MIB + 255 + past, "n") + "\nend\n")
    done = capped("diff", path, path, memory=64 * MIB, status=2 * past)
    assert (f"limit of {4 * MIB + 256} bytes" in done.stderr) == past


def test_a_baseline_that_is_one_endless_line(tmp_path):
    path = tmp_path / "baseline"
    path.write_text("jitdump-baseline 1\n1 1 1 0 0 " + "n" * 5 * MIB)
    with_hole(path, 100 * GIB)
    assert f"limit of {4 * MIB + 256} bytes" in refusal("diff", path, path)


@past_or_not
def test_path_of_the_images_directory(story, past):
    story.start().run("f", 0)
    parent = os.path.realpath(story.folder)
    while (left := 4015 + past - len("/run-123456") - len(parent)) > 200:
        parent += "/" + "d" * 100
    os.makedirs(parent)
    done = capped("inject", "-i", story.write(), "-o", story.output, "--image-dir",
                  parent + "/".ljust(left, "d"), status=2 * past)
    assert ("limit of 4015 bytes" in done.stderr) == past
    assert os.listdir(parent) == [] if past else leaf_names(story.output) == ["f"]


@past_or_not
def test_an_event_in_a_pipe(tmp_path, past):
    recording = Recording()
    ((attr, _),) = recording.attrs
    recording.attrs = [(attr, recording.words(*range(1, 1 + (65520 - len(attr)) // 8 + past)))]
    recording.round()
    done = capped("inject", "-i", recording.write(tmp_path / "perf.data"), "-o", "-", text=False,
                  status=2 * past)
    assert (b"limit of 65520 bytes" in done.stderr) == past
    (tmp_path / "out").write_bytes(done.stdout)
    assert past or Contents(tmp_path / "out").attrs == recording.attrs


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a cap on memory")
def test_running_out_of_memory_leaves_nothing(story):
    process = story.start()
    process.run("\1" * MIB, 0)
    for number in range(1, 20):
        process.run(f"{number:2}" + "\1" * (MIB - 2), 0x40 * number)
    story.write()
    before = set(story.folder.iterdir())
    assert "out of memory" in refusal("inject", "-i", story.input, "-o", story.output, memory=48 * MIB,
                                      may_run_out=True)
    assert set(story.folder.iterdir()) == before
