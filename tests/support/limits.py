"""Runs jitdump under caps on its CPU time, memory and file sizes."""

import json
import resource

import pytest

from support import SANITIZED, jitdump
from support.stories import warnings_in

MIB, GIB = 1 << 20, 1 << 30
past_or_not = pytest.mark.parametrize("past", [0, 1], ids=["at", "past"])


def capped(*arguments, seconds=5, memory=256 * MIB, file_size=None, may_run_out=False, **options):
    """Past `seconds` of CPU it is killed. Sanitizers get more time, and need all the memory."""
    def set_limits():
        limits = {resource.RLIMIT_CPU: seconds * (6 if SANITIZED else 1), resource.RLIMIT_CORE: 0,
                  resource.RLIMIT_DATA: None if SANITIZED else memory,
                  resource.RLIMIT_FSIZE: file_size}
        for kind, limit in limits.items():
            if limit is not None:
                resource.setrlimit(kind, (limit, limit))

    done = jitdump(*arguments, preexec_fn=set_limits, **options)
    # That exits 2, as a refusal does.
    assert may_run_out or "out of memory" not in str(done.stderr), done.stderr
    return done


def capped_inject(story, *flags, memory=64 * MIB, **caps):
    """Writes a story and injects it. Returns the JSON."""
    return json.loads(capped("inject", "--json", "-i", story.write(), "-o", story.output, *flags,
                             memory=memory, **caps).stdout)


def assert_warns_past(past, summary, warning, limit):
    """Past a limit there is one such warning, which names it. Otherwise there is none."""
    details = [case["detail"] for case in warnings_in(summary).get(warning, [])]
    assert [limit in detail for detail in details] == [True] * past, details


def with_hole(path, size):
    """Extends a file with zeros that take no space."""
    with open(path, "r+b") as file:
        file.truncate(size)
    return path
