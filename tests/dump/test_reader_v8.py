"""V8's line entries, with the faults of each release, and the lines that we make of them."""

import pytest

from support.dump_tools import findings, records, tool
from support.v8 import Isolate

APP, LIB, TWIN = "/srv/my app/app.js", "file:///srv/lib/arithmetic.mjs", "/srv/twin.js"
RUN, MIX = f"run {APP}:2:13", f"get mix {LIB}:8:27"
IN_RUN = [(3, 16), (4, 5), (4, 9), (6, 12)]
IN_MIX = [(9, 12), (9, 32), (10, 9), (11, 24)]
INLINED = [(2, 13), (4, 9), (9, 12), (10, 9), (4, 5), (11, 24), (6, 12)]
TRUTH = [(APP, 2), (APP, 4), (LIB, 9), (LIB, 10), (APP, 4), (LIB, 11), (APP, 6)]


@pytest.fixture
def isolate(tmp_path):
    warm = Isolate(tmp_path, RUN, MIX)
    warm.log("^", RUN, IN_RUN)
    warm.log("^", MIX, IN_MIX)
    return warm


@pytest.mark.parametrize("mark", ["*", "*'", "o*"])
def test_entries_that_all_name_the_outer_file(isolate, mark):
    assert isolate.lines(isolate.log(mark, RUN, INLINED)) == TRUTH
    checked = tool("check", "--strict", "--allow", "line-bias", isolate.dump.write(isolate.folder))
    assert "misplaced-lines" in [finding["name"] for finding in checked["allowed"]]


def test_a_position_that_no_function_holds_has_no_line(isolate):
    assert isolate.lines(isolate.log("*", RUN, [(4, 9), (5, 7), (70, 3)])) == [(APP, 4), None, None]


def test_a_position_that_two_inlined_files_share_has_no_line(isolate):
    isolate.log("^", f"twin {TWIN}:8:14", [(9, 12), (10, 4), (11, 7)])
    code = isolate.log("*", RUN, [(9, 12), (9, 32), (10, 9), (10, 4), (11, 7)])
    assert isolate.lines(code) == [None, (LIB, 9), (LIB, 10), (TWIN, 10), (TWIN, 11)]


def test_a_function_that_only_coincides_takes_no_line_away(isolate):
    isolate.log("^", f"twin {TWIN}:8:14", [(9, 12), *((line, 2) for line in range(10, 20))])
    assert isolate.lines(isolate.log("*", RUN, INLINED)) == TRUTH


def test_a_twin_that_first_ran_later_was_not_inlined(isolate):
    code = isolate.log("*", RUN, INLINED)
    isolate.log("~", f"twin {TWIN}:8:27")
    isolate.log("^", f"twin {TWIN}:8:27", IN_MIX)
    assert isolate.lines(code) == TRUTH


def test_functions_that_skip_baseline_code(tmp_path):
    isolate = Isolate(tmp_path, RUN, MIX)
    isolate.log("*", MIX, [(8, 27), *IN_MIX])
    assert isolate.lines(isolate.log("*", RUN, INLINED)) == TRUTH


def test_a_hot_function_whose_code_has_no_entries(tmp_path):
    isolate = Isolate(tmp_path, "assert node:internal/assert:8:16", RUN, MIX)
    isolate.log("+", MIX)
    assert isolate.lines(isolate.log("*", RUN, INLINED)) == TRUTH


@pytest.mark.parametrize("others", [[], [f"twin {TWIN}:7:1"]], ids=["alone", "with-a-rival"])
def test_a_function_that_was_only_interpreted(tmp_path, others):
    isolate = Isolate(tmp_path, RUN, MIX, *others)
    isolate.log("^", RUN, IN_RUN)
    assert isolate.lines(isolate.log("*", RUN, INLINED)) == [
        None if others and file == LIB else (file, line) for file, line in TRUTH]


@pytest.mark.parametrize("lag", [1, 0], ids=["late", "in-step"])
def test_entries_that_name_inlined_files(isolate, lag):
    files = ([APP] * lag + [file for file, _ in TRUTH])[:len(TRUTH)]
    assert isolate.lines(isolate.log("*", RUN, INLINED, files)) == TRUTH


def test_code_that_starts_in_an_inlined_file(isolate):
    code = isolate.log("*", RUN, [(9, 12), (4, 9), (4, 5)], [LIB, LIB, APP])
    assert isolate.lines(code) == [(LIB, 9), (APP, 4), (APP, 4)]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("error", [-40, -9, -1, 1, 8, 64, 3000])
def test_a_misstated_size_loses_nothing(tmp_path, order, error):
    isolate = Isolate(tmp_path, RUN, MIX, order=order)
    isolate.log("^", RUN, IN_RUN)
    code = isolate.log("*", RUN, INLINED, [APP, *(file for file, _ in TRUTH)], size_error=error)
    assert isolate.lines(code) == TRUTH
    path = isolate.dump.write(tmp_path)
    assert [one["kind"] for one in records(path)][-3:] == ["debug", "unwind", "load"]
    assert "misstated-size" in findings(path, status=0)


def test_maglev_keeps_only_the_positions_of_its_own_file(isolate):
    """The strays are offsets into another file. One is like a position there, one like its own."""
    strays = [(1, 48), (9, 12), (3, 16), (3, 10), (0, 0)]
    code = isolate.log("+", RUN, [(2, 13), (4, 9), *strays, (4, 5), (6, 12)])
    assert isolate.lines(code) == [(APP, 2), (APP, 4), *[None] * 5, (APP, 4), (APP, 6)]


def test_baseline_code_has_a_line_only_if_its_function_has_just_one(isolate):
    assert isolate.lines(isolate.log("^", RUN, IN_RUN)) == [None] * 4
    assert isolate.lines(isolate.log("^", f"one {APP}:20:1", [(21, 3), (21, 9)])) == [(APP, 21)] * 2
