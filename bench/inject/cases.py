"""What is compared with what, and the targets."""

from dataclasses import dataclass, replace
from typing import Literal

MB = 1_000_000
OUTPUT = "injected.data"
Quantity = Literal["seconds", "memory", "disk"]


@dataclass(frozen=True)
class Contender:
    """In a command, JITDUMP stands for our program and INPUT for the recording."""

    name: str
    command: str
    prepare: str = ""  # runs first, untimed
    peer: bool = False
    workload: str = ""  # when not the case's
    scale: int = 1


@dataclass(frozen=True)
class Target:
    """Our median is at most `bound`, or `bound` times that of the contender named `against`."""

    quantity: Quantity
    bound: float
    against: str = ""


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    workload: str
    contenders: tuple[Contender, ...]  # ours first
    targets: tuple[Target, ...]


INJECT = Contender("jitdump", f"JITDUMP inject -i INPUT -o {OUTPUT}")
PERF = Contender("perf", f"perf inject --jit -i INPUT -o {OUTPUT}", peer=True)
SAMPLY = Contender("samply", "samply import --save-only -o profile.json.gz INPUT", peer=True)
CP = Contender("cp", f"cp --reflink=never INPUT {OUTPUT}")
REPORT = f"perf report --stdio -i {OUTPUT}"

_AT_FIRST_SIZE = (
    Case("typescript", "the TypeScript compiler compiles itself", "typescript",
         (INJECT, PERF, SAMPLY, CP),
         (Target("seconds", 1 / 50, "perf"), Target("memory", 64 * MB),
          Target("disk", 1 / 10, "perf"))),
    Case("five-copies", "five fresh copies of the compiler in one process", "five-copies",
         (INJECT, PERF, SAMPLY, CP),
         (Target("seconds", 1 / 100, "perf"),)),
    Case("all-functions", "TypeScript with --all --images function: perf's files", "typescript",
         (replace(INJECT, command=f"{INJECT.command} --all --images function"), PERF),
         (Target("seconds", 1 / 4, "perf"),)),
    Case("dwarf", "node with --call-graph dwarf,8192", "dwarf",
         (INJECT, PERF, CP),
         (Target("seconds", 1.5, "cp"), Target("memory", 64 * MB))),
    Case("one-address", "loads at one address, one in a hundred sampled", "one-address",
         (INJECT, PERF, SAMPLY),
         (Target("seconds", 1.5),)),
    Case("many-addresses", "loads at their own addresses, one in a hundred sampled",
         "many-addresses",
         (INJECT, PERF, SAMPLY),
         (Target("seconds", 1.5),)),
    # A table copied per child would make the functions that no sample hits cost ten times more.
    Case("prefork", "a server's children, one for each 250 functions, inherit its code", "prefork",
         (INJECT, replace(INJECT, name="no idle code", workload="no-idle-code"),
          replace(INJECT, name="one child", workload="one-child"), PERF),
         (Target("seconds", 1.5, "no idle code"), Target("memory", 1.5, "no idle code"))),
    Case("perf-report", "perf report on each injector's output of TypeScript", "typescript",
         (Contender("jitdump", REPORT, prepare=INJECT.command),
          Contender("perf", REPORT, prepare=PERF.command, peer=True),
          Contender("no JIT names", "perf report --stdio -i INPUT", peer=True)),
         (Target("seconds", 1 / 5, "perf"),)),
    Case("flamegraph", "from the raw TypeScript recording to a flame graph", "typescript",
         (Contender("jitdump", "JITDUMP report -i INPUT --flamegraph flame.html"), SAMPLY),
         (Target("seconds", 1 / 2, "samply"), Target("memory", 1, "samply"))),
)


def _tenfold(case: Case) -> Case:
    ours = case.contenders[0]
    return Case(f"{case.name}-x10", f"{case.title}, ten times the size", case.workload,
                (replace(ours, scale=10), replace(ours, name="first size")),
                (Target("seconds", 12, "first size"),))


_CAPPED = Case(
    "memory-cap", "3 GB under a cap of 256 MB on private memory", "dwarf",
    (replace(INJECT, command=f"prlimit --data={256 * MB} {INJECT.command}", scale=11),
     replace(CP, scale=11)),
    (Target("memory", 256 * MB),))

CASES = (*_AT_FIRST_SIZE, *map(_tenfold, _AT_FIRST_SIZE), _CAPPED)
