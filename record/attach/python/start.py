"""Run by a thread of a running CPython, between any two steps of the program.

So it imports only what is built in and already loaded, and lets no exception out.

Python runs signal handlers in str() and after each call that is written out, and would discard
what they raise here. So iterators do all that takes time, and a signal waits for the program.
"""

import _imp
import posix
import sys


def switch_on(key: str, path: bytes, foothold: bytes) -> None:
    globals()["folder"] = foothold
    kept = vars(sys)
    # Python never frees a library, so each process loads one only once.
    origin = kept.get(key) or path.decode(sys.getfilesystemencoding(), "surrogateescape")
    namespace: type = type(sys.implementation)
    loading = map(_imp.create_dynamic, [namespace(name="jitdump", origin=origin)])
    answers: list[str] = []
    replies: list[int] = []
    opening = map(posix.open, [foothold + b"/replies"], [posix.O_WRONLY | posix.O_APPEND])
    writing = map(posix.write, replies, map(str.encode, answers, ["utf-8"], ["replace"]))
    closing = map(posix.close, replies)
    try:
        if sys._jit.is_enabled():  # type: ignore[attr-defined]
            answers += ["its JIT is on, whose code has no names; restart it with PYTHON_JIT=0\0"]
        else:
            (_,) = loading
    except LookupError as answer:
        kept[key] = origin
        answers += [answer.args[0] + "\0"]
    except Exception as error:  # noqa: BLE001
        answers += [f"{error!r}\0"]
    try:
        replies += opening
        try:
            (_,) = writing
        finally:
            (_,) = closing
    except OSError:
        return
