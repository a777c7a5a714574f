"""Demangled names, beside those of binutils and LLVM."""

import re
import resource
import string
from pathlib import Path

import pytest

from support import need, run
from support.reports import functions_in, sampled_at, self_counts, summary
from support.stories import warnings_in


def our_names(program, folder, *flags):
    """Each mangled symbol that has an address to itself, with the name that the report gives it."""
    by_offset = {}
    for symbol, (offset, _) in functions_in(program, *flags).items():
        by_offset.setdefault(offset, []).append(symbol)
    symbols = {names[0].split("@")[0]: offset for offset, names in by_offset.items()
               if len(names) == 1 and names[0].startswith(("_Z", "_R"))}
    recording = sampled_at(program, symbols.values()).write(folder / "perf.data")
    return list(symbols), self_counts(summary(recording, "--no-inline"))


def filtered(symbols, *command):
    return run(need(command[0]), *command[1:], input="\n".join(symbols)).stdout.splitlines()


def test_the_cxx_library(tmp_path):
    library = Path(run(need("c++"), "-print-file-name=libstdc++.so.6").stdout.strip()).resolve()
    symbols, names = our_names(library, tmp_path, "-D")
    assert len(symbols) > 1000
    expected = set(filtered(symbols, "c++filt", "--no-params", "--no-verbose"))
    assert len(expected - set(names)) <= len(expected) / 200, sorted(expected - set(names))


@pytest.mark.parametrize("scheme", ["default", "v0"])
def test_a_rust_program(tmp_path, monkeypatch, scheme):
    monkeypatch.undo()  # rustup's rustc needs the real home
    flags = ["-C", "symbol-mangling-version=v0"] * (scheme == "v0")
    run(need("rustc"), *flags, "-o", tmp_path / "names", Path(__file__).with_name("names.rs"))
    symbols, names = our_names(tmp_path / "names", tmp_path)
    assert len(symbols) > 300
    symbols = [re.sub(r"(\.llvm)?\.\d+$", "", symbol) for symbol in symbols]
    expected = {*filtered([one for one in symbols if one[1] == "R"], "llvm-cxxfilt"),
                *filtered([one for one in symbols if one[1] == "Z"], "c++filt", "--no-verbose")}
    # c++filt leaves the escapes of characters beyond ASCII.
    assert set(names) == {re.sub(r"\$u(\w+)\$", lambda code: chr(int(code[1], 16)), name)
                          for name in expected}
    assert any(name.startswith("names::größe::大きさ") for name in names)


def nested_pairs(depth):
    """A C++ symbol whose name doubles in length with each level."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    return "_Z1fI1pIiiE" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in digits[1:depth]) + "Evv"


def test_names_in_a_dump(story):
    kept = ["_Z", "_R", "_ZN3foo", "_RNvC", "_RB_", "_RNvC1au9z", "_ZN99999999999999999999917hE",
            "_RINvC1a1f" + "R" * 5000 + "uE", nested_pairs(36),
            "_RINvC1a1fTuuE" + "".join(f"TB{digit}_B{digit}_E" for digit in "7bjrzHPX") + "Bzz_E"]
    changed = {"_ZNK2ns3Box3getIiEET_v.cold": "ns::Box::get<int>", "_Z3addii": "add",
               "_ZZ4mainENKUlvE_clEv": "main::{lambda()#1}::operator()"}
    process = story.start()
    for number, name in enumerate([*kept, *changed]):
        process.run(name, 0x100 * number)
    assert set(self_counts(summary(story.write(), timeout=60))) == {*kept, *changed.values()}
    assert set(self_counts(summary(story.input, "--no-demangle"))) == {*kept, *changed}


@pytest.mark.parametrize("scope", ["S_", "S0_", "S1_"])
def test_references_to_outer_namespaces_are_not_limited(story, scope):
    """V8's compiler nests dozens of templates from one namespace."""
    symbol = "_ZN2v88internal8compiler7VisitorI" + f"N{scope}7ReducerI" * 40 + "i" + "EE" * 40 + "E3RunEv"
    story.start().run(symbol, 0)
    report = summary(story.write())
    assert list(self_counts(report)) == filtered([symbol], "c++filt", "--no-params") != [symbol]
    assert not report["warnings"]


