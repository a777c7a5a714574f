"""What the names that real runtimes logged say of their functions."""

import pytest

from support.made_runs import made_run
from support.recordings import CALLCHAIN, USUAL_FIELDS, Event
from support.reports import summary
from support.stories import PID, Story

STDLIB = "/usr/lib/python3.13"
# Each logged name, and its readable name, file, line, tier and category.
NAMES = {
    "JS:~get size /my app/a.js:3:21": ("get size", "/my app/a.js", 3, "interpreted", "user"),
    "JS:^ /a.js:3:50": ("(anonymous)", "/a.js", 3, "baseline", "user"),
    "JS:o+ /a.js:1:1": ("(top level)", "/a.js", 1, "mid-tier", "user"),
    "JS:*'resolve node:path:1244:10": ("resolve", "node:path", 1244, "optimised", "library"),
    "JS:other-thing-7-liftoff": ("other-thing", None, 0, "baseline", "user"),
    "JS:wasm-function[0]-0-turbofan": ("wasm-function[0]", None, 0, "optimised", "user"),
    "Builtin:LoadIC": (None, None, 0, None, "runtime"),
    "RegExp.< src: '[0-9]+x?' flags: ''": (None, None, 0, None, "runtime"),
    "BytecodeHandler:Wide": (None, None, 0, None, "interpreter"),
    "JSC-Baseline: add#CJrRja": ("add", None, 0, "baseline", "user"),
    "JSC-DFG: #BgrzNp": ("(anonymous)#BgrzNp", None, 0, "mid-tier", "user"),
    "JSC-WasmOMG: .wasm-function[1]#CO3btJ": ("wasm-function[1]", None, 0, "optimised", "user"),
    "JSC-YarrJIT: /#x/": (None, None, 0, None, "runtime"),
    "int32 [Hot] Hot::Fib(int32)[OptimizedTier1OSR]": (
        "Hot.Fib(int32)",
        None,
        0,
        "optimised",
        "user",
    ),
    "instance void [W] Demo.Box`1[System.__Canon]::Add(!0,int32&)[QuickJitted]": (
        "Demo.Box.Add(!0, int32&)",
        None,
        0,
        "baseline",
        "user",
    ),
    "int32 [W] Demo.W+<>c::Encode(class [System.Collections]System.Collections.Generic.Dictionary`2"
    "<string,int32[]>,valuetype Demo.W/Item)[InstrumentedTier]": (
        "Demo.W.<>c.Encode(Dictionary<string, int32[]>, Item)",
        None,
        0,
        "baseline",
        "user",
    ),
    "instance void [System.Private.CoreLib] System.Guid::.ctor(string)[PreJIT]": (
        "System.Guid..ctor(string)",
        None,
        0,
        "precompiled",
        "library",
    ),
    "py::Shop.add:/srv/a:b.py": ("Shop.add", "/srv/a:b.py", 0, "interpreted", "user"),
    f"py::dumps:{STDLIB}/json/a.py": ("dumps", f"{STDLIB}/json/a.py", 0, "interpreted", "library"),
    f"py::get:{STDLIB}/site-packages/a.py": (
        "get",
        f"{STDLIB}/site-packages/a.py",
        0,
        "interpreted",
        "user",
    ),
    "julia_sort_all!_1234": ("sort_all!", None, 0, "optimised", "user"),
    "jfptr_sort_all!_1235": (None, None, 0, None, "runtime"),
    "demo.W.crunch(int)": (None, None, 0, "compiled", "user"),
    "java.util.HashMap.get(Object)": (None, None, 0, "compiled", "library"),
    "Ldemo/Hot;fib(I)I": ("demo.Hot.fib", None, 0, "compiled", "user"),
    "TRACE-3$hotFib$5": ("hotFib", None, 0, "optimised", "user"),
    "JIT$$assign_cv": (None, None, 0, None, "runtime"),
    "hot:fib/1": (None, None, 0, "compiled", "user"),
}


def test_each_runtimes_spelling(tmp_path):
    rows = summary(made_run(tmp_path / "run", dict.fromkeys(NAMES, 1)).input)["functions"]
    assert {
        row["name"]: (
            *(row["definition"][key] for key in ("name", "file", "line")),
            next(iter(row["tiers"]), None),
            row["definition"]["category"],
        )
        for row in rows
    } == {logged: (name or logged, *rest) for logged, (name, *rest) in NAMES.items()}


@pytest.mark.parametrize(
    "first, second, are_one",
    [
        ("JS:~f /a.js:3:21", "JS:o*f /a.js:3:21", True),
        ("JS:* /a.js:3:21", "JS:* /a.js:3:50", False),
        ("JS:f-7-liftoff", "JS:f-7-turbofan", True),
        ("JS:f-7-liftoff", "JS:f-8-liftoff", False),
        ("JSC-DFG: add#CJrRja", "JSC-FTL: add#CJrRja", True),
        ("JSC-DFG: add#CJrRja", "JSC-DFG: add#EpwAuS", False),
        (
            "void [W] A`1[int32]::F()[QuickJitted]",
            "void [W] A`1[System.__Canon]::F()[Optimized]",
            True,
        ),
        ("void [W] A::F()[Optimized]", "void [W] A::F(int32)[Optimized]", False),
        ("void [W] A::F()[Optimized]", "void [X] A::F()[Optimized]", False),
        ("py::f:/a.py", "py::f:/b.py", False),
    ],
)
def test_which_names_are_one_function(tmp_path, first, second, are_one):
    rows = summary(made_run(tmp_path / "run", {first: 2, second: 1}).input, "--merge-tiers")[
        "functions"
    ]
    assert [row["self"]["samples"] for row in rows] == ([3] if are_one else [2, 1])


def test_julias_methods_are_told_apart_by_their_first_line(story):
    process = story.start()
    for number, (line, file) in enumerate(
        [(4, "/w.jl"), (4, "/w.jl"), (9, "/w.jl"), (7, "./sort.jl")]
    ):
        process.lines(0x100 * number, [(0, line, file), (4, 88, "./int.jl")])
        process.run(f"julia_crunch_{number}", 0x100 * number)
    story.inject()
    for recording in (story.input, story.output):
        assert [
            (*row["definition"].values(), row["self"]["samples"])
            for row in summary(recording, "--merge-tiers")["functions"]
        ] == [
            ("crunch", "/w.jl", 4, "user", 2),
            ("crunch", "/w.jl", 9, "user", 1),
            ("crunch", "./sort.jl", 7, "library", 1),
        ]


@pytest.mark.parametrize(
    "library, stub, thread",
    [("/jdk/libjvm.so", "runtime", "compiling"), ("/lib/libother.so", "user", "compiled code")],
)
def test_stubs_and_threads_are_known_only_where_their_runtime_runs(tmp_path, library, stub, thread):
    story = Story(tmp_path, "grouped", Event(USUAL_FIELDS | CALLCHAIN))
    process = story.start()
    story.recording.mmap(PID, 0x5500_0000_0000, 0x1000, library, story.tick())
    story.recording.comm(PID, "C2 CompilerThre", story.tick(), tid=PID + 1)
    process.load("vtable stub", 0x100)
    process.sample(0x108, None, tid=PID + 1)
    report = summary(story.write())
    assert report["functions"][0]["definition"]["category"] == stub
    assert report["activities"][thread] == report["total"]
