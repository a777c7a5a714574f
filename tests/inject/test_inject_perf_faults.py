"""Twenty-five things that `perf inject --jit` gets wrong, and we do not."""

import os
from pathlib import Path

import pytest

from support import jitdump, need, run
from support import recordings as perfdata
from support.dumps import EM_AARCH64
from support.frames import COPIED_STACKS, SIZE, chain, needs_x86_64, sample_stack
from support.images import ADDR2LINES, source_frames, symbols
from support.perf import leaf_names, perf, source_lines, stacks
from support.recordings import Contents, Event
from support.scripted_jit import assert_named, container, record_jit
from support.stories import PID, Story, images_of, inject, warnings_in

V8 = 0xDEADBEEF


def check_for_real(story, words, *flags, **options):
    printed = record_jit(story.folder, words, *flags, **options)
    try:
        inject(story.input, story.output, story.images)
        assert_named(story.output, words)
    finally:
        for perf_map in printed.split():
            os.unlink(perf_map)


def places(story):
    story.check()
    return [place for _, place in source_lines(story.output)]


def build_ids(story):
    story.inject("-b")
    return sorted(perf("buildid-list", "-i", story.output).stdout.split()[::2])


def test_01_a_compressed_recording_is_injected(story):
    check_for_real(story, "private load=a run=a", "-z")
    assert perfdata.COMPRESSED in Contents(story.output).stored_kinds


def test_02_an_exited_process_in_a_pid_namespace_is_injected(story):
    check_for_real(story, "private load=a run=a", wrapper=container())


def test_03_a_threads_directory_gives_a_readable_output(story):
    check_for_real(story, "private load=a run=a", "--threads")


def test_04_a_missing_or_bad_dump_or_another_clock_does_not_abort(story):
    story.start(PID + 1, stored=False).sample(0x100, None)
    story.start(PID + 2, version=9).sample(0x100, None)
    story.start(PID + 3, clock=lambda time: time + 10**18).run("on another clock", 0x100)
    story.start().run("sound", 0x100)
    warnings = warnings_in(story.check(status=1))
    assert set(warnings) == {"dump-missing", "dump-refused", "clock-estimated"}
    assert warnings["dump-missing"][0]["file"].endswith(f"jit-{PID + 1}.dump")


def test_05_an_image_that_cannot_be_written_is_a_failure(story):
    story.start().run("f", 0x100)
    done = jitdump("inject", "--images", story.images, "--image-dir", story.write(), status=2,
                   cwd=story.folder)
    assert str(story.input) in done.stderr and not story.output.exists()


def test_06_the_same_bytes_under_a_new_name_get_the_new_name_from_the_cache(story):
    process = story.start()
    process.run("old", 0x100)
    process.run("new", 0x100)
    story.inject("--buildid-cache")
    for image in images_of(story.output):
        image.unlink()
    assert leaf_names(story.output) == ["old", "new"]


def test_07_a_build_id_is_a_hash_of_lines_and_unwinding_data_too(tmp_path_factory, images):
    def ids(line=1, rules=b""):
        story = Story(tmp_path_factory.mktemp("run"), images)
        process = story.start()
        process.lines(0x100, [(0, line, "a.js")])
        process.dump.unwind_x86_64(0x40, rules)
        process.run("f", 0x100)
        (only,) = build_ids(story)
        return only

    assert ids() == ids() and len({ids(), ids(line=2), ids(rules=b"\x41\x0e\x10")}) == 3


def test_08_code_known_only_from_a_perf_map_keeps_its_name(story):
    check_for_real(story, "private load=a mapfile=mapped run=a run=mapped protect run=mapped run=a")


def test_09_mprotect_in_a_forked_child_hides_no_inherited_code(story):
    check_for_real(story, "private load=a fork protect run=a exit")


@needs_x86_64
@pytest.mark.parametrize("order", [1, -1], ids=["upwards", "downwards"])
def test_10_unwinding_data_covers_no_neighbour(tmp_path, images, order):
    story = Story(tmp_path, images, Event(COPIED_STACKS))
    process, functions = story.start(), chain(SIZE + 64)
    for function in functions[::order]:
        function.load(process)
    sample_stack(process, functions)
    story.inject()
    assert stacks(story.output) == story.expected


@needs_x86_64
def test_11_a_moved_function_can_be_unwound(tmp_path, images):
    story = Story(tmp_path, images, Event(COPIED_STACKS))
    process, functions = story.start(), chain(0x200)
    for function in functions:
        function.load(process)
    process.move(2, functions[1].place, 0x9000, SIZE)
    functions[1].place = 0x9000
    sample_stack(process, functions)
    story.inject()
    assert stacks(story.output) == story.expected


@needs_x86_64
def test_12_libdw_unwinds_wherever_the_dump_lies(tmp_path, images, libdw_reader):
    story = Story(tmp_path, images, Event(COPIED_STACKS))
    process, functions = story.start(), chain(0x200)
    for function in functions:
        function.load(process)
    sample_stack(process, functions)
    story.inject()
    assert stacks(story.output, program=libdw_reader) == story.expected


def test_13_the_last_debug_entry_covers_the_rest_of_the_code(story):
    process = story.start()
    process.lines(0x100, [(0, 1, "/a.js"), (8, 2, "/a.js")])
    process.run("f", 0x100)
    process.sample(0x13F, "f")
    assert places(story) == ["/a.js:2", "/a.js:2"]