def names_of(story, symbols):
    process = story.start()
    for number, symbol in enumerate(symbols):
        process.run(symbol, 0x100 * number)

    def small_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, 2 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    report = summary(story.write(), preexec_fn=small_stack)
    cases = warnings_in(report).get("huge-mangled-name", [])
    return set(self_counts(report)), {case["detail"].split("limit of ")[1] for case in cases}


def base62(number):
    digits = string.digits + string.ascii_lowercase + string.ascii_uppercase
    return (base62(number // 62) if number >= 62 else "") + digits[number % 62]


def doubling_tuples(depth):
    """Each tuple holds the one before it twice."""
    symbol, previous = "INvC1a1fTuuE", len("INvC1a1f")
    for _ in range(depth):
        symbol, previous = symbol + "T" + f"B{base62(previous - 1)}_" * 2 + "E", len(symbol)
    return f"_R{symbol}E"


def silent_pack(name):
    """Before a pack is printed, its pattern is searched. This one has 2**35 parts."""
    digits = string.digits + string.ascii_uppercase
    pattern = "S0_IiiE"
    for digit in digits[1:]:
        pattern = f"S0_I{pattern}S{digit}_E"
    return f"_Z{len(name)}{name}I1pDp{pattern}Evv"


HOSTILE = {
    "a C++ name that doubles": ([nested_pairs(36)], {"64 KiB"}),
    "a Rust name that doubles": ([doubling_tuples(60)], {"64 KiB"}),
    "a long name in Rust's older scheme":
        (["_ZN" + "3abc" * 20_000 + "17h0123456789abcdefE"], {"64 KiB"}),
    "lifetimes that are printed": (["_RINvC1a1fFGzzzzzzzzzz_EuE"], set()),
    "lifetimes that are only counted": (["_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1f"], set()),
    "many searches that print nothing":
        ([silent_pack(f"f{number}") for number in range(40)], {"0.1 s of CPU time"}),
    "conversions that are read twice at each level":
        (["_ZN1acv" + "T_I" * 60 + "i" + "E" * 60 + "Ev"], {"0.1 s of CPU time"}),
    "deep Rust": (["_R" + "Nv" * 100_000 + "C1a" + "1b" * 100_000], set()),
    "deep C++": (["_Z1fI" + "P" * 100_000 + "iEvv"], {"1024 bytes"}),
    "a thunk with long parameters": (["_ZThn8_N1a1fE" + "i" * 2000], {"1024 bytes"}),
    "many scopes times many templates": (["_ZZ1fI" + "S_IE" * 125 + "Ev" + "RT_" * 168 + "T9999_E1g"], set()),
}


@pytest.mark.parametrize("case", HOSTILE)
def test_a_hostile_name_stays_mangled(story, case):
    symbols, limits = HOSTILE[case]
    assert names_of(story, [*symbols, "_Z5afterv"]) == ({*symbols, "after"}, limits)


def test_long_parameters_do_not_hide_a_name(story):
    cut_before_arguments = f"_Z1018{'n' * 1018}IiEvv"
    assert names_of(story, ["_Z1f" + "1aIiE" * 1000, cut_before_arguments]) == (
        {"f", cut_before_arguments}, {"1024 bytes"})


def test_rust_names_that_libiberty_alone_would_spoil(story):
    names = {
        "_RINvC1a1fKo123456789abcdef012_E": "a::f::<0x123456789abcdef012>",
        "_RINvC1a11CFGNode_newFG0_RL1_uEuE": "a::CFGNode_new::<for<'a, 'b> fn(&'a ())>",
        "_RNvC1a1f$suffix": "a::f",
        "_ZN1a25_$LT$$uf6$..b$LT$u8$GT$_c17h0123456789abcdefE": "a::<ö::b<u8>_c",
    }
    assert names_of(story, names) == (set(names.values()), set())


def test_characters_among_rusts_constants(story):
    symbols = [f"_RINvC1a1fKc{ord(character):x}_E" for character in "a\0\t\n\r\x1b\x7f\""]
    assert names_of(story, symbols)[0] == set(filtered(symbols, "llvm-cxxfilt"))
