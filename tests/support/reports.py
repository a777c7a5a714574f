"""Running `jitdump report`, and reading what it prints."""

import collections
import json
import re

from support import jitdump, need, run
from support.recordings import FEATURE_BUILD_ID, KERNEL, MMAP, Recording
from support.stories import PID

BASE, KERNEL_TEXT = 0x5500_0000_0000, 0xFFFF_FFFF_8100_0000
CUT = "[cut stack]"


def summary(recording, *flags, **options):
    return json.loads(jitdump("report", "--json", "-i", recording, *flags, **options).stdout)


def self_counts(report, kind=None):
    """Samples by function; with a kind, only of the named functions of that kind."""
    counts = collections.Counter()
    for row in report["functions"]:
        if not kind or row["kind"] == kind and row["named"]:
            counts[row["name"]] += row["self"]["samples"]
    return +counts


def own_shares(recording):
    """Of all samples, by the program's own function that was the innermost."""
    report = summary(recording)
    total = self_counts(report).total()
    shares = collections.Counter()
    for row in report["own_functions"]:
        shares[row["name"]] += row["self"]["samples"] / total
    return shares


def line_counts(report, cost="self"):
    """Samples by (function, the file's last part, line)."""
    return +collections.Counter({
        (row["name"], (row["file"] or "").split("/")[-1], row["line"]): row[cost]["samples"]
        for row in report["lines"]})


def folded(recording, *flags, **options):
    """Samples by stack: a tuple of names from the outermost function to the leaf."""
    stacks = collections.Counter()
    for line in jitdump("report", "--folded", "-i", recording, *flags, **options).stdout.splitlines():
        frames, count = line.rsplit(" ", 1)
        stacks[tuple(frames.split(";")[1:])] += int(count)
    return stacks


def build_id(program):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", run(need("readelf"), "-n", program).stdout)[1])


def list_build_id(recording, path, identity):
    """Adds an entry to a hand-made recording's table of build-ids."""
    body = recording.pack("i20sB3x256s", -1, identity, len(identity), str(path).encode())
    entry = recording.pack("I2H", 0, 0x8002, 8 + len(body)) + body
    recording.features[FEATURE_BUILD_ID] = recording.features.get(FEATURE_BUILD_ID, b"") + entry


def functions_in(program, *flags):
    """Each function's symbol, with its offset in the file and its size."""
    headers = run(need("readelf"), "-lW", program).stdout
    offset, address = (int(word, 16) for word in
                       re.search(r"LOAD +(\w+) (\w+) .* R E", headers).groups())
    rows = (line.split() for line in run(need("nm"), "-S", *flags, program).stdout.splitlines())
    return {row[3]: (int(row[0], 16) - address + offset, int(row[1], 16))
            for row in rows if len(row) == 4 and row[2] in "tTW"}


def sampled_at(program, offsets, **mapping):
    """A hand-made recording of a process that has all of `program` mapped."""
    recording = Recording()
    recording.comm(PID, "program", time=1, is_exec=True)
    recording.mmap(PID, BASE, 1 << 32, program, time=2, **mapping)
    for time, offset in enumerate(offsets, 10):
        recording.sample(PID, BASE + offset, time)
    return recording


def sampled_in_kernel():
    """A hand-made recording of one sample, just after the kernel's `_text`."""
    recording = Recording()
    body = recording.pack("2i3Q32s", -1, 0, KERNEL_TEXT, 0x1000, KERNEL_TEXT, b"[kernel.kallsyms]_text")
    recording.sideband(MMAP, body, 0, 0, misc=KERNEL)
    recording.sample(PID, KERNEL_TEXT + 8, 10, mode=KERNEL)
    return recording
