import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from . import attached, table
from .measure import WAYS, applies, build_program, copy_jitdump, measure
from .place import Absent, Failed, Place
from .runtimes import RUNTIMES


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench.truth",
                                     description="Compare profiles with known costs.")
    parser.add_argument("runtimes", nargs="*", metavar="RUNTIME", help=", ".join(RUNTIMES))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--way", action="append", choices=WAYS, help="may be repeated (all)")
    parser.add_argument("--seconds", type=float, default=2, help="the work in each run (2)")
    parser.add_argument("--cached", action="store_true", help="skip runs that have a stored result")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the recordings")
    parser.add_argument("--attach", action="store_true",
                        help=f"use record -p, on {', '.join(attached.RUNTIMES)}")
    options = parser.parse_args()
    known = attached.RUNTIMES if options.attach else RUNTIMES
    for name in set(options.runtimes) - set(known):
        parser.error(f"{name} is not one of {', '.join(known)}")
    if options.attach and set(options.way or ()) - set(attached.WAYS):
        parser.error(f"the ways to attach are {', '.join(attached.WAYS)}")
    return options


def _measure_runtime(name: str, options: argparse.Namespace, jitdump: Path, scratch: Path,
                     failures: list[str]) -> dict[str, dict[str, float]]:
    runtime = RUNTIMES[name]
    built: Place | None = None
    runs = {}
    for way in (way for way in options.way or WAYS if applies(runtime, WAYS[way])):
        stored = options.build / "bench" / "truth" / f"{name}-{way}.json"
        try:
            if not (options.cached and stored.exists()):
                stored.unlink(missing_ok=True)
                built = built or build_program(runtime, scratch / f"{name}-for-{way}")
                errors = measure(jitdump, runtime, built, WAYS[way], scratch / f"{name}-{way}",
                                 options.seconds)
                stored.parent.mkdir(parents=True, exist_ok=True)
                stored.write_text(json.dumps(errors))
            runs[way] = json.loads(stored.read_text())
            note = ", ".join(f"{function} {error:+.1f}" for function, error in runs[way].items())
        except Absent as absent:
            note = f"skipped, as {absent}"
        except Failed as failure:
            note = str(failure)
            failures.append(f"FAILED {runtime.title}, {way}")
        print(f"{name} {way}: {note}", file=sys.stderr)
    return runs


def main() -> int:
    options = _options()
    os.umask(0o022)
    failures: list[str] = []
    with tempfile.TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o755)
        scratch = (options.keep or Path(temporary)).resolve()
        jitdump = copy_jitdump(options.build, scratch)
        if options.attach:
            return attached.main(options, jitdump, scratch)
        errors = {name: _measure_runtime(name, options, jitdump, scratch, failures)
                  for name in options.runtimes or RUNTIMES}
    print(*table.by_function(errors), "", *table.misses(errors), *failures, sep="\n")
    return 1 if failures else 0


sys.exit(main())
