"""Makes a real recording several times as long, as if its process had done its work again.

Each repeat has the same samples, later, and loads every function anew at the same address.
"""

import mmap
from pathlib import Path

from . import formats as f


def repeat(recording: Path, dump: Path, folder: Path, count: int) -> None:
    """Writes a recording and a dump of the same names in `folder`."""
    with f.mapped(recording) as events, f.mapped(dump) as code:
        times = [f.word_at(events, start + f.SAMPLE_TIME_OFFSET)
                 for kind, start, _ in f.recording_records(events) if kind == f.SAMPLE]
        period = max(times) - min(times) + 10**9
        _repeat_dump(code, folder / dump.name, count, period)
        _repeat_recording(events, folder / recording.name, folder / dump.name, count, period)


def _repeat_dump(dump: mmap.mmap, path: Path, count: int, period: int) -> None:
    records = list(f.dump_records(dump))
    with f.create(path) as out:
        out.write(dump[: f.DUMP_HEADER.size])
        for copy in range(count):
            for kind, start, end in records:
                record = bytearray(dump[start:end])
                f.add_to_word(record, f.LOAD_TIME_OFFSET, copy * period)
                if kind == f.LOAD:
                    f.add_to_word(record, f.LOAD_INDEX_OFFSET, copy * len(records))
                out.write(record)


def _moved_marker(record: bytes, dump: Path) -> bytes:
    name, _, _ = record[f.MMAP2_NAME_OFFSET :].partition(b"\0")
    if Path(name.decode()).name != dump.name:
        return record
    trailer = record[f.MMAP2_NAME_OFFSET + len(name) // 8 * 8 + 8 :]
    new_name = bytes(dump) + bytes(8 - len(bytes(dump)) % 8)
    body = record[f.RECORD.size : f.MMAP2_NAME_OFFSET] + new_name + trailer
    kind, misc, _ = f.RECORD.unpack_from(record)
    return f.RECORD.pack(kind, misc, f.RECORD.size + len(body)) + body


def _repeat_recording(events: mmap.mmap, path: Path, dump: Path, count: int, period: int) -> None:
    data_start, data_end = f.data_section(events)
    records = [record for record in f.recording_records(events) if record[0] != f.EXIT]
    with f.create(path) as out:
        out.write(events[:data_start])
        for kind, start, end in records:
            record = events[start:end]
            out.write(_moved_marker(record, dump) if kind == f.MMAP2 else record)
        for copy in range(1, count):
            for kind, start, end in records:
                if kind == f.SAMPLE:
                    sample = bytearray(events[start:end])
                    f.add_to_word(sample, f.SAMPLE_TIME_OFFSET, copy * period)
                    out.write(sample)
                elif kind == f.FINISHED_ROUND:
                    out.write(events[start:end])

        # The table of features follows the data, and holds absolute offsets.
        growth = out.tell() - data_end
        header = list(f.HEADER.unpack_from(events))
        features = bytearray(events[data_end:])
        for entry in range(int.from_bytes(header[-1], "little").bit_count()):
            f.add_to_word(features, entry * 16, growth)
        out.write(features)
        header[6] += growth
        out.seek(0)
        out.write(f.HEADER.pack(*header))
