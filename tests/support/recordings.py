"""Builds perf.data files by hand, and takes them apart. It shares no code with the product.

    recording = Recording()
    recording.comm(7, "node", time=100, is_exec=True)
    recording.mmap(7, 0x10000, 0x1000, "//anon", time=110)
    recording.sample(7, 0x10008, time=120, callchain=[0x10008, 0x10200])
    recording.round()
    recording.write(tmp_path / "perf.data", form="pipe", compression=COMPRESSED)

Each method appends one record to `recording.records`, a list of bytes to reorder or damage.
"""

import ctypes
import dataclasses
import functools
import itertools
import struct
from pathlib import Path

MAGIC = 0x32454C4946524550
MMAP, LOST, COMM, EXIT, FORK, SAMPLE, MMAP2, LOST_SAMPLES = 1, 2, 3, 4, 7, 9, 10, 13
HEADER_ATTR, TRACING_DATA, HEADER_BUILD_ID, FINISHED_ROUND, AUXTRACE = 64, 66, 67, 68, 71
TIME_CONV, HEADER_FEATURE, COMPRESSED, COMPRESSED2 = 79, 80, 81, 83

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER) = (1 << bit for bit in range(17))
USUAL_FIELDS = IP | TID | TIME | PERIOD
READ_TIMES, READ_ID, READ_GROUP, READ_LOST = 3, 4, 8, 16
BRANCH_ANY, BRANCH_HW_INDEX = 1 << 3, 1 << 17

FEATURE_BUILD_ID, FEATURE_HOSTNAME, FEATURE_ARCH, FEATURE_CPUS, FEATURE_COMMAND = 2, 3, 6, 7, 11
FEATURE_BRANCH_STACK, FEATURE_AUXTRACE, FEATURE_DIRECTORY, FEATURE_COMPRESSED = 15, 18, 24, 27

KERNEL, USER = 1, 2
USER_CONTEXT, KERNEL_CONTEXT = 2**64 - 512, 2**64 - 128
R, RW, RX, RWX = 1, 3, 5, 7
SHARED, PRIVATE, HUGETLB = 1, 2, 0x40000
# The x86 registers from ax to ip, among them the frame and stack pointers.
X86_REGISTERS, X86_BP, X86_SP, X86_IP = 0x1FF, 6, 7, 8


@dataclasses.dataclass
class Event:
    fields: int = USUAL_FIELDS
    clock: int | None = 1  # None: recorded without -k
    trailers: bool = True
    read_format: int = 0
    branch_format: int = BRANCH_ANY
    registers: int = X86_REGISTERS
    stack_size: int = 512
    attr_size: int = 128
    attr_tail: bytes = b""  # the last bytes of the attribute, for fields newer than we know


