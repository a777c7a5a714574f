"""Sound inputs for each fuzz target to start from. `python3 seeds.py TARGET FOLDER` writes them."""

import base64
import gzip
import random
import struct
import sys
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import ROOT
from support import recordings as perf
from support.dumps import EM_386, PART, PATCH, SAME_FILE, Dump
from support.objects import StoredObject
from support.recordings import Event, Recording

CODE, SEPARATOR = 0x1000, b"\n-next-\n"
ALL, PER_FUNCTION, JSON, GIVEN_DUMP, CHECK, AGAIN, REPORT, UNWIND = (1 << bit for bit in range(8))
SWAP, IS_32_BIT, AARCH64 = 1, 2, 4
PROLOGUE = b"\x41\x0e\x10\x86\x02\x43\x0d\x06\x0a\x50\x0c\x07\x08\x41\x0b"
STACKS = perf.USUAL_FIELDS | perf.REGS_USER | perf.STACK_USER
EVERY_FIELD = (perf.IDENTIFIER << 1) - 1


def full_dump(pid=1, **header):
    """One record of every kind, and an address that is used twice."""
    dump = Dump(pid, **header)
    dump.extension(1, b"test\0" + dump.pack("6Q", 1400, CODE + 0x200, 0x180, 0, 0, 0))
    dump.inline_tree(CODE, [(0, "g", "a.js", 3), (1, "h", "file:///b%20c.js", 4)],
                     [(4, 4, 1), (8, 4, 2)])
    dump.debug(CODE, [(CODE, 3, "a.js", 1), (CODE + 8, 4, SAME_FILE), (CODE + 4, 9, "node:b")])
    dump.unwind_x86_64(32, PROLOGUE)
    dump.load("f", CODE, 32)
    dump.load("next", CODE + 32, 8)
    dump.move(1, CODE, CODE + 0x100, 32)
    dump.load("reuse", CODE, 12, align=8)
    dump.load("child", CODE + 0x200, 8, pid=pid + 1)
    dump.entry_counts([(CODE, 1, 5), (0x9000, 2**64 - 1, 1)])
    dump.source("a.js", b"one\ntwo")
    dump.link(1, PART)
    dump.load("f.cold", CODE + 0x300, 8)
    dump.link(3, PATCH)
    dump.load("renamed", CODE, 12)
    dump.extension(6, dump.pack("5Q", dump.next_index, 1, 4, CODE + 0x500, 4) + b"\x7fELF" + bytes(4))
    dump.load("in_object", CODE + 0x400, 8)
    dump.removal(2, 1, time=1200)
    dump.gap(CODE + 4, 0x100, time=1300)
    dump.filler(24)
    dump.close()
    return dump


def v8_dump():
    """Biased lines, and file names that start with garbage."""
    dump, path = Dump(1, pad=0xDEADBEEF), b"/home/user/project/app.js"
    damaged = b"\x10\x32\x54\x76\x98\x55\0\0" * 2 + path[16:]
    dump.debug(CODE, [(CODE + 0x40, 1, damaged), (CODE + 0x48, 2, damaged)], align=8)
    dump.unwind()
    dump.load(b"JS:*f " + path + b":1:2", CODE, 32)
    return dump


def damaged_dump():
    dump = Dump(1, version=2, header_size=48, flags=2)
    dump.load("f", CODE, 8, index=4)
    dump.debug(CODE, [(CODE, 1, "late.c")])
    dump.raw(bytes(40))
    dump.load("g", CODE + 8, 8, index=4)
    dump.record(9, b"unknown")
    dump.raw(b"stray bytes")
    dump.move(4, CODE + 8, CODE + 64, 4)
    return dump


