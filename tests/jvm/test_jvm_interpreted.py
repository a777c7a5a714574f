"""Interpreted methods, judged by the CPU time that the program measures for itself."""

import re
import zipfile
from pathlib import Path

import pytest

from support import jitdump, need, run
from support.perf import leaf_counts, script
from support.reports import CUT, folded
from support.runtimes import JVM_AGENT, needs_plain_jvm_agent, newest_java

pytestmark = [needs_plain_jvm_agent,
              pytest.mark.skipif(run("uname", "-m").stdout != "x86_64\n",
                                 reason="the agent knows the interpreter of x86-64 only")]
DESCENDS = "Costs.descends(int, long)"
# Everything but the two innermost methods stays interpreted, as it would if called more seldom.
SELDOM_CALLED = [f"-XX:CompileCommand={command}" for command in (
    "quiet", "exclude,Costs::calls*", "exclude,Costs::descends", "exclude,Costs::loops")]


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    run(need("javac"), "-d", folder,
        *(Path(__file__).with_name(f"{name}.java") for name in ("Costs", "Reuse", "Parked")))
    with zipfile.ZipFile(folder / "reuse.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Reuse\nCan-Redefine-Classes: true\n"
                                             "Can-Retransform-Classes: true\n")
    return folder


@pytest.fixture(params=["installed", "jdk25"])
def java(request, classes):
    program = newest_java() if request.param == "jdk25" else need("java")
    return [program, "-XX:+UseSerialGC", "-cp", classes]


def record(folder, *command, flags=()):
    """Gives what the command printed, and its recording."""
    done = jitdump("record", "-q", *flags, "--", *command, cwd=folder)
    return done.stdout, folder / "perf.jit.data"


def total(stacks, name):
    return sum(count for stack, count in stacks.items() if name in stack)


# The sampler may get only one sample for each tick of the kernel's clock.
@pytest.mark.parametrize("flags, margin", [([], 0.03), (["--sampler"], 0.08)],
                         ids=["perf", "sampler"])
@pytest.mark.slow
def test_each_total_is_what_the_method_took(java, tmp_path, flags, margin):
    printed, recording = record(tmp_path, *java, *SELDOM_CALLED, "Costs", 10, flags=flags)
    truth = {name: int(time) for time, name in re.findall(r"(\d+) (.*)", printed)}
    stacks = folded(recording)
    found = {name: total(stacks, name) for name in truth}
    assert len(truth) == 5
    for name, time in truth.items():
        assert found[name] / sum(found.values()) == pytest.approx(time / sum(truth.values()),
                                                                  abs=margin), name
    deepest = [stack for stack in stacks if stack[-1] == "Costs.kernel(long)"]
    assert deepest
    for stack in deepest:
        assert stack.count(DESCENDS) == 301 and "Costs.main(String[])" in stack
    # Neither an adapter nor a method that has yet to make its frame may hide the caller.
    for stack in stacks:
        if "Costs.tiny(long)" in stack:
            assert "Costs.callsTiny(long)" in stack and CUT not in stack
    assert leaf_counts(recording)["Costs.loops(long)"] > 0.8 * found["Costs.loops(long)"]


@pytest.mark.parametrize("redefines", [False, True], ids=["unloaded", "redefined"])
def test_a_method_in_the_place_of_another_has_its_own_name(java, classes, tmp_path, redefines):
    agent = [f"-javaagent:{classes}/reuse.jar"] * redefines
    _, recording = record(tmp_path, *java, "-Xint", *agent, "Reuse", flags=["-e", "cpu-clock"])
    whole = unnamed = 0
    for sample in script(recording, "-F", "comm,ip,sym", "--no-inline").strip().split("\n\n"):
        thread, *frames = (line.split()[-1] for line in sample.splitlines())
        if thread.startswith("Chain"):
            expected = [f"Reuse${thread}.{name}()" for name in ("run", "first", "second", "third")]
            methods = [frame for frame in reversed(frames) if frame.startswith("Reuse")]
            assert methods == expected[:len(methods)]
            whole += methods == expected
            unnamed += "Interpreter" in frames
    assert whole > 50 and unnamed < whole / 10
    (dump,) = tmp_path.glob("*.raw/**/jit-*.dump")
    places = re.findall(r"(0x4000\w{12}).* name=Reuse\$Chain", jitdump("show", dump).stdout)
    assert len(set(places)) < len(places), "no method took the place of another"


@pytest.mark.parametrize("flags, line", [([], "ja''va"), (["--sampler"], "${JAVA_HOME:+}java")],
                         ids=["perf", "sampler"])
def test_a_jvm_behind_a_script(classes, tmp_path, flags, line):
    launcher = tmp_path / "launch"
    launcher.write_text(f"#!/bin/sh\nexec {line} \"$@\"\n")
    launcher.chmod(0o755)
    _, recording = record(tmp_path, launcher, "-cp", classes, *SELDOM_CALLED, "Costs", 4,
                          flags=flags)
    assert total(folded(recording), "Costs.loops(long)") > 5


def test_virtual_threads_keep_their_methods(classes, tmp_path):
    _, recording = record(tmp_path, newest_java(), "-Xint", "-cp", classes, "Parked",
                          flags=["-e", "cpu-clock"])
    inner = {stack: count for stack, count in folded(recording).items()
             if "Parked$Late.inner()" in stack}
    assert total(inner, "Parked.outer()") == sum(inner.values()) > 50


def test_stand_ins_do_not_count_as_code(classes, tmp_path):
    done = run(need("java"), "-Xint", "-Xcheck:jni", f"-agentpath:{JVM_AGENT}=verbose,stacks",
               "-cp", classes, "Costs", 0, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("", "")
    (dump,) = tmp_path.glob("*/jit-*.dump")
    jitdump("check", "--strict", dump)
    assert f"name={DESCENDS}" in jitdump("show", dump).stdout
    assert DESCENDS not in jitdump("stats", "--top", 100_000, dump).stdout
    assert DESCENDS not in jitdump("extract", "--match", "Costs|flush_icache", "-o", "out", dump,
                                   cwd=tmp_path).stdout


@pytest.mark.parametrize("flags, is_said", [([], False), (["--call-graph", "fp"], True)])
def test_the_report_says_when_they_have_no_names(classes, tmp_path, flags, is_said):
    _, recording = record(tmp_path, need("java"), "-cp", classes, *SELDOM_CALLED, "Costs", 3,
                          flags=flags)
    assert ("Not shown: Java's interpreted" in jitdump("report", "-i", recording).stdout) == is_said