def test_14_debug_records_bind_by_address(story):
    process = story.start()
    process.lines(0x100, [(0, 1, "/a.js")])
    process.lines(0x200, [(0, 2, "/b.js")])
    process.run("a", 0x100)
    process.run("b", 0x200)
    assert places(story) == ["/a.js:1", "/b.js:2"]


@pytest.mark.parametrize("program", ADDR2LINES)
def test_15_every_addr2line_finds_the_lines(story, program):
    process = story.start()
    process.lines(0x100, [(0, 7, "/a.js")])
    process.run("f", 0x100)
    story.inject()
    (image,) = images_of(story.output)
    assert source_frames(program, image, [symbols(image)["f"][0] + 8]) == [[("f", "/a.js", 7)]]


def test_16_v8s_bias_is_undone_and_columns_are_kept(story):
    process = story.start(pad=V8)
    process.lines(0x100, [(64, 1, "/a.js", 5), (72, 2, "/a.js", 9)])
    process.run("f", 0x100)
    assert places(story) == ["/a.js:2"]
    (image,) = images_of(story.output)
    assert "/a.js:2:9" in run(need("eu-addr2line"), "-e", image, hex(symbols(image)["f"][0] + 8)).stdout


def test_17_node_20s_damaged_file_names_derail_nothing(story):
    file = "/srv/app/node20/hot.js"
    damaged = b"\\'\x02\0\0\0\0\0;\xd4\x86\x01\xb0\x8a\x19\xf4" + file.encode()[16:]
    process = story.start(pad=V8)
    process.lines(0x100, [(64 + 4 * n, 10 + n, damaged) for n in range(5)], align=8)
    process.run(f"JS:*hot {file}:3:21", 0x100)
    assert places(story) == [f"{file}:12"]


def test_18_records_after_a_close_are_used_and_padding_shifts_no_code(story):
    code = bytes(range(1, 30))
    process = story.start()
    process.dump.close()
    process.run("f", 0x100, code=code, pad_after=5)
    assert set(warnings_in(story.check())) == {"after-close", "padded-load"}
    (image,) = images_of(story.output)
    assert image.read_bytes().index(code) == symbols(image)["f"][0]


def test_19_a_repeated_marker_or_index_changes_no_name(story):
    process = story.start()
    process.run("first", 0x100, index=1)
    process.mark(story.folder / f"jit-{PID}.dump")
    process.run("second", 0x200, index=1)
    process.sample(0x100, "first")
    assert story.check()["functions"]["loaded"] == 2
    assert sum(path.endswith(".so") for path in Contents(story.output).mapped_paths()) == 2


def test_20_without_sample_times_the_last_load_does_not_get_them_all(story):
    record_jit(story.folder, "private load=a1 run=a1 load=a2 run=a2 load=b run=b", "--no-timestamp",
               "--per-thread")
    assert "no-times" in warnings_in(inject(story.input, story.output, story.images))
    assert {"a1", "a2", "b"} & set(leaf_names(story.output)) == {"b"}


def test_21_functions_that_were_not_sampled_cost_no_file(story):
    process = story.start()
    for number in range(20_000):
        process.load(f"f{number}", 16 * number, 16)
    for number in range(0, 20_000, 2000):
        process.sample(16 * number, f"f{number}")
    story.check()
    assert len(images_of(story.output)) == {"grouped": 1, "function": 10}[story.images]
    assert not list(Path.home().glob(".debug/**/*.so"))


def test_22_rounds_are_kept(story):
    process = story.start()
    for number in range(50):
        process.run(f"f{number}", 0x100)
        story.recording.round()
    story.check()
    assert len(Contents(story.output).of(perfdata.FINISHED_ROUND)) == 50


def test_23_a_recording_from_another_machine_gets_its_own_architecture(tmp_path_factory, images):
    story = Story(tmp_path_factory.mktemp("recording"), images, arch="aarch64")
    dump = tmp_path_factory.mktemp("dumps") / f"jit-{PID}.dump"
    story.start(stored=dump, recorded=f"/srv/app/{dump.name}", machine=EM_AARCH64).run("f", 0x100)
    story.check("--dump-dir", dump.parent)
    assert "AArch64" in run(need("readelf"), "-h", *images_of(story.output)).stdout


def test_24_unwinding_data_without_a_header_sticks_to_no_later_load(story):
    process = story.start()
    offset = process.dump.unwind_x86_64(0x40)
    frames = bytes(process.dump.data[offset + 40:][:process.dump.data[offset + 16] - 20])
    del process.dump.data[offset:]
    process.dump.unwind(frames, header=b"")
    process.run("with", 0x100)
    process.run("without", 0x200)
    story.check()
    assert run(need("readelf"), "-wf", *images_of(story.output)).stdout.count(" FDE ") == 1


def test_24_time_without_tid_gives_well_formed_records(tmp_path, images):
    story = Story(tmp_path, images, Event(perfdata.IP | perfdata.TIME))
    story.start().run("f", 0x100)
    story.inject("--all")
    shown = perf("script", "-i", story.output, "-D").stdout.splitlines()
    (line,) = (line for line in shown if "PERF_RECORD_MMAP2" in line and ".images" in line)
    assert line.startswith(f"{story.now - 10**6} ")


def test_25_the_recordings_command_line_is_kept(story):
    story.start().run("f", 0x100)
    story.check()
    assert "# cmdline : perf record" in perf("report", "-i", story.output, "--header-only").stdout
