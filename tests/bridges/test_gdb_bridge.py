"""The bridge for GDB's JIT interface, under a runtime that does as each test tells it."""

import os
import shutil

import pytest

from support import BUILD, JITDUMP, jitdump, need, run
from support.dump_tools import findings, records
from support.perf import need_recording

GDB_JIT = BUILD / "tests" / "bridges" / "gdb_jit"
LIBRARY = BUILD / "tests" / "bridges" / "libgdb_interface.so"
COLLECTOR = BUILD / "lib" / "jitdump" / "libjitdump-collector.so"


def bridged(folder, steps):
    environment = {**os.environ, "LD_PRELOAD": COLLECTOR, "JITDUMP_RUN": folder}
    return run(GDB_JIT, *steps.split(), cwd=folder, env=environment).stdout


def stories(folder):
    """For each of the bridge's dumps, what came (+) and went (-)."""
    def told(record):
        if record["kind"] == "load":
            return ["+" + record["name"]]
        return ["-" + one["name"] for one in record.get("removed", [])]

    return sorted(" ".join(word for record in records(dump) for word in told(record))
                  for dump in folder.glob("jitted-*/jit-*.dump"))


@pytest.mark.parametrize("steps, story", [
    ("mcjit=f _exit", "+f"),
    ("orc=f", "+f"),
    ("orc=f _exit", "+f"),
    ("orc=f unmap _exit", "+f -f"),
    ("orc=waited await=waited _exit", "+waited"),
    ("writable=waited await=waited _exit", "+waited"),
    ("mcjit=f unregister unmap mcjit=g", "+f -f +g"),
    ("mcjit=f unregister rewrite", "+f -f"),
    ("mcjit=f unmap", "+f -f"),
    ("writable=waited await=waited unregister", "+waited -waited"),
    ("writable=waited await=waited unregister reuse=twin await=twin _exit",
     "+waited -waited +twin"),
    ("mcjit=f rewrite", "+f"),
    ("mcjit=f broken mcjit=g", "+f +g"),
    ("mcjit=f mcjit=g circle mcjit=h", "+f +g +h"),
    ("mcjit=f mcjit=g dangle mcjit=h", "+f +g +h"),
    (f"mcjit=f dlopen={LIBRARY} mcjit=g", "+f +g"),
    ("writable=waited await=waited unshare writable=later await=later", "+waited +later"),
    ("writable=waited await=waited pthread_exit", "+waited"),
])
def test_the_dump_follows_the_list(steps, story, tmp_path):
    bridged(tmp_path, steps)
    assert stories(tmp_path) == [story]


def test_code_that_outlives_its_entry_unchanged_keeps_its_name_as_mesas_shaders_need(tmp_path):
    bridged(tmp_path, "mcjit=f unregister mcjit=g")
    assert stories(tmp_path) == ["+f +g"]


def test_code_is_logged_once_it_is_final(tmp_path):
    bridged(tmp_path, "mcjit=f")
    [load] = records(*tmp_path.glob("*/*.dump"), "--bytes", kind="load")
    assert bytes.fromhex(load["code"]) == b"F" * 64


@pytest.mark.parametrize("steps, story", [
    ("early=late fill", "+late"),
    ("early=late fill await=late _exit", "+late"),
    ("early=late mcjit=g fill await=late _exit", "+g +late"),
    ("early=late unshare fill await=late _exit", "+late"),
    ("early=late fill unmap", "+late -late"),
    ("early=late fill=half await=late fill", "+late -late +late"),
])
def test_code_that_arrives_after_its_object_was_read_is_logged_whole(steps, story, tmp_path):
    bridged(tmp_path, steps)
    assert stories(tmp_path) == [story]
    loads = records(*tmp_path.glob("*/*.dump"), "--bytes", kind="load")
    assert bytes.fromhex(loads[-1]["code"]) == b"F" * 64


def test_code_that_never_arrives_gets_no_name(tmp_path):
    bridged(tmp_path, "early=never mcjit=g")
    assert stories(tmp_path) == ["+g"]