def full_recording(*events, memory=None, **target):
    """Two processes that run the code of full_dump()."""
    recording = Recording(*events or [Event(perf.USUAL_FIELDS | perf.CALLCHAIN)], **target)
    recording.time_conv(0, 1, 0)
    recording.comm(1, "jit", 900, is_exec=True)
    recording.mmap(1, 0x7000, 0x1000, "jit-1.dump", 990, inode=5)
    recording.mmap(1, CODE, 0x1000, time=995, protection=perf.RWX, **memory or {"path": "//anon"})
    recording.fork(2, 1, 1065)
    for pid, place, time in ((1, 8, 1055), (1, 0x108, 1075), (1, 4, 1085), (2, 0x204, 1095)):
        recording.sample(pid, CODE + place, time, event=(pid - 1) % len(recording.events),
                         callchain=[perf.USER_CONTEXT, CODE + place, CODE + 36],
                         branches=[(CODE, CODE + 36)], stack=recording.words(0, CODE + 36),
                         registers={perf.X86_IP: CODE + place, perf.X86_SP: 0x8000})
        if pid == 1 and place == 8:
            recording.round()
    recording.mmap(1, CODE, 0x100, "/no/such.so", 1100, build_id=b"id")
    recording.sample(1, CODE + 4, 1110)
    recording.exit(2, 1120)
    return recording


def dumps():
    return {
        "full": full_dump().data,
        "big-endian": full_dump(order=">").data,
        "32-bit": full_dump(machine=EM_386).data,
        "v8": v8_dump().data,
        "damaged": damaged_dump().data,
        "gzip": gzip.compress(full_dump().data, mtime=0),
    }


def recordings():
    traced = full_recording()
    traced.auxtrace(1, b"trace data here.")
    traced.record(perf.TRACING_DATA, traced.pack("2I", 8, 0), payload=b"tracing.")
    traced.features[perf.FEATURE_BUILD_ID] = traced.pack("I2Hi24s8s", 0, 2, 44, -1, b"id", b"/a")
    rich = Event(EVERY_FIELD, read_format=perf.READ_GROUP | perf.READ_ID, stack_size=16)
    return {
        "file": full_recording().encode(),
        "pipe": full_recording().encode("pipe"),
        "unclosed": full_recording().encode("unclosed"),
        "compressed": full_recording().encode(compression=perf.COMPRESSED),
        "compressed-pipe": full_recording().encode("pipe", perf.COMPRESSED2),
        "big-endian": full_recording(order=">", word_size=4, arch="ppc").encode(),
        "two-events": full_recording(rich, Event(perf.USUAL_FIELDS | perf.IDENTIFIER)).encode(),
        "traced": traced.encode(),
    }


def injection(choices, recording, *its_dumps):
    """The recording comes last, so that cutting the input cuts it."""
    return bytes([choices]) + SEPARATOR.join([*(one.data for one in its_dumps), recording])


def unhooked_python():
    dump = Dump(1)
    dump.load("py::f:a.py", CODE + 32, time=1000)
    for time, tid, state in ((1050, 7, "off"), (1060, 1, "on"), (1070, 8, "off"), (1072, 7, "off"),
                             (1080, 7, "on"), (1090, 7, "on, with one thread")):
        dump.load(f"[Python's hook is {state}]", (1 << 62) + CODE, 2, tid=tid, time=time)
    return dump


def injections():
    seeds = {name: injection(number * 5 % 8 | CHECK | REPORT * (number > 4), recording,
                             full_dump(order=">" if "big" in name else "<"))
             for number, (name, recording) in enumerate(recordings().items())}
    attached = Recording()
    for pid in (1, 2, 3):
        attached.mmap(pid, 0x7000, 0x1000, "jit-1.dump", 0, inode=5)
        attached.mmap(pid, 0x9000, 0x1000, f"jit-{pid}.dump", 0, inode=5 + pid)
        attached.mmap(pid, CODE, 0x1000, "//anon", 0)
        attached.sample(pid, CODE + 4, 2000)
    shared = {"path": "/memfd:code", "flags": perf.SHARED, "inode": 9}
    stacks = full_recording(Event(STACKS, stack_size=16)).encode()
    return seeds | {
        "stacks": injection(AGAIN | REPORT, stacks, full_dump()),
        "unwound": injection(UNWIND, stacks, full_dump()),
        "unhooked": injection(UNWIND, full_recording().encode(), unhooked_python()),
        "stacks-all": injection(ALL | PER_FUNCTION, stacks, full_dump()),
        "other-clock": injection(CHECK, full_recording(Event(clock=None)).encode(), full_dump()),
        "ticks": injection(JSON | REPORT, full_recording().encode(), full_dump(flags=1)),
        "no-times": injection(ALL, full_recording(Event(perf.IP | perf.TID)).encode(), full_dump()),
        "shared": injection(GIVEN_DUMP, full_recording(memory=shared).encode(), full_dump()),
        "container": injection(0, full_recording().encode(), full_dump(pid=70)),
        "attached": injection(CHECK | REPORT, attached.encode(), v8_dump(), full_dump(pid=2)),
    }


