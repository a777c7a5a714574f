"""The inputs, built once: each is a folder with perf.data and one dump, or with a program."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from . import formats, synthetic
from .repeat import repeat

HERE = Path(__file__).resolve().parent
TYPESCRIPT = "typescript@5.6.3"
MILLION = 1_000_000
USUAL_RATE = 499
GIGABYTE_SAMPLES = 120_000
CHECK = ("--allowJs", "--checkJs", "--noEmit")
COPY_STACKS = ("--call-graph", "dwarf,8192", "--mmap-pages", "32M")


class Unavailable(Exception):
    """This machine cannot build a workload."""


@dataclass(frozen=True)
class Workload:
    folder: Path

    @property
    def recording(self) -> Path:
        return self.folder / "perf.data"

    @property
    def dump(self) -> Path:
        return next(self.folder.glob("jit-*.dump"))

    @property
    def files(self) -> list[Path]:
        return [path for path in self.folder.iterdir() if path.is_file()]

    @property
    def description(self) -> str:
        return (self.folder / "description").read_text()

    def count_samples(self) -> int:
        with formats.mapped(self.recording) as recording:
            return sum(kind == formats.SAMPLE for kind, _, _ in formats.recording_records(recording))

    def describe(self) -> str:
        if not self.recording.exists():
            return "recorded as it runs"
        with formats.mapped(self.dump) as dump:
            loads = sum(record[0] == formats.LOAD for record in formats.dump_records(dump))
            return (f"{loads:,} functions in {len(dump) / MILLION:,.0f} MB, "
                    f"{self.count_samples():,} samples in "
                    f"{self.recording.stat().st_size / MILLION:,.0f} MB")


def _run(folder: Path, *command: str | Path) -> None:
    if not shutil.which(command[0]):
        raise Unavailable(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, errors="replace", check=False)
    if done.returncode:
        raise Unavailable(f"{command[0]} failed: {done.stdout[-1000:]}")


def _record_node(folder: Path, perf_flags: list[str], *arguments: str | Path) -> None:
    _run(folder, "perf", "record", "-N", "-k", "mono", "-e", "cpu-clock:u", "-o", "perf.data",
         "--user-callchains", *perf_flags, "--",
         "node", "--perf-prof", "--interpreted-frames-native-stack", *arguments)
    for log in folder.glob("isolate-*.log"):
        log.unlink()


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def get(self, name: str, scale: int = 1) -> Workload:
        workload = Workload(self.root / (name if scale == 1 else f"{name}-x{scale}"))
        # A recording names its dump by absolute path, so a folder that was moved is built again.
        stamp = workload.folder / "built-at"
        if not stamp.exists() or stamp.read_text() != str(workload.folder):
            print(f"Building {workload.folder}", file=sys.stderr)
            shutil.rmtree(workload.folder, ignore_errors=True)
            workload.folder.mkdir(parents=True)
            self._build(name, scale, workload.folder)
            (workload.folder / "description").write_text(workload.describe())
            stamp.write_text(str(workload.folder))
        return workload

    def _build(self, name: str, scale: int, folder: Path) -> None:
        if name in ("one-address", "many-addresses"):
            synthetic.many_loads(folder, MILLION * scale, 0 if name == "one-address" else 64)
        elif name in ("prefork", "one-child"):
            synthetic.prefork(folder, 50_000 * scale, 200 * scale if name == "prefork" else 1)
        elif name == "no-idle-code":
            synthetic.prefork(folder, 5_000 * scale, 200 * scale, sampled_one_in=1)
        elif scale > 1:
            original = self.get(name)
            repeat(original.recording, original.dump, folder, scale)
        elif name == "programs":
            self._gather_programs(folder)
        elif name == "dwarf":
            _record_node(folder, ["-F", "3999", *COPY_STACKS], HERE / "busy.js",
                         folder / "perf.data", str(300 * MILLION))
        elif name == "gigabyte":
            # The rate that gives a gigabyte depends on how long this machine takes.
            rate = USUAL_RATE * GIGABYTE_SAMPLES // self.get("typescript").count_samples()
            self._record_typescript(folder, ["-F", str(rate), *COPY_STACKS], 1)
        else:
            copies = {"typescript": 1, "five-copies": 5}[name]
            self._record_typescript(folder, ["-F", str(USUAL_RATE), "-g"], copies)

    def _compiler(self) -> Path:
        compiler = self.root / "npm" / "node_modules" / "typescript" / "lib" / "tsc.js"
        if not compiler.exists():
            _run(self.root, "npm", "install", "--no-audit", "--prefix", "npm", TYPESCRIPT)
        return compiler

    def _record_typescript(self, folder: Path, perf_flags: list[str], copies: int) -> None:
        # The compiler skips JavaScript that lies under node_modules.
        source = shutil.copy(self._compiler(), folder)
        _record_node(folder, perf_flags, HERE / "copies.js", str(copies), self._compiler(),
                     *CHECK, source)

    def _gather_programs(self, folder: Path) -> None:
        """With one line to check, the compiler's time goes to its own declarations."""
        (folder / "compiler").symlink_to(self._compiler().parent)
        (folder / "small.js").write_text("console.log(1);\n")
        shutil.copy(HERE / "busy.py", folder)