class Recording:
    def __init__(self, *events, order="<", word_size=8, arch="x86_64"):
        self.events, self.order, self.word_size = events or (Event(),), order, word_size
        self.attrs = [(self._attr(index), self.words(_event_id(index)))
                      for index in range(len(self.events))]
        self.records = []
        self.features = {
            FEATURE_HOSTNAME: self.string("test"),
            FEATURE_ARCH: self.string(arch),
            FEATURE_CPUS: self.pack("2I", 2, 2),
            FEATURE_COMMAND: self.pack("I", 2) + self.string("perf") + self.string("record"),
        }
        if self.events[0].fields & BRANCH_STACK:
            self.features[FEATURE_BRANCH_STACK] = b""

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, text):
        return self.pack("I", 64) + text.encode().ljust(64, b"\0")

    def _frame(self, kind, body, misc=0):
        return self.pack("I2H", kind, misc, 8 + len(body)) + body

    def record(self, kind, body=b"", misc=0, payload=b""):
        self.records.append(self._frame(kind, body, misc) + payload)

    def _fields(self, event, order, pid, tid, time, others=None):
        values = {TID: self.pack("2I", pid, tid), TIME: self.words(time), CPU: self.pack("2I", 1, 0),
                  **dict.fromkeys((ID, STREAM_ID, IDENTIFIER), self.words(_event_id(event))),
                  **(others or {})}
        return b"".join(values[field] for field in order if self.events[event].fields & field)

    def sideband(self, kind, body, pid, time, tid=None, misc=0, event=0):
        """A record of the kernel's, with the trailer of that event."""
        if self.events[event].trailers:
            body += self._fields(event, (TID, TIME, ID, STREAM_ID, CPU, IDENTIFIER), pid, tid or pid,
                                 time)
        self.record(kind, body, misc)

    def mmap(self, pid, start, size, path, time, protection=RX, flags=PRIVATE, inode=0, offset=0,
             build_id=None, kind=MMAP2, event=0):
        misc = USER | (0 if protection & 4 else 0x2000) | (0x4000 if build_id else 0)
        body = self.pack("2I3Q", pid, pid, start, size, offset)
        if kind == MMAP2:
            body += (self.pack("B3x20s", len(build_id), build_id) if build_id
                     else self.pack("2I2Q", 0, bool(inode), inode, 0))
            body += self.pack("2I", protection, flags)
        self.sideband(kind, body + _padded(path), pid, time, misc=misc, event=event)

    def comm(self, pid, name, time, is_exec=False, tid=None):
        body = self.pack("2I", pid, tid or pid) + _padded(name)
        self.sideband(COMM, body, pid, time, tid, misc=0x2000 * is_exec)

    def fork(self, pid, parent, time, tid=None):
        self.sideband(FORK, self.pack("4IQ", pid, parent, tid or pid, parent, time), parent, time)

    def exit(self, pid, time, tid=None):
        self.sideband(EXIT, self.pack("4IQ", pid, 1, tid or pid, 1, time), pid, time, tid)

    def _counter_values(self, read_format, value):
        times = [value] * (read_format & READ_TIMES).bit_count()
        rest = [_event_id(0)] * bool(read_format & READ_ID) + [0] * bool(read_format & READ_LOST)
        head = [1, *times, value] if read_format & READ_GROUP else [value, *times]
        return self.words(*head, *rest)

    def sample(self, pid, ip, time, tid=None, event=0, period=1, mode=USER, address=0, callchain=None,
               branches=(), registers=None, stack=b""):
        """`branches` holds (from, to) pairs; `registers` maps perf's numbers to values."""
        details = self.events[event]
        chain = [USER_CONTEXT, ip] if callchain is None else callchain
        copied = [(registers or {}).get(number, 0) for number in range(64)
                  if details.registers >> number & 1]
        index = [0] * bool(details.branch_format & BRANCH_HW_INDEX)
        values = {
            IP: self.words(ip),
            ADDR: self.words(address),
            PERIOD: self.words(period),
            READ: self._counter_values(details.read_format, len(self.records)),
            CALLCHAIN: self.words(len(chain), *chain),
            RAW: self.pack("I", 12) + b"raw contents",
            BRANCH_STACK: self.words(len(branches), *index,
                                     *(word for pair in branches for word in (*pair, 0))),
            REGS_USER: self.words(self.word_size // 4, *copied) if registers else self.words(0),
            STACK_USER: (self.words(details.stack_size) + stack.ljust(details.stack_size, b"\0")
                         + self.words(len(stack))) if stack else self.words(0),
            WEIGHT: self.words(3),
            DATA_SRC: self.words(0),
        }
        order = (IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD, READ, CALLCHAIN, RAW,
                 BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT, DATA_SRC)
        self.record(SAMPLE, self._fields(event, order, pid, tid or pid, time, values), mode)

    def round(self):
        self.record(FINISHED_ROUND)

    def time_conv(self, shift, multiplier, zero, old_form=False, cycles=0, mask=0, usable=True):
        """A mask makes it a counter narrower than 64 bits."""
        newer = b"" if old_form else self.pack("2Q2B6x", cycles, mask, usable, bool(mask))
        self.record(TIME_CONV, self.words(shift, multiplier, zero) + newer)

    def auxtrace(self, pid, trace):
        self.record(AUXTRACE, self.pack("3Q4I", len(trace), 0, len(self.records), 0, pid, 0, 0),
                    payload=trace)

    def _attr(self, index):
        event = self.events[index]
        flags = bytearray(8)
        exclude_user_callchain = [22] * bool(event.fields & STACK_USER)
        for bit in [18] * event.trailers + [25] * (event.clock is not None) + exclude_user_callchain:
            flags[bit // 8] |= 0x80 >> bit % 8 if self.order == ">" else 1 << bit % 8
        attr = self.pack("2I4Q8s24x2QIi", 1, event.attr_size, index, 1000, event.fields,
                         event.read_format, flags,
                         event.branch_format if event.fields & BRANCH_STACK else 0,
                         event.registers if event.fields & REGS_USER else 0,
                         event.stack_size if event.fields & STACK_USER else 0, event.clock or 0)
        known = event.attr_size - len(event.attr_tail)
        return attr[:known].ljust(known, b"\0") + event.attr_tail

    def _kind(self, record):
        return struct.unpack_from(self.order + "I", record)[0]

    def _compress(self, records, kind):
        """As perf does: one zstd stream, in pieces that cut through records."""
        if not kind:
            return records
        stream, result = _Zstd("C"), []
        for is_kernels, group in itertools.groupby(records, lambda one: self._kind(one) < 64):
            if not is_kernels:
                result += group
                continue
            plain = b"".join(group)
            for start in range(0, len(plain), 300):
                piece = stream.feed(plain[start:start + 300])
                if kind == COMPRESSED2:
                    piece = self.words(len(piece)) + piece + bytes(-len(piece) % 8)
                result.append(self._frame(kind, piece))
        return result

    def _as_pipe(self, records, features):
        head = [self._frame(HEADER_ATTR, attr + ids) for attr, ids in self.attrs]
        head += [self._frame(HEADER_FEATURE, self.words(number) + body + bytes(-len(body) % 8))
                 for number, body in sorted(features.items()) if body]
        return self.words(MAGIC, 16) + b"".join(head + records)

    def _as_file(self, records, features, closed=True):
        ids = attrs = b""
        for attr, its_ids in self.attrs:
            attrs += attr + self.words(104 + len(ids), len(its_ids))
            ids += its_ids
        start, data = 104 + len(ids) + len(attrs), b"".join(records)
        offsets = itertools.accumulate(map(len, records), initial=start)
        traces = [(at, 48) for at, one in zip(offsets, records) if self._kind(one) == AUXTRACE]
        if traces:
            features[FEATURE_AUXTRACE] = self.words(len(traces), *itertools.chain(*traces))
        bodies = [features[number] for number in sorted(features)]
        places = itertools.accumulate(map(len, bodies), initial=start + len(data) + 16 * len(bodies))
        table = b"".join(self.words(at, len(body)) for at, body in zip(places, bodies))
        bits = sum(1 << number for number in features).to_bytes(32, "little")
        bitmap = b"".join(bits[at:at + self.word_size][::-1 if self.order == ">" else 1]
                          for at in range(0, 32, self.word_size))
        header = self.words(MAGIC, 104, len(attrs) // len(self.attrs), 104 + len(ids), len(attrs),
                            start, len(data) * closed, 0, 0)
        return header + bitmap + ids + attrs + data + (table + b"".join(bodies)) * closed

    def _features(self, compression):
        described = {FEATURE_COMPRESSED: self.pack("5I", 0, 1, 1, 4, 528384)} if compression else {}
        return self.features | described

    def encode(self, form="file", compression=None):
        """`form` is file, pipe or unclosed; `compression` is a type of record."""
        records, features = self._compress(self.records, compression), self._features(compression)
        return (self._as_pipe(records, features) if form == "pipe"
                else self._as_file(records, features, closed=form != "unclosed"))

    def write(self, path, form="file", compression=None):
        """As encode(), or with form="directory"."""
        path = Path(path)
        if form == "directory":
            return self._write_directory(path, self._features(compression), compression)
        path.write_bytes(self.encode(form, compression))
        return path

    def _write_directory(self, path, features, compression):
        """The first record and perf's own stay in `data`; the others alternate between two CPUs."""
        path.mkdir()
        first, *rest = (one for one in self.records if self._kind(one) != FINISHED_ROUND)
        own = [one for one in rest if self._kind(one) >= 64]
        kernels = [one for one in rest if self._kind(one) < 64]
        features[FEATURE_DIRECTORY] = self.words(1)
        (path / "data").write_bytes(self._as_file([first, *own], features))
        for number, records in enumerate((kernels[::2], [], kernels[1::2])):
            (path / f"data.{number}").write_bytes(b"".join(self._compress(records, compression)))
        return path


def _event_id(index):
    return 700 + index


def _padded(text):
    data = str(text).encode("utf-8", "surrogateescape")
    return data + bytes(8 - len(data) % 8)


@functools.cache
def _libzstd():
    library = ctypes.CDLL("libzstd.so.1")
    library.ZSTD_createCCtx.restype = library.ZSTD_createDCtx.restype = ctypes.c_void_p
    library.ZSTD_compressStream2.restype = library.ZSTD_decompressStream.restype = ctypes.c_ssize_t
    return library


def compress_frame(data):
    """One whole zstd frame."""
    library, room = _libzstd(), ctypes.create_string_buffer(len(data) + 1024)
    library.ZSTD_compress.restype = ctypes.c_ssize_t
    size = library.ZSTD_compress(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data)), 3)
    assert size > 0
    return room[:size]