def unwinding():
    def data(instructions, **header):
        dump = Dump(**header)
        return bytes(dump.data[dump.unwind_x86_64(0x40, instructions) + 40:]).rstrip(b"\0")

    expressions = b"\x0f\x02\x77\x08\x41\x10\x03\x02\x77\x00\x09\x04\x05\x14\x06\x01\x2e\x10"
    plain = data(PROLOGUE)
    personality = Dump().pack("2I", 24, 0) + b"\x01zPLRS\0\x01\x78\x10\x05\x02\0\0\xff\x03\x0c\x07\x08"
    absolute = b"".join(Dump().pack("4I4x", 16, 32 + 20 * number, CODE + 0x40 * number, 0x40)
                        for number in range(2))
    return {
        "prologue": bytes([0, 20]) + plain,
        "header-first": bytes([0, 20]) + plain[-20:] + plain[:-20],
        "expressions": bytes([IS_32_BIT, 20]) + data(expressions),
        "big-endian": bytes([SWAP | AARCH64, 20]) + data(PROLOGUE, order=">"),
        "two-functions": bytes([0, 0]) + personality + absolute,
    }


def baselines():
    return {
        "plain": b"jitdump-baseline 1\n# a comment\n2 150 110 1 0 JS:fib\n1 8 8 0 0 stub\nend\n",
        "patterns": b"\xef\xbb\xbfjitdump-baseline 1\r\nstrip ^JS:\r\nignore ^stub\r\n"
                    b"1 3 3 1 1 \\x20caf\xc3\xa9|\\xff\r\n1 9999999999999999999 1 0 0 big\r\nend",
    }


def objects():
    stored = StoredObject()
    return {"lli": stored.address.to_bytes(8, "little") + stored.elf}


def go_program():
    """It has the usual loader of x86-64, so that its imports are read too."""
    data = b"\xff Go buildinf:\0\0" + struct.pack("<8Q", 1, 1, 5, 312, 10, 11, 0, 0)
    data += b"\0libc.so.6\0/lib64/ld-linux-x86-64.so.2\0"
    header = struct.pack("<16s2HI3QI3H6x", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, 0, 0, 64, 56, 3)
    segments = [struct.pack("<2I6Q", kind, 6, start, start, 0, size, size, 1)
                for kind, start, size in ((3, 323, 28), (1, 232, len(data)), (2, 248, 64))]
    return b"".join([header, *segments, data])


def elf_files():
    """The second has the bridge's variable, and is a program with a loader."""
    name, loader = b"\0__jit_debug_descriptor\0", b"/lib/ld.so\0"
    symbols = bytes(24) + struct.pack("<I2BH2Q", 1, 0x11, 0, 1, CODE, 24)
    sections = [bytes(64), struct.pack("<2I4Q2I2Q", 0, 11, 0, 0, 312, 48, 2, 0, 8, 24),
                struct.pack("<2I4Q2I2Q", 0, 3, 0, 0, 360, len(name), 0, 0, 1, 0)]
    header = struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, 120, 0, 64, 56, 1, 64,
                         len(sections), 2)
    segment = struct.pack("<2I6Q", 3, 4, 360 + len(name), 0, 0, len(loader), len(loader), 1)
    return {"lli": StoredObject().elf, "script": b"#! ./elf -x\n", "go": go_program(),
            "program": b"".join([header, segment, *sections, symbols, name, loader])}


