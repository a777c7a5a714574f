"""Names from a dump stay plain text in every output."""

import json
import re

import pytest

from support import jitdump
from support.dumps import Dump

HOSTILE = b'q"uo\\te\n\r\x1b[2J\xc2\x9b|`<img src=x>`[a](b)@all\xe2\x80\xae\xff\xc3'
IN_JSON = HOSTILE[:-2].decode() + "\\xff\\xc3"


@pytest.fixture
def commands(tmp_path):
    dump = Dump()
    dump.producer(HOSTILE)
    dump.inline_tree(0x1000, [(0, HOSTILE, HOSTILE, 1)], [(0, 4, 1)])
    dump.debug(0x1000, [(0x1000, 1, HOSTILE)])
    dump.load(HOSTILE, 0x1000, vma=0, pad_after=1)
    dump.load(HOSTILE, 0x2000)
    dump.entry_counts([(0x1000, 1, 5)])
    path = dump.write(tmp_path / "a\x1b\nb")
    return {"show": ["show", "--lines", path], "check": ["check", path], "stats": ["stats", path],
            "lookup": ["show", "--address", "1000", "--time", "end", path],
            "diff": ["diff", Dump().write(tmp_path), path],
            "extract": ["extract", path, "-o", tmp_path / "out"]}


@pytest.mark.parametrize("name", ["show", "lookup", "check", "stats", "diff", "extract"])
def test_text_is_safe_and_json_valid(commands, name):
    done = jitdump(*commands[name], text=False)
    text = (done.stdout + done.stderr).decode()
    assert 'q"uo\\te\\x0a\\x0d\\x1b[2J\\xc2\\x9b|' in done.stdout.decode()
    assert all(line.isprintable() for line in text.split("\n"))
    document = jitdump(*commands[name], "--json", text=False).stdout.decode()
    assert all(line.isprintable() for line in document.split("\n"))
    assert json.dumps(IN_JSON)[1:-1] in json.dumps(json.loads(document))


def test_markdown_keeps_a_name_in_one_code_span_and_one_cell(commands):
    (row,) = [line for line in jitdump(*commands["diff"], "--markdown").stdout.split("\n")
              if "img" in line]
    assert re.fullmatch(r"\| `[^`|]+` \| added \| 0 -> 16 \| new \| 0 -> 2 \|", row)
    assert row.isprintable()