class _Zstd:
    """One stream that is flushed but never ended, which the zstd command cannot make or read."""

    class Buffer(ctypes.Structure):
        _fields_ = [("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t), ("used", ctypes.c_size_t)]

    def __init__(self, direction):
        library, flush = _libzstd(), 1
        context = ctypes.c_void_p(getattr(library, f"ZSTD_create{direction}Ctx")())
        self.step = lambda *buffers: (
            library.ZSTD_compressStream2(context, *buffers, flush) if direction == "C"
            else library.ZSTD_decompressStream(context, *buffers))
        self.room = ctypes.create_string_buffer(1 << 16)

    def feed(self, data):
        source, result = self.Buffer(data, len(data), 0), b""
        while True:
            target = self.Buffer(ctypes.cast(self.room, ctypes.c_char_p), len(self.room), 0)
            assert self.step(ctypes.byref(target), ctypes.byref(source)) >= 0
            result += self.room[:target.used]
            if source.used == source.size and target.used < target.size:
                return result


class Contents:
    """A perf.data taken apart: `attrs` with their ids, `features` by number, and `records`.

    The records are (type, bytes), decompressed; `stored_kinds` holds the types as they stand in the file.
    """

    def __init__(self, path):
        self.data = data = Path(path).read_bytes()
        self.order = {b"PERFILE2": "<", b"2ELIFREP": ">"}[data[:8]]
        self.is_pipe = self.unpack("Q", data, 8) == (16,)
        self.attrs, self.features = [], {}
        stored = self._split(data[16:] if self.is_pipe else self._read_header())
        self.stored_kinds = {kind for kind, _ in stored}
        self.records = list(self._expand(stored))
        if self.is_pipe:
            for one in self.of(HEADER_ATTR):
                end = 8 + self.unpack("I", one, 12)[0]
                self.attrs.append((one[8:end], one[end:]))
            self.features = {self.unpack("Q", one, 8)[0]: one[16:] for one in self.of(HEADER_FEATURE)}

    def unpack(self, layout, data, offset=0):
        return struct.unpack_from(self.order + layout, data, offset)

    def of(self, kind):
        return [record for its_kind, record in self.records if its_kind == kind]

    def mapped_paths(self):
        return [one[72:].split(b"\0")[0].decode() for one in self.of(MMAP2)]

    def _read_header(self):
        entry, attrs, attrs_size, start, size = self.unpack("5Q", self.data, 16)
        for at in range(attrs, attrs + attrs_size, entry):
            ids, ids_size = self.unpack("2Q", self.data, at + entry - 16)
            self.attrs.append((self.data[at:at + entry - 16], self.data[ids:ids + ids_size]))
        for layout, width in (("4Q", 64), ("8I", 32)):
            words = self.unpack(layout, self.data, 72)
            numbers = [bit for bit in range(256) if words[bit // width] >> bit % width & 1]
            if FEATURE_HOSTNAME in numbers:
                break
        for row, number in enumerate(numbers):
            at, length = self.unpack("2Q", self.data, start + size + 16 * row)
            self.features[number] = self.data[at:at + length]
        return self.data[start:start + size]

    def _split(self, data):
        """The whole records at the start of `data`."""
        records, at = [], 0
        while at + 8 <= len(data):
            kind, _, size = self.unpack("I2H", data, at)
            assert size >= 8
            if kind in (AUXTRACE, TRACING_DATA):
                size += self.unpack("Q" if kind == AUXTRACE else "I", data, at + 8)[0]
            if at + size > len(data):
                break
            records.append((kind, data[at:at + size]))
            at += size
        return records

    def _expand(self, stored):
        stream, plain = None, b""
        for kind, record in stored:
            if kind not in (COMPRESSED, COMPRESSED2):
                yield kind, record
                continue
            stream = stream or _Zstd("D")
            plain += stream.feed(record[8:] if kind == COMPRESSED
                                 else record[16:16 + self.unpack("Q", record, 8)[0]])
            whole = self._split(plain)
            yield from whole
            plain = plain[sum(len(one) for _, one in whole):]

    def write_plain(self, path):
        """The kernel's records in an ordinary file, for what the installed perf cannot read itself."""
        plain = Recording(order=self.order)
        plain.attrs = [(attr[:4] + plain.pack("I", 128) + attr[8:128].ljust(120, b"\0"), ids)
                       for attr, ids in self.attrs]
        plain.records = [one for kind, one in self.records if kind <= MMAP2 or kind == FINISHED_ROUND]
        return plain.write(path)