def compressed_dwarf():
    names = b"\0.debug_info\0.debug_str\0.debug_loclists\0"
    packed = struct.pack("<2I2Q", 1, 0, 400, 1) + zlib.compress(b"unit" * 100)
    packed += bytes(-len(packed) % 8)
    rows = [(1, 1, 0x800, 384, len(packed)), (13, 1, 0, 384 + len(packed), 9),
            (24, 1, 0x800, 384, len(packed)), (0, 3, 0, 384 + len(packed), len(names))]
    sections = [struct.pack("<2I4Q2I2Q", name, kind, flags, 0, offset, size, 0, 0, 1, 0)
                for name, kind, flags, offset, size in rows]
    header = struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 3, 62, 1, 0, 0, 64, 0, 64, 56, 0, 64, 5, 4)
    return {"zlib": b"".join([header, bytes(64), *sections, packed, names])}


def programs():
    return elf_files() | {"script": b"#!/usr/bin/env -S a python3 -u\nexec java -jar x\n",
                          "own-interpreter": b"#!" + b" a" * 4000}


def growing_recordings():
    recording = full_recording()
    recording.mmap(1, CODE, 0x100, "/lib/libc.so.6", 1130)
    recording.sample(1, CODE, 1140, callchain=[perf.USER_CONTEXT, CODE, CODE + 0x200])
    return {"plain": recording.encode("unclosed"),
            "compressed": recording.encode("unclosed", perf.COMPRESSED)}


def ledger_steps():
    """A step of 0x40 to 0x4c loses news, which would excuse every missing sample."""
    steps = random.Random(1).randbytes(4000)
    return {"heard": bytes(step for step in steps if step >> 4 != 4), "lossy": steps}


def names():
    spelled = [
        "JS:*'f file:///a%20b.js:1:2", "Builtin:ArrayMap", "RegExp:a+", "JS:wasm-function[3]-3-liftoff",
        "JSC-FTL: f#BtV8Pj:[0x1->0x2]", "py::A.f:/a.py", "int32 [App] App::F(int32)[OptimizedTier1]",
        "java.util.HashMap.get(Object)", "app:f/2", "TRACE-1$f$4", "julia_f_33", "[JIT] f@a.rb:2",
        "instance int32 [A] A.B`1[System.__Canon]::F(class [B]A.C,int32[])[PreJIT]", "La/B;f(I)V",
        "TRACE_1::a.lua:3", "_ZN1a1bIiEEvT_", "_RNvCs1_1a1b", "/tmp/jit-1-2-aB3xYz.dump.gz (deleted)",
    ]
    return {str(number): name.encode() for number, name in enumerate(spelled)}


def v8_dumps():
    stored = {path.name: gzip.decompress(path.read_bytes())
              for path in (ROOT / "tests" / "data" / "v8").glob("*.gz")}
    return stored | {"damaged-names": v8_dump().data}


def sources():
    def dump(*names):
        made = Dump(1)
        for number, name in enumerate(names):
            address = CODE + 32 * number
            made.source(name, b"one\ntwo\n" * number)
            made.inline_tree(address, [(0, "g", name, 1)], [(4, 4, 1)])
            made.debug(address, [(address, 1, name), (address + 8, 2, names[0])])
            made.load("f", address, 32)
        return made.data

    return {"logged-again": dump("eval", "a.js", "eval"),
            "paths": dump("../up", "/root/x", "file:///a%20b", "caf\u00e9" * 60)}


def perf_maps():
    return {
        "plain": b"\xef\xbb\xbf1000 20 JS:*f a.js:1\r\n0x1020\t0x8  g \n\n1000 10 again\nhalf",
        "yjit": b"10010 20 [JIT] a@x.rb:1\n10100 8 [JIT] b@x.rb:2\n20000 8 [JIT] c@x.rb:3\n",
        "mono": b"1000 8 delegate_invoke_impl\n1000 8 delegate_invoke_has_target\n",
    }


def machine_code():
    return {
        "frame-pointer": bytes.fromhex("f30f1efa 55 4889e5 4157 53 4883ec18 e800000000 5b 5d c3"),
        "none": bytes.fromhex("4157 55 53 4881ec00010000 ff5008 41ffd3 4881c400010000 5b c3"),
    }


def filters():
    steps = [(0x20, 0, 0, 4), (0x15, 0, 3, 0xC000003E), (0x20, 0, 0, 0), (0x15, 1, 0, 59),
             (6, 0, 0, 0x7FFF0000), (6, 0, 0, 0x5000D)]
    return {"no-exec": b"".join(struct.pack("=H2BI", *step) for step in steps)}


