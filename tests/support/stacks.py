"""Call stacks, as stock perf prints them."""

import collections
import re

from support.perf import perf

Frame = collections.namedtuple("Frame", "name place inlined")


def stacks(recording, *flags, program="perf", lines=False):
    """Each sample's frames, innermost first. With `lines`, a frame's place is like "a.c:7"."""
    fields = "ip,sym,srcline" if lines else "ip,sym"
    output = perf("script", "-i", recording, "-F", fields, *flags, program=program).stdout
    samples = []
    for sample in output.split("\n\n"):
        frames = re.findall(r"^\t *[0-9a-f]+ (.*?)( \(inlined\))?$(?:\n  (.*?)( \(inlined\))?$)?",
                            sample, re.M)
        samples.append([Frame(name, place, bool(one or other)) for name, one, place, other in frames])
    return [frames for frames in samples if frames]
