"""Profiles one program in one way, and compares the profile with what the program measured."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import plan
from .place import NOBODY, Absent, Failed, Place, find
from .runtimes import Runtime


@dataclass(frozen=True)
class Way:
    as_root: bool = False
    flags: tuple[str, ...] = ()
    by_peer: bool = False
    wall_clock: bool = False


WAYS = {
    "root": Way(as_root=True),
    "user": Way(),
    "root-sampler": Way(as_root=True, flags=("--sampler",)),
    "user-sampler": Way(flags=("--sampler",)),
    "root-wall": Way(as_root=True, flags=("--wall-clock",), wall_clock=True),
    "user-wall": Way(flags=("--wall-clock",), wall_clock=True),
    "peer": Way(by_peer=True),
    "peer-wall": Way(by_peer=True, wall_clock=True),
}


def applies(runtime: Runtime, way: Way) -> bool:
    if way.wall_clock and "waiting" not in runtime.functions:
        return False
    if way.by_peer:
        return runtime.peer is not None and (runtime.peer.samples_waits or not way.wall_clock)
    return True


def copy_jitdump(build: Path, folder: Path) -> Path:
    """Another user may be unable to reach the build itself."""
    for part in "bin", "lib":
        shutil.copytree(build / part, folder / part, symlinks=True)
    return folder / "bin" / "jitdump"


def build_program(runtime: Runtime, folder: Path) -> Place:
    path = Path(find(*runtime.candidates))
    place = Place(Path(__file__).with_name("programs")).copy(folder, None)
    runtime.build(place, path)
    return place


def measure(jitdump: Path, runtime: Runtime, built: Place, way: Way, folder: Path,
            seconds: float) -> dict[str, float]:
    """Each function's error, in points."""
    is_root = os.geteuid() == 0
    if way.as_root and not is_root:
        raise Absent("this needs root")
    place = built.copy(folder, NOBODY if is_root and not (way.as_root or way.by_peer) else None)
    command = [find(*runtime.candidates), *runtime.arguments.split()]
    arguments = plan.arguments(runtime.functions, way.wall_clock, seconds)
    if way.by_peer and runtime.peer:
        output, stacks = runtime.peer.profile(place, command, arguments)
        stacks = plan.in_nanoseconds(plan.spent(output), stacks)
    else:
        output = place.run(jitdump, "record", *way.flags, "--", *command, *arguments)
        stacks = plan.read_folded(place.run(jitdump, "report", "--folded", "--folded-count=period"))
    truth = plan.spent(output)
    if set(truth) != {block.partition(":")[0] for block in arguments[1:]}:
        raise Failed(f"the program did not finish its plan: {output[-1000:]}")
    return plan.errors(truth, stacks)
