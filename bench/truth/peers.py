"""The runtimes' own profilers: how to run each, and how to read what it writes."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from . import nettrace
from .place import Place, find
from .plan import Stacks, read_folded

# Given a place, a command and the program's arguments: the program's output, and its profile.
Profiler = Callable[[Place, list[str], list[str]], tuple[str, Stacks]]


@dataclass(frozen=True)
class Peer:
    title: str
    profile: Profiler
    samples_waits: bool = True


def _cpu_prof(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    output = place.run(command[0], "--cpu-prof", "--cpu-prof-name=peer.json", *command[1:], *plan)
    profile = json.loads(place.read("peer.json"))
    names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
    parents = {child: node["id"] for node in profile["nodes"] for child in node.get("children", ())}

    def stack(node: int) -> str:
        return f"{stack(parents[node])};{names[node]}" if node in parents else ""

    return output, Counter(map(stack, profile["samples"]))


def _py_spy(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    idle = ["--idle"] if plan[0] == "wall" else []
    # py-spy can fail to collect its child, after it has written the profile.
    output = place.run(find("pyspy/bin/py-spy", "py-spy"), "record", "--format=raw", *idle,
                       "--output=peer.folded", "--", *command, *plan, check=False)
    return output, read_folded(place.read("peer.folded"))


def _jfr(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    output = place.run(command[0], "-XX:StartFlightRecording=filename=peer.jfr,settings=profile",
                       "-XX:FlightRecorderOptions=stackdepth=256", *command[1:], *plan)
    stacks: Counter[str] = Counter()
    for event, milliseconds in ("jdk.ExecutionSample", 10), ("jdk.NativeMethodSample", 20):
        text = place.run(command[0].removesuffix("java") + "jfr", "print", "--stack-depth", "256",
                         "--events", event, "peer.jfr")
        for sample in text.split(event)[1:]:
            stacks[";".join(reversed(sample.partition("stackTrace")[2].split()))] += milliseconds
    return output, stacks


def _event_pipe(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    output = place.run("env", "DOTNET_EnableEventPipe=1",
                       "DOTNET_EventPipeOutputPath=peer.nettrace", *command, *plan)
    return output, nettrace.read((place.folder / "peer.nettrace").read_bytes())


def _excimer(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    extension = find("excimer/excimer.so", "/usr/lib/php/*/excimer.so")
    output = place.run(*command[:-1], f"-dextension={extension}", "with_excimer.php", *plan)
    return output, read_folded(place.read("peer.folded"))


def _julia_profile(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    output = place.run(*command[:-1], "with_profile.jl", *plan)
    return output, read_folded(place.read("peer.folded"))


def _jit_p(place: Place, command: list[str], plan: list[str]) -> tuple[str, Stacks]:
    output = place.run(command[0], "-jp=fGi1,peer.folded", *command[1:], *plan)
    return output, read_folded(place.read("peer.folded"))


CPU_PROF = Peer("--cpu-prof", _cpu_prof)
PY_SPY = Peer("py-spy", _py_spy)
JFR = Peer("JFR", _jfr, samples_waits=False)
EVENT_PIPE = Peer("EventPipe", _event_pipe)
EXCIMER = Peer("Excimer", _excimer)
JULIA_PROFILE = Peer("Profile", _julia_profile)
JIT_P = Peer("-jp", _jit_p, samples_waits=False)
