import base64
import json
import signal
import subprocess

import pytest

from support import JITDUMP, corpus, jitdump
from support.dump_tools import names, records, tool
from support.dumps import Dump

PUSH_RBP = b"\x41\x0e\x10\x86\x02"


def program(pid=7, base=0x1000, time=1000, order="<"):
    dump = Dump(pid=pid, time=time, order=order)
    dump.producer(f"writer {pid}")
    dump.inline_tree(base, [(0, "middle", "a.toy", 4), (1, "inner", "b.toy", 20)], [(8, 4, 2)])
    dump.debug(base, [(base, 3, "a.toy", 1), (base + 8, 30, "c.toy", 5)])
    dump.unwind_x86_64(32, PUSH_RBP)
    dump.load("fib", base, 32, time=time + 100)
    dump.load("main", base + 0x100, 16, time=time + 200)
    dump.move(1, base, base + 0x200, 32, time=time + 300)
    dump.load("successor", base + 0x108, 16, time=time + 400)
    dump.entry_counts([(base, 1, 55)])
    dump.close()
    dump.filler(16 + pid)
    return dump


@pytest.fixture
def path(tmp_path):
    return program().write(tmp_path)


def as_parca(record):
    """The group and the fields under which Parca's parser files one of our records."""
    ids = {"load": 0, "debug": 2, "unwind": 4}
    fields = {"Prefix": {"ID": ids[record["kind"]], "TotalSize": record["size"],
                         "Timestamp": record["time"]}}
    encoded = lambda key: base64.b64encode(bytes.fromhex(record[key])).decode()  # noqa: E731
    if record["kind"] == "load":
        return "CodeLoads", fields | {
            "PID": record["pid"], "TID": record["tid"], "VMA": int(record["vma"], 16),
            "CodeAddr": int(record["address"], 16), "CodeSize": record["code_size"],
            "CodeIndex": record["code_index"], "Name": record["name"], "Code": encoded("code")}
    if record["kind"] == "debug":
        return "DebugInfo", fields | {
            "CodeAddr": int(record["address"], 16), "NREntry": record["entry_count"],
            "Entries": [{"Addr": int(entry["address"], 16), "Lineno": entry["line"],
                         "Discrim": entry["column"], "Name": entry["file"]}
                        for entry in record["entries"]]}
    return "UnwindingInfo", fields | {
        "UnwindingSize": record["data_size"], "EHFrameHDRSize": record["header_size"],
        "MappedSize": record["mapped_size"], "UnwindingData": encoded("data")}


@pytest.mark.parametrize("name", ["dotnet", "jitlink", "julia", "nodejs", "php", "wasmtime"])
def test_agrees_with_parcas_parser(name):
    expected = json.loads(corpus(f"public/parca-testdata/{name}.json").read_text())
    shown = tool("show", "--lines", "--bytes", corpus(f"public/parca-testdata/{name}.dump"))
    header = shown["header"]
    got = {"Header": {"Magic": 0x4A695444, "Version": header["version"],
                      "TotalSize": header["size"], "ElfMach": header["machine"],
                      "Pad1": header["pad"], "Pid": header["pid"], "Timestamp": header["time"],
                      "Flags": header["flags"]},
           "CodeLoads": [], "CodeMoves": [], "DebugInfo": [], "UnwindingInfo": []}
    for record in shown["records"]:
        if record["kind"] != "close":
            group, fields = as_parca(record)
            got[group].append(fields)
    assert got == expected


def test_offsets_tile_the_file(path):
    listed = records(path)
    assert [record["kind"] for record in listed] == [
        "producer", "inline-tree", "debug", "unwind", "load", "load", "move", "load",
        "entry-counts", "close", "filler"]
    ends = [record["offset"] + record["size"] for record in listed]
    assert [record["offset"] for record in listed] + [path.stat().st_size] == [40] + ends
    text = jitdump("show", "--kind", "move", path).stdout.split()
    assert text[:2] == [str(listed[6]["offset"]), "move"] and text[-1] == "name=fib"


@pytest.mark.parametrize("options, expected", [
    (["--name", "ai"], ["main"]),
    (["--match", "^f", "--match", "or$"], ["fib", "successor"]),
    (["--address", "110c"], ["main", "successor"]),
    (["--address", "0x1110"], ["successor"]),
    (["--since", "1200", "--until", "0.000001399"], ["main"]),
    (["--process", "8"], []),
])
def test_filters(path, options, expected):
    assert names(path, *options) == expected


def test_a_filter_takes_all_the_records_of_a_function(path):
    assert [record["kind"] for record in records(path, "--name", "fib")] == [
        "inline-tree", "debug", "unwind", "load", "move"]


@pytest.mark.parametrize("address, time, expected", [
    (0x1004, 1099, []), (0x1004, 1100, [("fib", 4)]), (0x1004, 1300, []),
    (0x1204, 1299, []), (0x1204, "end", [("fib", 4)]), (0x1020, 1200, []),
    (0x110C, 1399, [("main", 12)]), (0x110C, 1400, [("successor", 4)]),
])
def test_what_was_at_an_address(path, address, time, expected):
    found = tool("show", "--address", hex(address), "--time", time, path)["code"]
    assert [(code["name"], code["code_offset"]) for code in found] == expected


def test_a_lookup_gives_the_line_and_the_inlined_calls(path):
    lines = jitdump("show", "--address", "1209", "--time", "end", path).stdout.splitlines()
    assert [line.strip() for line in lines[1:]] == [
        "source line=30 column=5 file=c.toy",
        "inlined call_line=20 call_file=b.toy name=inner",
        "inlined call_line=4 call_file=a.toy name=middle"]
    assert "no code was at 0x9" in jitdump("show", "--address", "9", "--time", "end", path).stdout


@pytest.mark.parametrize("order", "<>")
def test_unwinding_rows(tmp_path, order):
    (unwind,) = records(program(order=order).write(tmp_path), "--unwinding", kind="unwind")
    assert unwind["rows"] == [
        {"code_offset": 0, "code_size": 1, "cfa": "r7+8", "saved": "r16=[cfa-8]"},
        {"code_offset": 1, "code_size": 31, "cfa": "r7+16", "saved": "r6=[cfa-16] r16=[cfa-8]"}]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_normalised_form_is_the_same_for_another_run(tmp_path, form):
    def normalised(dump):
        return jitdump("show", "--normalise", "--lines", "--unwinding", *form,
                       dump.write(tmp_path)).stdout

    other = program(pid=99, base=0x7F0000000000, time=555_555)
    assert normalised(other) == normalised(program())
    other.data = other.data.replace(b"c.toy", b"d.toy")
    assert normalised(other) != normalised(program())


@pytest.mark.parametrize("options, cause", [
    (["--time", "5"], "needs --address"), (["--kind", "load,lod"], "not 'lod'"),
    (["--since", "1.2.3"], "takes nanoseconds"), (["--address", "-1"], "hexadecimal"),
    (["--match", "("], "not an extended regular expression"),
])
def test_bad_options(path, options, cause):
    assert cause in jitdump("show", *options, path, status=2).stderr


def test_a_closed_pipe_ends_quietly(tmp_path):
    dump = Dump()
    for number in range(5000):
        dump.load(f"f{number}", 0x1000)
    with subprocess.Popen([JITDUMP, "show", dump.write(tmp_path)], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as shown:
        shown.stdout.readline()
        shown.stdout.close()
        assert (shown.stderr.read(), shown.wait()) == (b"", -signal.SIGPIPE)