def classes():
    def text(value):
        return struct.pack(">BH", 1, len(value)) + value

    pool = (struct.pack(">B2HBHB2H", 10, 2, 3, 7, 4, 12, 5, 6) + text(b"app/Main") + text(b"run")
            + text(b"(I[Ljava/lang/String;)V") + struct.pack(">BQ", 5, 1))
    return {"lambda": b"\x09Lapp/Main$$Lambda$7.0x00007f0012345678;\0" + pool,
            "other": b"\x09Ljava/lang/invoke/LambdaForm$MH.0x00007f0012345678;\0" + pool}


def compilations():
    names = ["JS:*f /a.js:3:21", "", "a.B.f(int)"]
    return {"three": b"jitdump compilations 1\n\0" + b"".join(
        struct.pack("<Q3I", 1, 2, 3, 8) + name.encode() + b"\0" for name in names)}


def build_ids():
    header = struct.pack("=16s2HI3QI6H", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0)
    notes = struct.pack("=3I4s8x3I4s20s", 4, 8, 1, b"GNU", 4, 20, 3, b"GNU", b"id" * 10)
    segments = struct.pack("=2I6Q2I6Q", 1, 4, 0, 0x1000, 0, 512, 512, 4096,
                           4, 4, 176, 0x1000 + 176, 0, len(notes), len(notes), 4)
    return {"second-note": header + segments + notes}


def unmappings():
    notes = struct.pack("=10Q", 1, CODE, CODE + 0x2000, 1060, 1070, 2, CODE, CODE + 8, 1060, 1090)
    return {name: b"\2" + notes + recording for name, recording in recordings().items()}


def source_maps():
    code = b"var f=__name(async function*(a){return(a)%2});class f{constructor(){}}\n"
    plain = (b'{"version":3,"sourceRoot":"r","sources":["../a%20b.ts"],"names":["long"],'
             b'"sourcesContent":["let long =\\n (a) % 2"],"mappings":"AAAA,IAAIA,mCACF,GAAK;A"}')
    return {
        "beside": code + b"//# sourceMappingURL=a.js.map\r\n\0\xef\xbb\xbf)]}'\n" + plain,
        "inline": code + b"//# sourceMappingURL=data:application/json;base64,"
                  + base64.b64encode(plain),
        "sections": code + b'\0{"sections":[{"offset":{"line":0,"column":0},"map":%s}]}' % plain,
        "tsx": b'\0{"code":"%s","map":%s}' % (code.strip(), plain),
    }


def inspector():
    return {
        "list": b'HTTP/1.0 200 OK\r\nContent-Length: 12\r\n\r\n[{"id":"a"}]',
        "frame": b"\x81\x7e\x00\x80" + b'{"id":1}'.ljust(128),
        "options": b"NODE_OPTIONS=--inspect=[::1]:0 --inspect-publish-uid http\0--inspect-port\09230\0",
        "sockets": b"0: 0100007F:240D 00000000:0000 0A 0:0 0:0 0 0 0 77\n"
                   b"0: 2 0 00010000 0001 01 78 @jitwriter-78\n",
    }


def v8_positions():
    parts = [b"JS:~f a.js:1:1", struct.pack("<2Q", 9 << 32, 30 << 32), struct.pack("<Qi4x", 12, -1)]
    return {"inlined": b"".join(bytes([len(part)]) + part for part in parts) +
            bytes.fromhex("02 04  08 8080808010  10 ffffffff0f")}


SEEDS = {"compressed_dwarf": compressed_dwarf,
         "inspector": inspector, "v8_positions": v8_positions,
         "source_map": source_maps,
         "dump": dumps, "recording": recordings, "unwinding": unwinding, "baseline": baselines,
         "program": programs, "growing": growing_recordings, "name": names,
         "injection": injections, "object": objects, "elf": elf_files, "v8": v8_dumps,
         "source": sources, "perf_map": perf_maps, "machine_code": machine_code, "class": classes,
         "compilations": compilations, "build_id": build_ids, "unmappings": unmappings,
         "ledger": ledger_steps, "filter": filters}


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in SEEDS[target]().items():
        (folder / name).write_bytes(data)
    return sorted(folder.iterdir())


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
