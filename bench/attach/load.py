"""Clients that keep a server on the loopback busy, and check each of its answers."""

import http.client
import threading
import time
from dataclasses import dataclass
from typing import Self

CLIENTS = 2
REQUESTS_PER_CONNECTION = 100
SMALLEST_COUNT = 10_000
REST_SECONDS = 0.001  # so that two cores also have room for perf
LIMIT_SECONDS = 10


@dataclass
class Tally:
    requests: int = 0
    failures: int = 0
    slowest_seconds: float = 0


class Load:
    """It runs inside a `with`, and counts each request in the `tally` of the time it ends."""

    def __init__(self, port: int) -> None:
        self.tally = Tally()
        self._port = port
        self._lock = threading.Lock()
        self._is_over = threading.Event()
        self._clients = [threading.Thread(target=self._keep_asking) for _ in range(CLIENTS)]

    def __enter__(self) -> Self:
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        for client in self._clients:
            client.join()

    def _ask(self, connection: http.client.HTTPConnection, count: int) -> None:
        start = time.monotonic()
        try:
            connection.request("GET", f"/{count}")
            is_right = int(connection.getresponse().read()) == count * (count - 1) // 2
        except (OSError, ValueError, http.client.HTTPException):
            is_right = False
            connection.close()
        seconds = time.monotonic() - start
        with self._lock:
            self.tally.requests += 1
            self.tally.failures += not is_right
            self.tally.slowest_seconds = max(self.tally.slowest_seconds, seconds)

    def _keep_asking(self) -> None:
        while not self._is_over.is_set():
            connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=LIMIT_SECONDS)
            for number in range(REQUESTS_PER_CONNECTION):
                self._ask(connection, SMALLEST_COUNT + number)
                time.sleep(REST_SECONDS)
            connection.close()
