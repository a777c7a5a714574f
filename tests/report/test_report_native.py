"""Names from programs, libraries, their debug files and the kernel."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import line_marked, need, run
from support.recordings import (CALLCHAIN, FEATURE_HOSTNAME, KERNEL, KERNEL_CONTEXT, MMAP,
                                USER_CONTEXT, USUAL_FIELDS, Event, Recording)
from support.reports import (BASE, build_id, folded, functions_in, line_counts, list_build_id,
                             sampled_at, self_counts, summary)
from support.stories import PID, warnings_in

SOURCE = Path(__file__).with_name("program.c")
HOT_STACK = ("leaf", "middle", "innermost")


def compile_program(path, *flags, compiler="cc"):
    run(need(compiler), "-O2", "-g", "-Wl,--build-id", *flags, SOURCE, "-o", path)
    return path


@pytest.fixture
def program(tmp_path):
    return compile_program(tmp_path / "program")


def every_byte_of_leaf(program, **mapping):
    start, size = functions_in(program)["leaf"]
    return sampled_at(program, range(start, start + size), **mapping)


@pytest.fixture
def recording(program):
    made = every_byte_of_leaf(program)
    list_build_id(made, program, build_id(program))
    return made.write(program.with_name("perf.data"))


@pytest.mark.parametrize("compiler, flag", [("gcc", "-gdwarf-4"), ("gcc", "-gdwarf-5"),
                                            ("gcc", "-no-pie"), ("gcc", "-gz"), ("gcc", "-flto"),
                                            ("clang", "-gdwarf-5")])
def test_inlined_calls_and_their_lines(tmp_path, compiler, flag):
    program = compile_program(tmp_path / "program", flag, compiler=compiler)
    recording = every_byte_of_leaf(program).write(tmp_path / "perf.data")
    assert folded(recording, "--strict").most_common(1)[0][0] == HOT_STACK
    lines = line_counts(summary(recording, "--lines-of", "e"), "total")
    assert {("innermost", "program.c", line_marked(SOURCE, "the hot line")),
            ("middle", "program.c", line_marked(SOURCE, "calls innermost")),
            ("leaf", "program.c", line_marked(SOURCE, "calls middle"))} <= set(lines)
    assert list(folded(recording, "--no-inline")) == [("leaf",)]


def test_a_function_that_gcc_split_and_joined_is_one_frame(tmp_path):
    source = """void step(int);
                int leaf(int n) { if (__builtin_expect(!n, 1)) return 0;
                                  step(1); step(2); step(3); step(4); step(5); step(6); step(n); return 1; }
                int other(int n) { return leaf(n) + 1; }"""
    program = tmp_path / "library.so"
    run(need("gcc"), "-O2", "-g", "-shared", "-x", "c", "-", "-o", program, input=source)
    if "inlined_subroutine" not in run(need("readelf"), "-wi", program).stdout:
        pytest.skip("this gcc did not split the function")
    assert list(folded(every_byte_of_leaf(program).write(tmp_path / "perf.data"))) == [("leaf",)]


def test_code_that_the_linker_discarded_lends_no_lines(tmp_path):
    """Its rows stay in the table from address 0 up, and reach over the code that was kept."""
    source = tmp_path / "program.c"
    source.write_text(SOURCE.read_text() + "void unused(void) {\n" + "sink += rounds;\n" * 500 + "}")
    program = tmp_path / "program"
    run(need("cc"), "-O2", "-g", "-ffunction-sections", "-Wl,--gc-sections", source, "-o", program)
    recording = every_byte_of_leaf(program).write(tmp_path / "perf.data")
    assert HOT_STACK in folded(recording)
    lines = line_counts(summary(recording, "--lines-of", "e"), "total")
    assert max(line for _, _, line in lines) < line_marked(source, "void unused")


def split_debug_file(program, debug_file, *flags):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    run(need("objcopy"), "--only-keep-debug", program, debug_file)
    run("objcopy", "--strip-all", *flags, program)


def by_build_id(folder, program, suffix):
    digits = build_id(program).hex()
    return folder / ".build-id" / digits[:2] / (digits[2:] + suffix)


def test_a_debug_file_by_build_id(program, recording, tmp_path):
    debug_file = by_build_id(tmp_path / "debug", program, ".debug")
    split_debug_file(program, debug_file)
    assert list(folded(recording)) == [("[program]",)]
    assert HOT_STACK in folded(recording, "--debug-dir", tmp_path / "debug")
    compile_program(debug_file, "-O1")
    assert list(folded(recording, "--debug-dir", tmp_path / "debug")) == [("[program]",)]


def test_a_debug_file_by_its_link(tmp_path):
    program = compile_program(tmp_path / "program", "-Wl,--build-id=none")
    made, debug_file = every_byte_of_leaf(program), tmp_path / ".debug" / "program.debug"
    split_debug_file(program, debug_file, f"--add-gnu-debuglink={debug_file}")
    recording = made.write(tmp_path / "perf.data")
    assert HOT_STACK in folded(recording)
    compile_program(debug_file, "-O1", "-Wl,--build-id=none")
    assert list(folded(recording)) == [("[program]",)]


def test_debug_information_that_dwz_has_shared(program, recording, tmp_path):
    other = compile_program(tmp_path / "other", "-O1")
    run(need("dwz"), "-m", tmp_path / "shared.debug", program, other)
    assert HOT_STACK in folded(recording)
    (tmp_path / "shared.debug").unlink()
    os.mkfifo(tmp_path / "shared.debug")
    assert list(folded(recording, timeout=60)) == [("leaf",)]


def test_compressed_debug_information_that_dwz_has_shared(program, recording, tmp_path):
    other, shared = compile_program(tmp_path / "other", "-O1"), tmp_path / "shared.debug"
    run(need("dwz"), "-m", shared, program, other)
    plain = summary(recording, "--lines-of", "e")["lines"]
    for path in (program, shared):
        run(need("objcopy"), "--compress-debug-sections=zlib", path)
    assert HOT_STACK in folded(recording)
    assert summary(recording, "--lines-of", "e")["lines"] == plain


def test_a_relative_link_to_a_shared_file_starts_at_the_debug_file(program, recording, tmp_path):
    other = compile_program(tmp_path / "other", "-O1")
    run(need("dwz"), "-m", "shared.debug", "-M", "../shared.debug", program, other, cwd=tmp_path)
    debug_file = tmp_path / "kept" / "program.debug"
    split_debug_file(program, debug_file)
    link = by_build_id(tmp_path / "debug", program, ".debug")
    link.parent.mkdir(parents=True)
    link.symlink_to(debug_file)
    assert HOT_STACK in folded(recording, "--debug-dir", tmp_path / "debug")


@pytest.mark.parametrize("flag", ["-gdwarf-4", "-gdwarf-5"])
def test_source_files_are_named_as_addr2line_names_them(tmp_path, flag):
    (tmp_path / "src").mkdir()
    shutil.copy(SOURCE, tmp_path / "src")
    run(need("cc"), "-O2", flag, "src/program.c", "-o", "program", cwd=tmp_path)
    program = tmp_path / "program"
    (address,) = re.findall(r"^(\w+) t leaf$", run(need("nm"), program).stdout, re.M)
    expected = run(need("addr2line"), "-e", program, address).stdout.split(":")[0]
    report = summary(every_byte_of_leaf(program).write(tmp_path / "perf.data"), "--lines-of", "e")
    assert {row["file"] for row in report["lines"]} == {expected}


def assert_unnamed(recording, warning, *flags):
    report = summary(recording, "--strict", *flags, status=1)
    assert list(self_counts(report)) == ["[program]"]
    assert list(warnings_in(report)) == [warning]


def test_another_build_gives_no_names(program, recording, tmp_path):
    in_mapping = every_byte_of_leaf(program, build_id=build_id(program)).write(tmp_path / "other.data")
    assert HOT_STACK in folded(in_mapping)
    compile_program(program, "-O1")
    assert_unnamed(recording, "binary-differs")
    assert_unnamed(in_mapping, "binary-differs")
    assert_unnamed(recording, "binary-differs", "--symfs", "/")


@pytest.mark.parametrize("change", ["replaced", "rewritten"])
def test_without_a_build_id_the_file_must_be_untouched(program, tmp_path, change):
    recording = every_byte_of_leaf(program, inode=program.stat().st_ino).write(tmp_path / "perf.data")
    assert HOT_STACK in folded(recording)
    if change == "replaced":
        os.replace(shutil.copy2(program, tmp_path / "copy"), program)
    else:
        os.utime(program, (0, recording.stat().st_mtime + 5))
    assert_unnamed(recording, "binary-differs")


def test_copies_under_a_root_or_in_perfs_cache(program, recording, tmp_path):
    copy = tmp_path / "root" / program.relative_to("/")
    cached = by_build_id(Path.home() / ".debug", program, "") / "elf"
    for path in (copy, cached):
        path.parent.mkdir(parents=True)
    program.rename(copy)
    assert_unnamed(recording, "binary-missing")
    assert HOT_STACK in folded(recording, "--strict", "--symfs", tmp_path / "root")
    copy.rename(cached)
    assert HOT_STACK in folded(recording, "--strict")


def test_a_file_that_only_a_running_container_has(program, tmp_path):
    inside = tmp_path / "inside"
    inside.mkdir()
    script = f"mount -t tmpfs none {inside} && cp {program} {inside} && echo ready && read word"
    with subprocess.Popen([need("unshare"), "-rm", "sh", "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as container:
        if not container.stdout.readline():
            pytest.skip("mount namespaces are not allowed here")
        made = Recording()
        made.mmap(container.pid, BASE, 1 << 20, inside / "program", 1, build_id=build_id(program))
        made.sample(container.pid, BASE + functions_in(program)["leaf"][0], 2)
        assert list(folded(made.write(tmp_path / "perf.data"), "--no-inline")) == [("leaf",)]
    assert_unnamed(tmp_path / "perf.data", "binary-missing")


def test_a_missing_file_is_told_only_if_its_samples_are_chosen(program, tmp_path):
    made = sampled_at(tmp_path / "gone", [8, 8, 8])
    made.mmap(77, BASE, 1 << 20, program, 20, build_id=build_id(program))
    made.sample(77, BASE + functions_in(program)["leaf"][0], 21)
    recording = made.write(tmp_path / "perf.data")
    assert "binary-missing" in warnings_in(summary(recording))
    assert list(folded(recording, "--no-inline", "--strict", "-p", 77)) == [("leaf",)]


def test_a_32_bit_process_does_not_get_our_vdso(tmp_path):
    if sys.maxsize < 2**32:
        pytest.skip("needs a 64-bit host")
    made = Recording()
    made.features.update({FEATURE_HOSTNAME: made.string(os.uname().nodename),
                          FEATURE_HOSTNAME + 1: made.string(os.uname().release)})
    for pid, start in ((PID, BASE), (PID + 1, 0xF7000000)):
        made.mmap(pid, start, 0x4000, "[vdso]", 1)
        for offset in range(0, 0x4000, 8):
            made.sample(pid, start + offset, 2)
    recording = made.write(tmp_path / "perf.data")
    assert any("clock_gettime" in name for name in self_counts(summary(recording, "-p", PID)))
    assert list(self_counts(summary(recording, "-p", PID + 1))) == ["[vdso32]"]


@pytest.mark.parametrize("damage", ["a pipe", "text", "cut short"])
def test_a_path_that_holds_no_program(program, recording, damage):
    start = program.read_bytes()[:40]
    program.unlink()
    if damage == "a pipe":
        os.mkfifo(program)
    else:
        program.write_bytes(b"text" * 9000 if damage == "text" else start)
    assert_unnamed(recording, "binary-differs")


@pytest.mark.parametrize("prefix, flags", [("", []), ("", ["-fcf-protection", "-Wl,-z,ibtplt"]),
                                           ("aarch64-linux-gnu-", []),
                                           ("aarch64-linux-gnu-", ["-Wl,-z,pac-plt"]),
                                           ("aarch64-linux-gnu-", ["-no-pie", "-Wl,-z,force-bti"])])
def test_stubs_are_named_as_objdump_names_them(tmp_path, prefix, flags):
    if flags and not prefix and os.uname().machine != "x86_64":
        pytest.skip("these stubs are x86's")
    program = compile_program(tmp_path / "program", *flags, compiler=f"{prefix}gcc")
    listing = run(need(f"{prefix}objdump"), "-dF", "-j", ".plt", "-j", ".plt.sec", "-j", ".plt.got",
                  program).stdout
    stubs = dict(re.findall(r"^\w+ <(\w+@plt)> \(File Offset: (\w+)\)", listing, re.M))
    assert "raise@plt" in stubs
    offsets = [int(offset, 16) + 4 * (repeat % 2) for count, offset in enumerate(stubs.values(), 1)
               for repeat in range(count)]
    assert self_counts(summary(sampled_at(program, offsets).write(tmp_path / "perf.data"))) == {
        name: count for count, name in enumerate(stubs, 1)}


TEXT, MODULE, BPF = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000, 0xFFFFFFFFC0100000
KERNEL_ID = bytes(range(20))


def kallsyms(shift=0, module=MODULE):
    return "".join(f"{address:016x} {rest}\n" for address, rest in (
        (TEXT + shift, "T _text"), (TEXT + shift + 0x100, "t do_read"),
        (TEXT + shift + 0x200, "T entry"), (TEXT + shift + 0x300, "T _etext"),
        (module, "t probe\t[snd_pcm]"), (module + 0x80, "t play\t[snd_pcm]")))


@pytest.fixture
def kernel_recording(tmp_path):
    made = Recording(Event(USUAL_FIELDS | CALLCHAIN))
    for start, offset, path in ((TEXT, TEXT, b"[kernel.kallsyms]_text"),
                                (MODULE, 0, b"/lib/modules/6/snd-pcm.ko.xz")):
        made.sideband(MMAP, made.pack("2i3Q32s", -1, 0, start, 0x1000, offset, path), 0, 0, misc=KERNEL)
    made.sideband(17, made.pack("QI2H16s", BPF, 0x40, 1, 0, b"bpf_prog_filter"), 0, 5)
    list_build_id(made, "[kernel.kallsyms]", KERNEL_ID)
    chain = [KERNEL_CONTEXT, BPF + 8, MODULE + 0x90, TEXT + 0x200, TEXT + 0x208, USER_CONTEXT, 8]
    made.sample(PID, BPF + 8, 10, mode=KERNEL, callchain=chain)
    return made.write(tmp_path / "perf.data")


@pytest.mark.parametrize("text, names", [
    (kallsyms(), ("entry", "do_read", "play")),
    (kallsyms(shift=0x200000), ("entry", "do_read", "[snd_pcm]")),
    (kallsyms(module=MODULE - 0x40), ("entry", "do_read", "[snd_pcm]")),
    (re.sub(r"(?m)^\w+", "0" * 16, kallsyms()), ("[kernel]", "[kernel]", "[snd_pcm]")),
], ids=["same boot", "another boot", "module loaded anew", "hidden addresses"])
def test_kernel_names(kernel_recording, tmp_path, text, names):
    (tmp_path / "kallsyms").write_text(text)
    assert folded(kernel_recording, "--kallsyms", tmp_path / "kallsyms") == {
        ("[unknown]", *names, "bpf_prog_filter"): 1}


def test_another_kernel_gives_no_names_unless_perf_kept_them(kernel_recording):
    assert "another kernel" in str(warnings_in(summary(kernel_recording))["no-kernel-symbols"])
    assert list(folded(kernel_recording))[0][1:3] == ("[kernel]", "[kernel]")
    entry = Path.home() / ".debug/.build-id" / KERNEL_ID[:1].hex() / KERNEL_ID[1:].hex()
    entry.mkdir(parents=True)
    (entry / "kallsyms").write_text(kallsyms())
    assert list(folded(kernel_recording, "--strict", "--folded-marks"))[0][1] == "entry_[k]"


@pytest.mark.parametrize("age, is_named", [(0, True), (3600, False), (-3600, False)])
def test_the_samplers_recording_gets_our_vdso_if_made_in_this_boot(tmp_path, age, is_named):
    made = Recording()
    made.features[FEATURE_HOSTNAME] = made.string(os.uname().nodename)
    now, written = time.monotonic_ns(), time.time() - age
    made.mmap(PID, BASE, 0x4000, "[vdso]", now)
    for offset in range(0, 0x4000, 8):
        made.sample(PID, BASE + offset, now + 1)
    recording = made.write(tmp_path / "perf.data")
    os.utime(recording, (written, written))
    assert any("clock_gettime" in name for name in self_counts(summary(recording))) == is_named
