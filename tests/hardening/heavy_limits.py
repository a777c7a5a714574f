"""The limits of docs/reference/limits.md that take minutes, 8 GiB of memory or 6 GiB of disk to reach.

They run only when named: `make run-tests TESTS='tests/hardening/heavy_limits.py --durations=0'`.
"""

import json
import os
import shutil
import struct

import pytest

from support.dumps import DEBUG, LOAD
from support.limits import GIB, MIB, assert_warns_past, capped, capped_inject, past_or_not, with_hole
from support.perf import leaf_names
from support.reports import KERNEL_TEXT, sampled_in_kernel, self_counts
from support.stories import ARENA, PID, images_of

CAPS = {"seconds": 200, "memory": 9 * GIB, "timeout": 900}


@pytest.fixture(autouse=True)
def free_the_disk(tmp_path):
    yield
    shutil.rmtree(tmp_path)


def inject_written(story, *flags, **caps):
    return capped("inject", "--json", "-i", story.input, "-o", story.output, *flags, **CAPS | caps)


def load_fields(story, address, code_size, index, name_size):
    return struct.pack("<2IQ2I4Q", LOAD, 56 + name_size + code_size, story.now, PID, PID, address, address,
                       code_size, index)


def write_with_late_sample(story, process, name):
    """Returns the dump's path. What is appended to it with the story's time precedes the sample."""
    process.sample(8, name)
    story.write()
    story.now -= 1
    (path,) = story.dumps
    return path


def test_largest_record(story):
    path = write_with_late_sample(story, story.start(memory={"size": GIB}), "f")
    with open(path, "ab") as dump:
        dump.write(load_fields(story, ARENA, GIB - 58, 1, 2) + b"f\0")
    with_hole(path, 40 + GIB)
    inject_written(story, memory=64 * MIB)
    assert leaf_names(story.output) == ["f"]


@pytest.mark.parametrize("step", [1, -1], ids=["ascending", "descending"])
def test_most_line_entries(story, step):
    process, count = story.start(memory={"size": GIB}), 1 << 24
    entries = b"".join(struct.pack("<Q2i2s", ARENA + at, 1 + at, 0, b"a") for at in range(count)[::step])
    process.dump.record(DEBUG, struct.pack("<2Q", ARENA, count) + entries, time=story.now)
    process.run("f", 0, code=count)
    assert capped_inject(story, **CAPS | {"memory": 2 * GIB})["samples"]["named"] == 1
    assert images_of(story.output)[0].stat().st_size > 2 * count


def test_most_loads(story):
    path = write_with_late_sample(story, story.start(memory={"size": GIB}), "f")

    def append(numbers):
        with open(path, "ab", MIB) as dump:
            dump.writelines(load_fields(story, ARENA + 8 + number, 1, number, 2) + b"f\0\x90"
                            for number in numbers)

    append(range(1 << 25))
    assert json.loads(inject_written(story).stdout)["samples"]["named"] == 1
    append([1 << 25])
    assert f"limit of {1 << 25} loads and moves" in inject_written(story, status=1).stdout


@past_or_not
def test_events_and_features(story, past):
    recording = story.recording
    story.start().run("f", 0)
    recording.features[100] = b""
    story.write()
    with open(story.input, "r+b") as file:
        others = sum(map(len, [*recording.features.values(), *recording.attrs[0]])) + 16
        size = GIB - others - (0 if past else 1024) + past
        file.seek(sum(struct.unpack_from("<2Q", file.read(), 40)) + 16 * len(recording.features) - 8)
        file.write(recording.words(size))
    with_hole(story.input, story.input.stat().st_size + size)
    done = inject_written(story, memory=64 * MIB if past else 3 * GIB, status=2 * past)
    assert ("limit of 1 GiB" in done.stdout + done.stderr) == past


def write_two_gib(path, first, line_for):
    """Lines of 64 bytes, after a first one that is padded to that."""
    with open(path, "w", MIB) as file:
        file.write(first.ljust(63, "x") + "\n")
        file.writelines(line_for(number).ljust(63, "x") + "\n" for number in range(1, 2 * GIB // 64))
    assert path.stat().st_size == 2 * GIB


def test_largest_perf_map(story):
    story.start(marker=False, stored=False).sample(0x18, None)
    write_two_gib(story.folder / f"perf-{PID}.map", "", lambda number: f"{ARENA + 16 * number:x} 10 f{number}")
    (name,) = self_counts(json.loads(capped("report", "--json", "-i", story.write(), **CAPS).stdout))
    assert name.rstrip("x") == "f1"


def test_largest_kallsyms(tmp_path):
    write_two_gib(tmp_path / "kallsyms", f"{KERNEL_TEXT:x} T _text\n",
                  lambda number: f"{KERNEL_TEXT + 8 * number:x} t f{number}")
    done = capped("report", "--json", "-i", sampled_in_kernel().write(tmp_path / "perf.data"),
                  "--kallsyms", tmp_path / "kallsyms", **CAPS)
    assert [name.rstrip("x") for name in self_counts(json.loads(done.stdout))] == ["f1"]


@pytest.mark.parametrize("names", [767, 769, 3000])
def test_largest_image(story, names):
    """1 GiB of code, and names that take 4 MiB each once their bytes are escaped."""
    path = write_with_late_sample(story, story.start(memory={"size": 2 * GIB}), "f")
    with open(path, "ab") as dump:
        for number in range(names):
            dump.write(load_fields(story, ARENA + number, 1, number, MIB + 1) + b"\1" * MIB + b"\0\x90")
        dump.write(load_fields(story, ARENA + names, GIB - 58, names, 2) + b"f\0")
    with_hole(path, path.stat().st_size + GIB - 58)
    done = inject_written(story, "--all", memory=12 * GIB, status=2 * (names > 768))
    if names > 768:
        assert "limit of 4 GiB" in done.stdout + done.stderr and not story.output.exists()
    else:
        assert [4 * GIB - one.stat().st_size < 8 * MIB for one in images_of(story.output)] == [True]


@past_or_not
def test_look_ups_for_a_hardware_trace(story, past):
    """Each mapping, the first too, costs a look-up for every function under it. The marker costs one."""
    process = story.start(memory={"size": 16 * 2048})
    for number in range(2048):
        process.load("f", 16 * number, code=16)
    for _ in range(4094 + past):
        process.map(size=16 * 2048)
    story.recording.auxtrace(PID, bytes(8))
    assert_warns_past(past, capped_inject(story, **CAPS), "trace-names-limited", f"limit of {1 << 23}")


@past_or_not
def test_entries_in_the_search_for_dumps(story, past):
    """Besides the files there are ".", "..", the recording and the dump's directory."""
    name = f"jit-{PID}.dump"
    story.start(recorded=f"/nowhere/{name}", stored=story.folder / "below" / name).run("f", 0)
    for number in range(200_000 - 4 + past):
        os.mknod(story.folder / str(number))
    summary = capped_inject(story, status=past)
    assert_warns_past(past, summary, "dump-missing", "limit of 200000 entries")
