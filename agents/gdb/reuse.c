#include "agents/gdb/reuse.h"

#include <stdio.h>
#include <unistd.h>

#include "agents/collector/run.h"
#include "agents/collector/settings.h"

/* Here, `since` is when it was unmapped, or 0. */
static struct regions ever_executable;

bool reuse_knows(struct range range)
{
    struct region found;
    return regions_find(&ever_executable, range, &found);
}

/* Gives the next known piece of `rest`, and takes it off. */
static bool next_piece(struct range *rest, struct region *piece)
{
    if (rest->start >= rest->end || !regions_find(&ever_executable, *rest, piece))
        return false;
    if (piece->range.start < rest->start)
        piece->range.start = rest->start;
    if (piece->range.end > rest->end)
        piece->range.end = rest->end;
    rest->start = piece->range.end;
    return true;
}

void reuse_before_unmapping(struct range range, uint64_t now)
{
    if (range.start % (uintptr_t)getpagesize())
        return; /* the call will fail */
    for (struct region piece; next_piece(&range, &piece);)
        if (!piece.since)
            regions_add(&ever_executable, (struct region){.range = piece.range, .since = now});
}

void reuse_after_executable(struct region region)
{
    struct range rest = region.range;
    for (struct region piece; next_piece(&rest, &piece);) {
        if (!piece.since)
            continue;
        char name[sizeof NOTE_REUSED_MEMORY "4294967295"];
        snprintf(name, sizeof name, NOTE_REUSED_MEMORY "%u", (unsigned)geteuid());
        struct reused_memory note = {(uint64_t)getpid(), piece.range.start, piece.range.end,
                                     piece.since, region.since};
        run_add_to_note(name, &note, sizeof note);
    }
    regions_add(&ever_executable, (struct region){.range = region.range});
}
