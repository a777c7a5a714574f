"""What is compared with what, and the targets."""

from dataclasses import dataclass, replace
from typing import Literal

from .measure import OUTPUT
from .workloads import CHECK

MB = 1_000_000
Quantity = Literal["seconds", "memory", "disk", "output_rate"]


@dataclass(frozen=True)
class Contender:
    """In a command, INPUT stands for the recording, FOLDER/ for the workload's folder, and a
    further word in capitals for one of the programs that programs.py finds."""

    name: str
    command: str
    prepare: str = ""  # runs first, untimed
    peer: bool = False
    workload: str = ""  # when not the case's
    scale: int = 1
    is_slow: bool = False  # it runs only with --slow
    fails_after_writing: bool = False  # its output counts, whatever its exit status


@dataclass(frozen=True)
class Target:
    """Our median is at most `bound`, or `bound` times that of the contender named `against`."""

    quantity: Quantity
    bound: float
    against: str = ""
    beside: str = ""  # a peer whose ratio to that one is shown too


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    workload: str
    contenders: tuple[Contender, ...]  # ours first
    targets: tuple[Target, ...]
    is_slow: bool = False  # it runs only when it is asked for
    least_rounds: int = 1  # for times that are short, or close together


INJECT = Contender("jitdump", f"JITDUMP inject -i INPUT -o {OUTPUT}")
PERF = Contender("newest perf", f"NEWEST_PERF inject --jit -i INPUT -o {OUTPUT}", peer=True)
OLD_PERF = Contender("system perf", f"perf inject --jit -i INPUT -o {OUTPUT}", peer=True)
SAMPLY = Contender("samply", "SAMPLY import --save-only -o profile.json.gz INPUT", peer=True)
CP = Contender("cp", f"cp --reflink=never INPUT {OUTPUT}")
FLAME_GRAPH = Contender("jitdump", "JITDUMP report -i INPUT --flamegraph flame.html")
PERF_REPORT = f"NEWEST_PERF report --stdio -i {OUTPUT}"
TSC = f"FOLDER/compiler/tsc.js {' '.join(CHECK)} FOLDER/small.js"
BUSY_PYTHON = "PYTHON FOLDER/busy.py"
PY_SPY = f"PY_SPY record --rate 999 -f raw -o {OUTPUT}"


def _recorded(command: str) -> Contender:
    """The first recording of a program also keeps a copy of it, which later ones find there."""
    program = command.split()[0]
    return Contender("jitdump", f"JITDUMP record -o {OUTPUT} -- {command}",
                     prepare=f"JITDUMP record -o first.data -- {program} --version")


_INJECTIONS = (
    Case("typescript", "the TypeScript compiler checks itself", "typescript",
         (INJECT, PERF, OLD_PERF, SAMPLY, CP),
         (Target("seconds", 1 / 40, PERF.name), Target("memory", 1, PERF.name),
          Target("seconds", 1 / 50, OLD_PERF.name), Target("memory", 64 * MB),
          Target("disk", 1 / 10, OLD_PERF.name)), least_rounds=7),
    Case("dwarf", "node with --call-graph dwarf,8192", "dwarf",
         (INJECT, PERF, OLD_PERF, CP),
         (Target("seconds", 1.5, "cp"), Target("memory", 64 * MB))),
    Case("one-address", "loads at one address, one in a hundred sampled", "one-address",
         (INJECT, replace(PERF, is_slow=True), SAMPLY),
         (Target("seconds", 1.5),)),
    Case("many-addresses", "loads at their own addresses, one in a hundred sampled",
         "many-addresses",
         (INJECT, replace(PERF, is_slow=True), SAMPLY),
         (Target("seconds", 1.5),)),
    # A table copied per child would make the functions that no sample hits cost ten times more.
    Case("prefork", "a server's children, one for each 250 functions, inherit its code", "prefork",
         (INJECT, replace(INJECT, name="no idle code", workload="no-idle-code"),
          replace(INJECT, name="one child", workload="one-child"), PERF),
         (Target("seconds", 1.5, "no idle code"), Target("memory", 1.5, "no idle code"))),
    Case("five-copies", "five fresh copies of the compiler in one process", "five-copies",
         (INJECT, PERF, OLD_PERF, SAMPLY, CP),
         (Target("seconds", 1 / 100, OLD_PERF.name),), is_slow=True),
    Case("all-functions", "TypeScript with --all --images function: perf's files", "typescript",
         (replace(INJECT, command=f"{INJECT.command} --all --images function"), PERF, OLD_PERF),
         (Target("seconds", 1 / 4, OLD_PERF.name),), is_slow=True),
)

