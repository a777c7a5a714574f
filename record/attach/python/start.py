"""Run by a thread of a running CPython, between any two steps of the program.

So it imports only what is built in and already loaded, and lets no exception out.
"""

import _imp
import posix
import sys


def start_agent(key: str, path: bytes) -> str:
    """Returns "", or why it failed."""
    if vars(sys)["_jit"].is_enabled():
        return "its JIT is on, whose code has no names; restart it with PYTHON_JIT=0"
    # Python never frees a library, so each process loads one only once.
    origin = vars(sys).get(key) or path.decode(sys.getfilesystemencoding(), "surrogateescape")
    namespace: type = type(sys.implementation)
    try:
        _imp.create_dynamic(namespace(name="jitdump", origin=origin))
    except LookupError as answer:
        setattr(sys, key, origin)
        return str(answer)
    return "the agent gave no answer"


def switch_on(key: str, path: bytes, foothold: bytes) -> None:
    globals()["folder"] = foothold
    try:
        failure = start_agent(key, path)
    except BaseException as error:  # noqa: BLE001
        failure = repr(error)
    try:
        replies = posix.open(foothold + b"/replies", posix.O_WRONLY | posix.O_APPEND)
        try:
            posix.write(replies, failure.encode(errors="replace") + b"\0")
        finally:
            posix.close(replies)
    except BaseException:  # noqa: BLE001
        return
