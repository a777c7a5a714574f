"""Made-up runs of a program, given as stacks of names and their numbers of samples."""

from support.recordings import CALLCHAIN, USER_CONTEXT, USUAL_FIELDS, Event
from support.stories import Story

MILLISECOND = 10**6


def js(name, line, file="/app/main.js", column=1, tier="*"):
    """A name as V8 logs it."""
    return f"JS:{tier}{name} {file}:{line}:{column}"


def made_run(folder, stacks, period=MILLISECOND, fields=USUAL_FIELDS | CALLCHAIN):
    """A stack is a name, or a tuple that ends with its leaf. With no samples, it is only logged."""
    folder.mkdir()
    story = Story(folder, "grouped", Event(fields))
    process, places = story.start(), {}
    for stack, count in stacks.items():
        names = (stack,) if isinstance(stack, str) else stack
        for name in names:
            if name not in places:
                places[name] = 0x40 * len(places)
                process.load(name, places[name])
        chain = [process.arena + places[name] + 8 for name in reversed(names)]
        for _ in range(count):
            process.sample(places[names[-1]] + 8, None, period=period,
                           callchain=[USER_CONTEXT, *chain])
    story.write()
    return story