_FLAME_GRAPH = Case(
    "flamegraph", "from the raw TypeScript recording to a flame graph", "typescript",
    (FLAME_GRAPH, SAMPLY),
    (Target("seconds", 1 / 3, "samply"), Target("memory", 1, "samply")), least_rounds=7)

_OTHERS = (
    Case("flamegraph-gigabyte", "from TypeScript with copied stacks to a flame graph", "gigabyte",
         (FLAME_GRAPH, SAMPLY),
         (Target("seconds", 1 / 3, "samply"),)),
    Case("unwind", "TypeScript's copied stacks become call chains", "gigabyte",
         (replace(INJECT, command=f"{INJECT.command} --unwind"),
          replace(PERF, command=f"{PERF.command} --convert-callchain")),
         (Target("seconds", 1 / 20, PERF.name), Target("memory", 128 * MB))),
    Case("memory-cap", "3 GB under a cap of 256 MB on private memory", "dwarf",
         (replace(INJECT, command=f"prlimit --data={256 * MB} {INJECT.command}", scale=10),
          replace(CP, scale=10)),
         (Target("memory", 256 * MB),)),
    Case("record-node", "recording a short TypeScript run on Node 26", "programs",
         (_recorded(f"NODE_26 {TSC}"), Contender("unprofiled", f"NODE_26 {TSC}"),
          Contender("--cpu-prof", f"NODE_26 --cpu-prof {TSC}", peer=True)),
         (Target("seconds", 1.1, "unprofiled", beside="--cpu-prof"),), least_rounds=11),
    Case("record-python", "recording a busy Python program, with whole stacks", "programs",
         (_recorded(BUSY_PYTHON), Contender("unprofiled", BUSY_PYTHON),
          Contender("py-spy", f"{PY_SPY} -- {BUSY_PYTHON}", peer=True, fails_after_writing=True),
          Contender("--nonblocking", f"{PY_SPY} --nonblocking -- {BUSY_PYTHON}", peer=True,
                    fails_after_writing=True)),
         (Target("seconds", 1, "py-spy"), Target("seconds", 1, "--nonblocking"),
          Target("output_rate", 2 * MB)), least_rounds=7),
    Case("perf-report", "perf report on each injector's output of TypeScript", "typescript",
         (Contender("jitdump", PERF_REPORT, prepare=INJECT.command),
          replace(PERF, command=PERF_REPORT, prepare=PERF.command),
          Contender("no JIT names", "NEWEST_PERF report --stdio -i INPUT", peer=True)),
         (Target("seconds", 1 / 5, PERF.name),), is_slow=True),
)


def _tenfold(case: Case, is_slow: bool = False) -> Case:
    ours = case.contenders[0]
    return Case(f"{case.name}-x10", f"{case.title}, ten times the size", case.workload,
                (replace(ours, scale=10), replace(ours, name="first size")),
                (Target("seconds", 12, "first size"),), is_slow)


def _view(name: str, arguments: str) -> Case:
    return Case(name, f"jitdump {arguments} on TypeScript", "typescript",
                (Contender("jitdump", f"JITDUMP {arguments}"),), ())


_VIEWS = (
    _view("report", "report -i INPUT"),
    _view("folded", "report --folded -i INPUT"),
    _view("pprof", "report --pprof out -i INPUT"),
    _view("firefox", "report --firefox out -i INPUT"),
    _view("compare", "compare INPUT INPUT"),
)

CASES = (*_INJECTIONS, _FLAME_GRAPH, *_OTHERS,
         *(_tenfold(case, is_slow=case.name != "prefork") for case in _INJECTIONS),
         *map(_tenfold, (_FLAME_GRAPH, *_VIEWS)))
