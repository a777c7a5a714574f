"""Every form of recording goes in and comes out."""

import random

import pytest

from support import JITDUMP, corpus, jitdump, need, run
from support import recordings as perfdata
from support.dumps import EM_386, EM_AARCH64, EM_ARM, EM_S390, Dump
from support.images import assert_well_formed, symbols
from support.perf import leaf_names, script, source_lines, stacks
from support.recordings import COMPRESSED, COMPRESSED2, USUAL_FIELDS, Contents, Event
from support.stories import ARENA, PID, Story, images_of, inject, warnings_in

FORMS = ["file", "pipe", "directory", "unclosed"]


def tell_of_reuse(story, **dump):
    """Three rounds, in each of which one address holds another function."""
    process = story.start(**dump)
    process.load("steady", 0x400)
    for name in ("first", "second", "third"):
        process.load(name, 0x100)
        for event in range(len(story.recording.events)):
            process.sample(0x108, name, event=event)
            process.sample(0x43F, "steady", event=event)
            process.sample(0x440, None, event=event)
        story.recording.round()
    return process


def names_in(output):
    """Installed versions of perf read neither COMPRESSED2 nor a pipe in the other byte order."""
    contents = Contents(output)
    if COMPRESSED2 in contents.stored_kinds or (contents.is_pipe and contents.order == ">"):
        output = contents.write_plain(output.with_name("plain.data"))
    return leaf_names(output)


@pytest.mark.parametrize("order", "<>", ids=["little", "big"])
@pytest.mark.parametrize("compression", [None, COMPRESSED, COMPRESSED2])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_to_a_file_and_to_a_pipe(tmp_path, images, form, compression, order):
    story = Story(tmp_path, images, order=order)
    tell_of_reuse(story)
    summary = story.inject(form=form, compression=compression)
    assert list(warnings_in(summary)) == ["unfinished-recording"] * (form == "unclosed")
    piped = tmp_path / "piped.data"
    assert names_in(story.output) == story.expected
    piped.write_bytes(jitdump("inject", "--images", images, "-o", "-", cwd=tmp_path, text=False).stdout)
    assert names_in(piped) == story.expected
    for output in (story.output, piped):
        assert Contents(output).stored_kinds & {COMPRESSED, COMPRESSED2} == {compression} - {None}


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_standard_input_to_perf_report(story, form):
    tell_of_reuse(story)
    pipeline = f'cat perf.data | "$0" inject --images {story.images} -i - -o - | perf report -i - --stdio'
    need("perf")
    report = run("bash", "-o", "pipefail", "-c", pipeline, JITDUMP,
                 cwd=story.write(form=form).parent).stdout
    assert all(name in report for name in ("steady", "first", "second", "third"))


OPTIONAL_FIELDS = [perfdata.ADDR, perfdata.READ, perfdata.CALLCHAIN, perfdata.ID, perfdata.CPU,
                   perfdata.PERIOD, perfdata.STREAM_ID, perfdata.RAW, perfdata.BRANCH_STACK,
                   perfdata.WEIGHT, perfdata.DATA_SRC, perfdata.IDENTIFIER]


def random_event(chance, always):
    fields = perfdata.IP | perfdata.TID | perfdata.TIME | always
    fields |= sum(field for field in OPTIONAL_FIELDS if chance.random() < 0.5)
    return Event(fields, branch_format=chance.choice([8, 8 | perfdata.BRANCH_HW_INDEX]),
                 read_format=perfdata.READ_ID)


