"""Demangled names, beside those of binutils and LLVM."""

import re
from pathlib import Path

import pytest

from support import need, run
from support.reports import functions_in, sampled_at, self_counts, summary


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


def test_references_past_the_outer_namespaces_are_limited(story):
    symbol = "_ZN1a1fI1pIiiE" + "NS2_1qE" * 33 + "EEvv"
    story.start().run(symbol, 0)
    assert list(self_counts(summary(story.write()))) == [symbol]


def test_characters_among_rusts_constants(story):
    symbols = [f"_RINvC1a1fKc{ord(character):x}_E" for character in "a\0\t\n\r\x1b\x7f'\"\\"]
    process = story.start()
    for number, symbol in enumerate(symbols):
        process.run(symbol, 0x100 * number)
    assert set(self_counts(summary(story.write()))) == set(filtered(symbols, "llvm-cxxfilt"))
