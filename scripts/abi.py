"""Compares each library's interface with its stored baseline, or renews the baselines.

libabigail judges the symbols and the types that they reach. This adds what it cannot know: that a
struct which starts with `struct_size` may grow at its end, that the names of members matter, and
the values of the constants that no function's signature mentions.
"""

import argparse
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

Structs = dict[str, list[ElementTree.Element]]


def output_of(*command: str | Path, source: str = "") -> str:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


def describe_types(build: Path, name: str) -> str:
    (library,) = build.glob(f"lib/**/lib{name}.so")
    xml = output_of("abidw", "--headers-dir", build / "include", "--drop-private-types",
                    "--exported-interfaces-only", "--drop-undefined-syms", "--no-corpus-path",
                    "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed",
                    "--type-id-style", "hash", library)
    if "<function-decl" not in xml:
        sys.exit(f"{library} has no debugging information; build it with -g")
    return xml


def describe_constants(build: Path, name: str, scratch: Path) -> list[str]:
    """Each enumerator and numeric macro of the headers, with the value that a compiler gives."""
    include = build / "include"
    includes = "".join(f'#include "{header.name}"\n' for header in include.glob(f"{name}*.h"))
    compiler = ("gcc", "-I", str(include), "-x", "c", "-")
    word = rf"\b{name.upper()}_\w+"
    names = re.findall(word, output_of(*compiler, "-E", "-P", source=includes))
    names += re.findall(rf"#define ({word}) (?:[-(\d]|U?INT)",
                        output_of(*compiler, "-E", "-dM", source=includes))
    prints = "".join(f'printf("{constant} %lld\\n", (long long)({constant}));\n'
                     for constant in sorted(set(names)) if "_VERSION" not in constant)
    program = f"#include <stdio.h>\n{includes}int main(void) {{\n{prints}}}\n"
    output_of(*compiler, "-o", scratch / "constants", source=program)
    return output_of(scratch / "constants").splitlines()


def structs_of(corpus: ElementTree.Element) -> Structs:
    structs: Structs = {}
    for struct in corpus.iterfind(".//class-decl[data-member]"):
        structs.setdefault(struct.attrib["name"], []).append(struct)
    return structs


def member_names(struct: ElementTree.Element) -> list[str]:
    return [member.attrib["name"] for member in struct.iterfind("data-member/var-decl")]


def undo_growth(struct: ElementTree.Element, old_size: int) -> None:
    """A member in the old tail padding stays, since `struct_size` could not tell of it."""
    if int(struct.attrib["size-in-bits"]) > old_size:
        struct.set("size-in-bits", str(old_size))
        for member in struct.findall("data-member"):
            if int(member.attrib["layout-offset-in-bits"]) >= old_size:
                struct.remove(member)


def type_problems(baseline: Path, xml: str, scratch: Path) -> list[str]:
    problems = []
    corpus = ElementTree.fromstring(xml)
    now = structs_of(corpus)
    for name, (old, *_) in structs_of(ElementTree.parse(baseline).getroot()).items():
        for struct in now.get(name, []):
            if member_names(old)[0] == "struct_size":
                undo_growth(struct, int(old.attrib["size-in-bits"]))
            if member_names(struct) != member_names(old):
                problems.append(f"struct {name} had the members {member_names(old)}, "
                                f"and now has {member_names(struct)}")
    ElementTree.ElementTree(corpus).write(scratch / "now.xml")
    compared = subprocess.run(["abidiff", "--no-added-syms", baseline, scratch / "now.xml"],
                              stdout=subprocess.PIPE, text=True, check=False)
    return problems + ([compared.stdout] if compared.returncode else [])


def constant_problems(baseline: Path, constants: list[str]) -> list[str]:
    now = dict(line.split() for line in constants)
    return [f"{name} was {value}, and is now {now.get(name, 'gone')}"
            for name, value in map(str.split, baseline.read_text().splitlines())
            if now.get(name) != value]


def check_library(name: str, build: Path, folder: Path, renew: bool) -> bool:
    types_file, constants_file = folder / f"lib{name}.xml", folder / f"lib{name}.constants"
    with tempfile.TemporaryDirectory() as scratch:
        xml = describe_types(build, name)
        constants = describe_constants(build, name, Path(scratch))
        if types_file.exists():
            problems = type_problems(types_file, xml, Path(scratch))
            problems += constant_problems(constants_file, constants)
        else:
            problems = [] if renew else [f"{types_file} is missing; run `make renew-abi`"]
    if problems:
        print(f"lib{name} does not keep to its baseline:", *problems, sep="\n")
        return False
    if renew:
        folder.mkdir(parents=True, exist_ok=True)
        types_file.write_text(xml)
        constants_file.write_text("".join(f"{line}\n" for line in constants))
    print(f"lib{name}: {'renewed' if renew else 'compatible with'} {types_file}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--renew", action="store_true", help="store the interface, if compatible")
    parser.add_argument("build", type=Path, help="has lib/ and include/")
    parser.add_argument("baselines", type=Path, help="has a folder for each CPU")
    parser.add_argument("names", nargs="+", metavar="NAME", help="such as jitwriter")
    options = parser.parse_args()
    folder = options.baselines / platform.machine()
    kept = [check_library(name, options.build, folder, options.renew) for name in options.names]
    return 0 if all(kept) else 1


if __name__ == "__main__":
    sys.exit(main())