@pytest.mark.parametrize("seed", range(8))
def test_any_sample_type_in_several_events(tmp_path, images, seed):
    chance = random.Random(seed)
    count = 1 + seed % 3
    events = [random_event(chance, perfdata.IDENTIFIER * (count > 1)) for _ in range(count)]
    for event in events[1:] + events[:count > 1]:
        event.fields &= ~perfdata.READ
    story = Story(tmp_path, images, *events, order="<>"[seed // 4])
    tell_of_reuse(story)
    story.check()


def test_events_told_apart_by_an_id_in_the_middle(tmp_path, images):
    fields = USUAL_FIELDS | perfdata.ID | perfdata.CPU
    story = Story(tmp_path, images, Event(fields), Event(fields | perfdata.CALLCHAIN))
    process = tell_of_reuse(story)
    process.map(event=1)
    process.load("caller", 0x800)
    process.sample(0x108, "third", event=1,
                   callchain=[perfdata.USER_CONTEXT, ARENA + 0x108, ARENA + 0x810])
    story.check()
    assert "caller" in script(story.output, "-F", "ip,sym")


@pytest.mark.parametrize("read_format", [4, 7, 12, 15, 20, 31])
def test_a_call_chain_after_counter_values(tmp_path, images, read_format):
    event = Event(USUAL_FIELDS | perfdata.ID | perfdata.READ | perfdata.CALLCHAIN,
                  read_format=read_format)
    story = Story(tmp_path, images, event)
    process = story.start()
    process.load("caller", 0x100)
    process.load("leaf", 0x200)
    process.sample(0x208, "leaf", callchain=[perfdata.USER_CONTEXT, ARENA + 0x208, ARENA + 0x110])
    story.inject()
    assert stacks(story.output) == [["leaf", "caller"]]


def test_generated_code_below_a_sample_in_the_kernel(tmp_path, images):
    story = Story(tmp_path, images, Event(USUAL_FIELDS | perfdata.CALLCHAIN))
    story.start().load("caller", 0x100)
    kernel = 0xFFFF_8000_0000_1000
    story.recording.sample(PID, kernel, story.tick(), mode=perfdata.KERNEL, callchain=[
        perfdata.KERNEL_CONTEXT, kernel, perfdata.USER_CONTEXT, ARENA + 0x110])
    story.inject()
    assert stacks(story.output) == [["[unknown]", "caller"]]


@pytest.mark.parametrize("order", "<>", ids=["little", "big"])
@pytest.mark.parametrize("hardware_index", [0, perfdata.BRANCH_HW_INDEX])
def test_functions_seen_only_in_a_branch_stack(tmp_path, images, hardware_index, order):
    event = Event(USUAL_FIELDS | perfdata.RAW | perfdata.BRANCH_STACK, branch_format=8 | hardware_index)
    story = Story(tmp_path, images, event, order=order)
    process = story.start()
    for number, name in enumerate(("source", "target", "idle"), 1):
        process.load(name, 0x100 * number)
    process.sample(0, None, branches=[(ARENA + 0x110, ARENA + 0x200)])
    assert story.inject()["functions"]["written"] == 2
    assert "source+0x10/target+0x0/" in script(story.output, "-F", "ip,sym,brstacksym")


@pytest.mark.parametrize("machine, arch, order, word_size, shown", [
    (EM_386, "i686", "<", 4, "ELF32 little Intel 80386"),
    (EM_386, "x86_64", "<", 8, "ELF32 little Intel 80386"),
    (EM_ARM, "armv7l", "<", 4, "ELF32 little ARM"),
    (EM_AARCH64, "aarch64", "<", 8, "ELF64 little AArch64"),
    (EM_S390, "s390x", ">", 8, "ELF64 big IBM S/390"),
    (EM_S390, "s390", ">", 4, "ELF32 big IBM S/390"),
    (20, "ppc", ">", 4, "ELF32 big PowerPC"),
    (243, "riscv32", "<", 4, "ELF32 little RISC-V"),
    (243, "riscv64", "<", 8, "ELF64 little RISC-V"),
])
def test_images_are_for_the_recorded_machine(tmp_path, images, machine, arch, order, word_size, shown):
    story = Story(tmp_path, images, order=order, word_size=word_size, arch=arch)
    process = story.start(machine=machine)
    process.lines(0x100, [(0, 7, "/src/a.c")])
    process.run("f", 0x100)
    story.check()
    assert source_lines(story.output) == [("f", "/src/a.c:7")]
    assert Contents(story.output).features[perfdata.FEATURE_ARCH] == story.recording.string(arch)
    (image,) = images_of(story.output)
    header = run(need("readelf"), "-h", image).stdout
    elf_class, endian, name = shown.split(None, 2)
    assert elf_class in header and f"{endian} endian" in header and name in header
    assert_well_formed(image)


@pytest.mark.parametrize("order", "<>", ids=["little", "big"])
@pytest.mark.parametrize("word_size", [4, 8])
def test_a_copied_stack_is_searched_in_the_targets_words(tmp_path, images, word_size, order):
    event = Event(USUAL_FIELDS | perfdata.REGS_USER | perfdata.STACK_USER)
    story = Story(tmp_path, images, event, order=order, word_size=word_size)
    process = story.start()
    for number, name in enumerate(("on the stack", "in a register", "idle"), 1):
        process.load(name, 0x100 * number)
    stack = story.recording.pack("4" + "IQ"[word_size // 8], 7, ARENA + 0x110, 7, 7)
    process.sample(0, None, registers={0: ARENA + 0x210}, stack=stack)
    story.inject()
    written = {name for image in images_of(story.output) for name in symbols(image)}
    assert written == {"on the stack", "in a register"}


@pytest.mark.parametrize("form", ["file", "pipe"])
def test_what_is_newer_than_we_know_passes_through(tmp_path, images, form):
    event = Event(USUAL_FIELDS | 1 << 40, attr_size=192, attr_tail=b"new attribute")
    story = Story(tmp_path, images, event)
    story.recording.features.update({33: b"a newer feature.", 200: b"one much newer.."})
    process = tell_of_reuse(story)
    story.recording.sideband(45, b"kernel's" * 3, PID, story.tick())
    story.recording.record(99, b"of perf!" * 5)
    process.run("last", 0x100)
    story.inject(form=form)
    before, after = Contents(story.input), Contents(story.output)
    assert after.attrs == before.attrs
    assert before.features.items() <= after.features.items()
    kept = iter(after.records)
    assert all(record in kept for record in before.records if b".dump" not in record[1])
    assert leaf_names(after.write_plain(tmp_path / "plain.data")) == story.expected


@pytest.mark.parametrize("attr_size", [64, 72, 80, 96])
def test_attributes_of_old_versions(tmp_path, images, attr_size):
    story = Story(tmp_path, images, Event(attr_size=attr_size, clock=None))
    story.start().run("f", 0x100)
    story.check()


@pytest.mark.parametrize("marker", [{"kind": perfdata.MMAP}, {"build_id": b"\1" * 20},
                                    {"protection": perfdata.R}], ids=["mmap", "build-id", "data"])
def test_a_marker_in_any_kind_of_mapping(story, marker):
    process = story.start(marker=False, memory={"kind": marker.get("kind", perfdata.MMAP2)})
    process.mark(story.folder / f"jit-{PID}.dump", **marker)
    process.run("f", 0x100)
    story.check()


def indexed_traces(contents):
    index = contents.features[perfdata.FEATURE_AUXTRACE]
    count, *entries = contents.unpack(f"{len(index) // 8}Q", index)
    assert len(entries) == 2 * count
    return [contents.data[at:at + size] for at, size in zip(entries[::2], entries[1::2])]


@pytest.mark.parametrize("compression", [None, COMPRESSED])
@pytest.mark.parametrize("order", "<>", ids=["little", "big"])
def test_hardware_trace_keeps_its_data_and_index_and_gets_all_functions(tmp_path, images, order,
                                                                        compression):
    story = Story(tmp_path, images, order=order)
    process = story.start()
    for number in range(3):
        process.run(f"sampled{number}", 0x100)
        process.load(f"traced{number}", 0x200)
        story.recording.auxtrace(PID, random.Random(number).randbytes(70_000))
        story.recording.round()
    assert story.inject(compression=compression)["functions"]["written"] == 6
    before, after = Contents(story.input), Contents(story.output)
    assert after.of(perfdata.AUXTRACE) == before.of(perfdata.AUXTRACE)
    assert indexed_traces(after) == [trace[:48] for trace in before.of(perfdata.AUXTRACE)]
    assert script(story.output, "--no-itrace", "-F", "ip,sym").split()[1::2] == story.expected


def test_perf_decodes_a_real_trace_the_same_after_its_offsets_moved(tmp_path, images):
    original, output = corpus("public/quipper/perf.data.intel_pt-4.14"), tmp_path / "out.data"
    contents = Contents(original)
    pid, _, start = contents.unpack("2IQ", contents.of(perfdata.MMAP2)[-1], 8)
    dump = Dump(pid)
    dump.load("f", start)
    inject(original, output, images, "-f", "--dump", f"{pid}={dump.write(tmp_path)}")
    assert len(Contents(output).of(perfdata.MMAP2)) > len(contents.of(perfdata.MMAP2))
    decoded = script(original, "-f", "--itrace=e", "-F", "tid,time")
    assert "trace error" in decoded
    # perf decodes up to each record's time, so a new record can bring out one more error.
    lines = iter(script(output, "--itrace=e", "-F", "tid,time").splitlines())
    assert all(line in lines for line in decoded.splitlines())


@pytest.mark.parametrize("compression", [None, COMPRESSED])
@pytest.mark.parametrize("form", ["unclosed", "pipe"])
def test_a_recording_that_breaks_off_is_read_as_far_as_it_goes(story, form, compression):
    process = tell_of_reuse(story)
    process.sample(0x108, "third")
    story.write(form=form, compression=compression)
    story.input.write_bytes(story.input.read_bytes()[:-5])
    assert "unfinished-recording" in warnings_in(inject(story.input, story.output, story.images))
    assert leaf_names(story.output) == story.expected[:-1]


def test_a_directory_named_by_its_data_file_or_with_a_slash(story):
    tell_of_reuse(story, recorded=f"/gone/jit-{PID}.dump")
    story.write(form="directory")
    for name in (f"{story.input}/data", f"{story.input}/"):
        inject(name, story.output, story.images)
        assert leaf_names(story.output) == story.expected


@pytest.mark.parametrize("compression", [None, COMPRESSED])
def test_a_recording_of_many_megabytes(tmp_path, images, compression):
    """It is cut into slices for several threads, and records straddle every buffer."""
    story = Story(tmp_path, images, Event(USUAL_FIELDS | perfdata.CALLCHAIN))
    process = story.start()
    for number in range(150):
        process.load(f"f{number}", 0x100 * (number % 7))
        for _ in range(8):
            process.sample(0x100 * (number % 7), f"f{number}", callchain=[0] * (500 + number))
        story.recording.round()
    story.check(compression=compression)
