import argparse
import sys
import tempfile
import time
from pathlib import Path

from ..truth.place import Absent, Failed, Place, find, read_until
from .load import Load, Tally
from .traces import Traces, traces_of

WARM_UP_SECONDS = 5
RECORDED_SECONDS = 0.5
# A title, where the runtime may be, and its program.
SERVERS = {
    "node20": ("Node 20", ("node20/bin/node", "node"), "server.mjs"),
    "node26": ("Node 26", ("node26/bin/node",), "server.mjs"),
    "java17": ("Java 17", ("java",), "Server.java"),
    "java": ("Java 25", ("jdk25/bin/java",), "Server.java"),
}
HEADINGS = ("Server", "Requests", "Failed", "Left behind", "Slowest, attached", "Slowest, alone")


def _attach(jitdump: Path, outputs: Place, pid: int) -> None:
    outputs.run(jitdump, "record", "--inspector", "-p", str(pid), "-d", str(RECORDED_SECONDS))
    if "sumBelow" not in outputs.run(jitdump, "report", "--folded"):
        raise Failed("a profile lacks the server's function")


def _left_behind(before: Traces, after: Traces) -> set[str]:
    return {*(f"port {port}" for port in after.ports - before.ports), *after.dumps,
            *(name for name, size in after.file_sizes.items()
              if size > before.file_sizes.get(name, -1))}


def _measure(name: str, jitdump: Path, scratch: Path, attaches: int) -> tuple[list[str], bool]:
    """A row of the table, and whether the server came to no harm."""
    title, candidates, program = SERVERS[name]
    servers = Place(Path(__file__).with_name("servers"))
    place, outputs = servers.copy(scratch / name, None), servers.copy(scratch / f"{name}-out", None)
    attached, alone = Tally(), Tally()
    left: set[str] = set()
    with (place.start("env", f"TMPDIR={place.folder}", find(*candidates), program) as server,
          Load(int(read_until(server, "port").split()[-1])) as load):
        time.sleep(WARM_UP_SECONDS)
        before = traces_of(server.pid, place.folder)
        for _ in range(attaches):
            start = time.monotonic()
            load.tally = attached
            _attach(jitdump, outputs, server.pid)
            load.tally = alone
            time.sleep(time.monotonic() - start)
            after = traces_of(server.pid, place.folder)
            left |= _left_behind(before, after)
        print(f"{name}: resident memory went from {before.resident_megabytes:.0f} to "
              f"{after.resident_megabytes:.0f} MB", file=sys.stderr)
        load.tally = Tally()
        server.terminate()  # so that a JVM removes its socket
        server.wait()
    failures = attached.failures + alone.failures
    return [title, f"{attached.requests + alone.requests:,}", str(failures),
            ", ".join(sorted(left)) or "nothing",
            *(f"{tally.slowest_seconds * 1e3:.0f} ms" for tally in (attached, alone))
            ], not failures and not left


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench.attach",
                                     description="Attach to HTTP servers under load.")
    parser.add_argument("servers", nargs="*", metavar="SERVER", help=", ".join(SERVERS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--attaches", type=int, default=20, help="to each server (20)")
    options = parser.parse_args()
    if set(options.servers) - set(SERVERS) or options.attaches < 1:
        parser.error(f"it takes at least one attach, to any of {', '.join(SERVERS)}")
    jitdump = (options.build / "bin" / "jitdump").resolve()
    all_unharmed = True
    print(f"| {' | '.join(HEADINGS)} |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.servers or SERVERS:
            try:
                cells, is_unharmed = _measure(name, jitdump, Path(scratch), options.attaches)
                print(f"| {' | '.join(cells)} |", flush=True)
                all_unharmed &= is_unharmed
            except Absent as absent:
                print(f"{name}: skipped, as {absent}", file=sys.stderr)
            except Failed as failure:
                print(f"FAILED {name}: {failure}", file=sys.stderr)
                all_unharmed = False
    return 0 if all_unharmed else 1


sys.exit(main())
