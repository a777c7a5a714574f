"""A runtime's side of Intel's JIT API. It shares no declaration with the collector."""

import ctypes
import os
from ctypes import c_char_p, c_uint, c_void_p

SHUTDOWN, LOAD, UNLOAD, UPDATE, INLINE, UPDATE_V2, LOAD_V2, LOAD_V3 = 2, 13, 14, 15, 16, 17, 21, 22
CODE = [("name", c_char_p), ("address", c_void_p), ("size", c_uint), ("line_count", c_uint),
        ("lines", ctypes.POINTER(c_uint))]
NAMES = [("class_name", c_char_p), ("file", c_char_p)]
PLAIN = [("id", c_uint), *CODE, ("class_id", c_uint), *NAMES]
V2 = [("id", c_uint), *CODE, *NAMES, ("module", c_char_p)]
FIELDS = {LOAD: PLAIN, UPDATE: PLAIN, LOAD_V2: V2, LOAD_V3: [*V2, ("architecture", c_uint)],
          INLINE: [("id", c_uint), ("parent", c_uint), *CODE, *NAMES], UNLOAD: [("id", c_uint)],
          UPDATE_V2: [("address", c_void_p), ("size", c_uint), ("type", c_uint)]}

collector = ctypes.CDLL(os.environ["INTEL_JIT_PROFILER64"])
assert collector.Initialize() == 1
memory = ctypes.create_string_buffer(1 << 16)
print(ctypes.addressof(memory), flush=True)


def notify(event, at=None, lines=(), taken=1, **fields):
    """`at` is an offset in `memory`; a line is (the offset of its end, its number)."""
    if at is not None:
        fields["address"] = ctypes.addressof(memory) + at
    if lines:
        fields.update(line_count=len(lines),
                      lines=(c_uint * (2 * len(lines)))(*(one for row in lines for one in row)))
    data = None
    if event in FIELDS:
        layout = type("Event", (ctypes.Structure,), {"_fields_": FIELDS[event]})
        data = ctypes.byref(layout(**fields))
    assert collector.NotifyEvent(event, data) == taken
