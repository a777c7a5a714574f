"""ELF images, as other people's tools see them."""

import os
import re

from support import need, run

ADDR2LINES = ["addr2line", "llvm-addr2line", "eu-addr2line"]


def assert_well_formed(image):
    assert run(need("eu-elflint"), "--gnu-ld", image).stdout.strip() == "No errors"
    done = run(need("readelf"), "-a", "--debug-dump=info,line,aranges,frames", image)
    assert done.stderr == ""


def symbols(image):
    """Each function's name, with its address and size."""
    rows = (line.split(None, 7) for line in run(need("readelf"), "-sW", image).stdout.splitlines())
    return {row[7]: (int(row[1], 16), int(row[2], 0)) for row in rows if row[3:4] == ["FUNC"]}


def source_frames(program, image, addresses):
    """For each address, its (function, file, line) frames, innermost first. No line: ("", 0)."""
    words = "".join(f"{address:#x}\n" for address in addresses)
    done = run(need(program), "-a", "-f", "-i", "-e", image, input=words, status=None)
    assert done.stderr == ""  # the status of eu-addr2line says whether the last address had a line
    answers = []
    for answer in re.split(r"^0x[0-9a-f]+\n", done.stdout, flags=re.M)[1:]:
        lines = answer.splitlines()
        answers.append([])
        for function, place in zip(lines[::2], lines[1::2]):
            file, line = re.fullmatch(r"(.*?):(\d+|\?)(:\d+)?", place).group(1, 2)
            known = line not in ("0", "?")
            answers[-1].append((function.split(" inlined at ")[0], os.path.normpath(file) if known else "",
                                int(line) if known else 0))
    assert len(answers) == len(addresses)
    return answers
