"""Runs jitdump under caps on its CPU time, memory and file sizes."""

import resource

from support import SANITIZED, jitdump

MIB = 1 << 20


def capped(*arguments, seconds=5, memory=256 * MIB, file_size=None, **options):
    """Past `seconds` of CPU it is killed. Sanitizers get more time, and need all the memory."""
    def set_limits():
        limits = {resource.RLIMIT_CPU: seconds * (6 if SANITIZED else 1), resource.RLIMIT_CORE: 0,
                  resource.RLIMIT_DATA: None if SANITIZED else memory,
                  resource.RLIMIT_FSIZE: file_size}
        for kind, limit in limits.items():
            if limit is not None:
                resource.setrlimit(kind, (limit, limit))

    return jitdump(*arguments, preexec_fn=set_limits, **options)
