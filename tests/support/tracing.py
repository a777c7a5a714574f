"""Runs jitdump under strace, to see its system calls or to make them fail."""

import os

import pytest

from support import JITDUMP, need, run


def traced_environment():
    """LeakSanitizer does not work under a tracer."""
    return os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}


def traced(log, strace_options, arguments, **options):
    """Returns the finished process and its calls, one a line. Any exit status will do."""
    done = run(need("strace"), "-o", log, *strace_options, JITDUMP, *arguments, status=None,
               env=traced_environment(), **options)
    if "ptrace" in done.stderr.lower():
        pytest.skip("strace may not trace here")
    return done, log.read_text().splitlines()
