"""Stock perf, the judge of what we write."""

import collections
import functools
import os
import re
import tempfile

import pytest

from support import need, run

Frame = collections.namedtuple("Frame", "name place inlined")


def perf(*arguments, program="perf", **options):
    return run(need(program), *arguments, **options)


@functools.cache
def _recording_refusal():
    with tempfile.TemporaryDirectory() as folder:
        done = perf("record", "-N", "-e", "cpu-clock:u", "-o", f"{folder}/p", "true", status=None)
    return done.stderr.strip().split("\n")[0] or "perf failed" if done.returncode else None


def need_recording():
    """Skips the test where perf may not record."""
    if _recording_refusal():
        pytest.skip(f"perf may not record here: {_recording_refusal()}")


def record(output, *command, flags=("-k", "mono", "-g"), rate=999, **options):
    if os.geteuid() != 0:  # newer kernels refuse others a call chain that could enter the kernel
        flags = (*flags, "--user-callchains")
    need_recording()
    # The thread that watches for BPF programs keeps perf waiting for up to a second at its end.
    return perf("record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-F", rate, *flags,
                "-o", output, "--", *command, **options)


def perf_builds():
    """The installed perf, and further builds from $JITDUMP_PERF_BUILDS."""
    return ["perf", *filter(None, os.environ.get("JITDUMP_PERF_BUILDS", "").split(":"))]


@functools.cache
def unwinder_of(program):
    """libunwind or libdw."""
    options = perf("version", "--build-options", program=program).stdout
    return "libunwind" if re.search(r" libunwind: \[ on", options) else "libdw"


def script(recording, *arguments, program="perf", **options):
    """The output of `perf script`, which must have no complaint about the order of events."""
    done = perf("script", "-i", recording, "--no-demangle", *arguments, program=program, **options)
    assert "out of order" not in done.stderr
    return done.stdout


def leaf_names(recording, **options):
    """Each sample's function, in order of time; None where it has none."""
    rows = script(recording, "-G", "-F", "ip,sym", **options).splitlines()
    return [None if name == "[unknown]" else name for _, name in (row.split(None, 1) for row in rows)]


def leaf_counts(recording):
    """How many samples each function has; None stands for those without one."""
    return collections.Counter(leaf_names(recording))


def _frames(recording, fields, *arguments, **options):
    """The tid gives a sample whose stack is empty a line of its own."""
    text = script(recording, "-F", f"tid,{fields}", *arguments, **options)
    pattern = r"^\t *[0-9a-f]+ (.*?)( \(inlined\))?$(?:\n  (.*?)( \(inlined\))?$)?"
    return [[Frame(name, place, bool(one or other))
             for name, one, place, other in re.findall(pattern, sample, re.M)]
            for sample in text.split("\n\n") if sample.strip()]


def stacks(recording, *arguments, **options):
    """Each sample's functions, from the leaf outwards, without inlined calls."""
    return [[frame.name for frame in frames]
            for frames in _frames(recording, "ip,sym", "--no-inline", *arguments, **options)]


def source_stacks(recording, *arguments):
    """The Frames of each sample that has any, from the leaf outwards. A place is like "a.c:7"."""
    return list(filter(None, _frames(recording, "ip,sym,srcline", *arguments)))


def source_lines(recording, *arguments, program="perf"):
    """Each sample's function and "file:line", or None for no line."""
    text = script(recording, "-G", "--full-source-path", "-F", "ip,sym,srcline", *arguments,
                  program=program)
    rows = re.findall(r"^ +[0-9a-f]+ (.*)\n(?:  (\S.*)\n)?", text, flags=re.M)
    return [(name, place if re.search(r":[1-9]\d*$", place) else None) for name, place in rows]
