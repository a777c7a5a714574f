"""No files of the product call each other in a circle, by the symbols of their objects."""

import ctypes
import graphlib

import pytest

from support import BUILD, ROOT, need, run

# Where the objects of each library are, and its folder.
LIBRARIES = (("obj", "libjitwriter"), ("obj", "agents/jvm"), ("obj/preload", "libjitsampler"),
             ("obj/preload", "agents/collector", "agents/gdb"), ("obj/preload", "agents/intel"))
COMMAND = ("base", "jitdump", "perfdata", "analysis", "native", "unwind", "inject", "report",
           "inspect", "record", "cli")
# A call to one of its functions is not a use of the preloaded file that stands in for it.
C_LIBRARY = ctypes.CDLL(None)


def files_used_by_each(top, folders):
    """Objects whose source is gone are left over from an earlier build."""
    objects = [path.relative_to(top) for folder in folders
               for path in (top / folder).rglob("*.o")]
    objects = [path for path in objects if (ROOT / path).with_suffix(".c").exists()]
    homes, wanted = {}, []
    for line in run(need("nm"), "-APg", *objects, cwd=top).stdout.splitlines():
        file, symbol, kind = line.split()[:3]
        if kind == "U":
            wanted.append((file, symbol))
        elif not hasattr(C_LIBRARY, symbol):
            homes[symbol] = file
    graph = {}
    for file, symbol in wanted:
        if symbol in homes:
            graph.setdefault(file, set()).add(homes[symbol])
    return graph


@pytest.mark.parametrize("part", [("obj", *COMMAND), *LIBRARIES], ids=lambda part: part[-1])
def test_no_files_call_each_other_in_a_circle(part):
    graph = files_used_by_each(BUILD / part[0], part[1:])
    assert graph
    graphlib.TopologicalSorter(graph).prepare()  # its error lists the circle
