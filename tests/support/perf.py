"""Stock perf, the judge of what we write."""

import collections
import functools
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
    need_recording()
    return perf("record", "-N", "-e", "cpu-clock:u", "-F", rate, *flags, "-o", output, "--",
                *command, **options)


def leaf_counts(recording, program="perf"):
    """How many samples have their leaf frame in each symbol."""
    done = perf("script", "-i", recording, "-G", "--no-demangle", "-F", "ip,sym", program=program)
    rows = (line.split(None, 1) for line in done.stdout.splitlines())
    return collections.Counter(row[1].strip() for row in rows if len(row) == 2)
