"""A service for support/running.py. A line that is not empty is a statement to run as well."""

import os
import resource
import signal
import sys
import threading


def spin():
    x = 1
    for i in range(600_000):
        x = (x * 31 + i) & 0xFFFF


def steps():
    yield spin()


def respond():
    list(steps())


def descend(depth):
    return descend(depth - 1) if depth else spin()


def work_until_signalled():
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        print("ready", flush=True)
        for _ in range(200):
            spin()
        print("no signal came", flush=True)
    except KeyboardInterrupt:
        pass


def loop_until_signalled():
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        print("ready", flush=True)
        while True:
            pass
    except KeyboardInterrupt:
        pass


def beside_a_deep_call(has_room=True):
    ready, begin = threading.Event(), threading.Event()

    def caller():
        ready.set()
        begin.wait()
        for _ in range(10):
            spin()

    def deep(depth):
        return deep(depth - 1) if depth else begin.set() or other.join()

    other = threading.Thread(target=caller)
    other.start()
    ready.wait()
    sys.setrecursionlimit(10**6)
    if not has_room:
        resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512))
    deep(20_000)


def fork():
    if not os.fork():
        respond()
        with open("/proc/self/maps") as maps:
            os._exit(".dump" in maps.read())
    assert os.wait()[1] == 0


def serve():
    print("ready", flush=True)
    for line in sys.stdin:
        exec(line)  # noqa: S102
        respond()
        print("done", flush=True)


def nested():
    serve()


class Server:
    def __init__(self, serves):
        if serves:
            serve()


def main():
    # So often that the interpreter comes to put a frame of its own under __init__.
    for i in range(100):
        Server(i == 99)


if "thread" in sys.argv:
    threading.Thread(target=main).start()
else:
    main()
