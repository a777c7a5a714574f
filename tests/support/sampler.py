"""Reading the sampler's recordings, always through stock perf."""

import collections
import re

from support import BUILD
from support.perf import perf

PROGRAMS = BUILD / "tests" / "sampler"
PLUGINS = (PROGRAMS / "first_plugin.so", PROGRAMS / "second_plugin.so")
PRELOAD = BUILD / "lib" / "jitdump" / "libjitsampler-preload.so"

Row = collections.namedtuple("Row", "samples milliseconds")


class Report(dict):
    """`perf report --sort KEYS`, from the keys' values (a tuple, if several) to a Row."""

    def __init__(self, recording, keys="sym", program="perf"):
        done = perf("report", "-i", recording, "-f", "--stdio", "--no-children", "-g", "none",
                    "-t", "\x01", "--sort", keys, "-F", f"sample,period,{keys}", program=program)
        assert "out of order" not in done.stderr and "rror" not in done.stderr, done.stderr
        self.text = done.stdout
        self.lost = int(re.search(r"Total Lost Samples: (\d+)", done.stdout)[1])
        for line in done.stdout.splitlines():
            if line.strip() and not line.startswith("#"):
                samples, period, *names = (field.strip() for field in line.split("\x01"))
                names = tuple(name.removeprefix("[.] ") for name in names)
                key = names if len(names) > 1 else names[0]
                self[key] = Row(self[key].samples + int(samples),
                                self[key].milliseconds + int(period) / 1e6)

    def __missing__(self, key):
        return Row(0, 0)

    @property
    def samples(self):
        return sum(row.samples for row in self.values())

    def shares(self, *keys):
        """How these divide the time that they have between them, in percent."""
        total = sum(self[key].milliseconds for key in keys)
        assert total, self.text
        return [100 * self[key].milliseconds / total for key in keys]


def registers(recording, program="perf"):
    """Each sample's stored registers, by perf's names for them."""
    done = perf("script", "-i", recording, "-f", "-F", "tid,uregs", program=program)
    return [{name: int(value, 16) for name, value in re.findall(r"(\S+):(0x\w+)", line)}
            for line in done.stdout.splitlines()]