def test_writable_code_has_no_name_while_it_may_have_been_replaced(tmp_path):
    steps = "writable=former await=former unregister time reuse=latter await=latter"
    replaced = int(bridged(tmp_path, steps))
    [dump] = tmp_path.glob("*/*.dump")
    former, latter = records(dump, kind="load")
    [removal] = records(dump, kind="removal")
    assert former["time"] <= removal["time"] <= replaced <= latter["time"]
    assert findings(dump, status=0) == {}


def test_writable_code_is_not_named_from_before_it_was_registered(tmp_path):
    """Other code may have run there, and been unregistered before the bridge looked."""
    steps = "writable=brief unregister time reuse=successor await=successor"
    replaced = int(bridged(tmp_path, steps))
    assert records(*tmp_path.glob("*/*.dump"), kind="load")[-1]["time"] >= replaced


def test_a_record_under_that_of_another_build_logs_code_once_and_keeps_its_dump(tmp_path):
    need_recording()
    shutil.copytree(COLLECTOR.parent, tmp_path / "other" / "lib" / "jitdump")
    (tmp_path / "other" / "bin").mkdir()
    other = shutil.copy(JITDUMP, tmp_path / "other" / "bin")
    script = f'echo "$LD_PRELOAD $JAVA_TOOL_OPTIONS $JITDUMP_OFFER_JAVA"; exec {GDB_JIT} mcjit=f'
    seen = jitdump("record", "-q", "-e", "cpu-clock", "-o", "outer", other, "record", "-q",
                   "-o", "inner", "sh", "-c", script, cwd=tmp_path).stdout
    assert seen.count(COLLECTOR.name) == 1 and seen.count("-agentpath") <= 1
    assert stories(*tmp_path.glob("inner.raw/*")) == ["+f"]
    assert len(list(tmp_path.glob("outer.raw/**/jit-*.dump"))) == 1


def test_a_thread_watches_a_block_that_has_room_for_more_code(tmp_path):
    assert bridged(tmp_path, "block=f threads") == "2\n"


def test_a_child_logs_to_a_dump_of_its_own(tmp_path):
    bridged(tmp_path, "orc=f child=in_child mcjit=g")
    assert stories(tmp_path) == ["+f +g", "+f +in_child"]


def test_a_fork_under_the_sampler_while_the_list_is_watched(tmp_path):
    steps = ["writable=waited", "await=waited", "child=first", "child=second"]
    jitdump("record", "--sampler", "--", "timeout", "-sKILL", 60, GDB_JIT, *steps, cwd=tmp_path)


def test_only_the_file_that_writes_a_dump_is_left_to_itself(tmp_path):
    bridged(tmp_path, f"own-dump mcjit=f dlopen={LIBRARY} mcjit=g")
    assert stories(tmp_path) == ["+g"]


def test_a_list_that_changes_while_it_is_read(tmp_path):
    bridged(tmp_path, "mcjit=before churn mcjit=after")
    [story] = stories(tmp_path)
    words = story.split()
    assert [word for word in words if word[1:] != "churned"] == ["+before", "+after"]
    assert words.count("+churned") == words.count("-churned")
    assert findings(*tmp_path.glob("*/*.dump"), status=0) == {}


@pytest.mark.parametrize("steps", ["threads", "mcjit=f threads", "own-dump writable=f threads"])
def test_no_thread_is_started_without_need(steps, tmp_path):
    assert bridged(tmp_path, steps) == "1\n"


def test_a_debugger_still_hears_of_the_code(tmp_path):
    commands = [f"set exec-wrapper env LD_PRELOAD={COLLECTOR} JITDUMP_RUN={tmp_path}",
                "break print_thread_count", "run", "info address debugged", "continue"]
    said = run(need("gdb"), "-nx", "-batch", *(f"-ex={one}" for one in commands), "--args", GDB_JIT,
               "orc=debugged", "threads", cwd=tmp_path).stdout
    assert 'Symbol "debugged" is at' in said and "exited normally" in said
    assert stories(tmp_path) == ["+debugged"]
