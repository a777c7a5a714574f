"""Stock perf, the judge of what we write."""

import collections
import functools
import os
import re
import tempfile

import pytest

from support import need, run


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


def leaf_counts(recording, program="perf"):
    """How many samples have their leaf frame in each symbol."""
    done = perf("script", "-i", recording, "-G", "--no-demangle", "-F", "ip,sym", program=program)
    rows = (line.split(None, 1) for line in done.stdout.splitlines())
    return collections.Counter(row[1].strip() for row in rows if len(row) == 2)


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


def stacks(recording, *arguments, program="perf"):
    """Each sample's functions, from the leaf outwards."""
    text = script(recording, "--no-inline", "-F", "tid,ip,sym", *arguments, program=program)
    return [[row.split(None, 1)[1] for row in sample.strip("\n").splitlines()[1:]]
            for sample in text.split("\n\n") if sample.strip()]


def source_lines(recording, *arguments, program="perf"):
    """Each sample's function and "file:line", or None for no line."""
    text = script(recording, "-G", "--full-source-path", "-F", "ip,sym,srcline", *arguments,
                  program=program)
    rows = re.findall(r"^ +[0-9a-f]+ (.*)\n(?:  (\S.*)\n)?", text, flags=re.M)
    return [(name, place if re.search(r":[1-9]\d*$", place) else None) for name, place in rows]
