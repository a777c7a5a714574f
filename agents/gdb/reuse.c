#include "agents/gdb/reuse.h"

#include <unistd.h>

#include "agents/collector/reuse_notes.h"

#define NOTES_IN_A_WRITE 32u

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

static struct reused_memory note_for(struct region unmapped, uint64_t now)
{
    return (struct reused_memory){(uint64_t)getpid(), unmapped.range.start, unmapped.range.end,
                                  unmapped.since, now};
}

/*
 * To know of more memory than was executable costs only time. So a full table becomes one range,
 * and what it knew to be unmapped is told at once.
 */
static void make_room(uint64_t now)
{
    if (regions_have_room(&ever_executable))
        return;
    size_t count = ever_executable.count, noted = 0;
    const struct region *list = regions_list(&ever_executable);
    struct reused_memory notes[NOTES_IN_A_WRITE];
    for (size_t i = 0; i < count; i++) {
        if (list[i].since)
            notes[noted++] = note_for(list[i], now);
        if (noted == NOTES_IN_A_WRITE || (noted && i == count - 1)) {
            reuse_notes_add(notes, noted);
            noted = 0;
        }
    }
    regions_add(&ever_executable,
                (struct region){.range = {list[0].range.start, list[count - 1].range.end}});
}

void reuse_before_unmapping(struct range range, uint64_t now)
{
    if (range.start % (uintptr_t)getpagesize())
        return; /* the call will fail */
    for (struct region piece; next_piece(&range, &piece);) {
        if (piece.since)
            continue;
        make_room(now);
        regions_add(&ever_executable, (struct region){.range = piece.range, .since = now});
    }
}

void reuse_after_executable(struct region region)
{
    if (!ever_executable.count)
        reuse_notes_prepare();
    struct range rest = region.range;
    for (struct region piece; next_piece(&rest, &piece);) {
        if (!piece.since)
            continue;
        struct reused_memory note = note_for(piece, region.since);
        reuse_notes_add(&note, 1);
    }
    make_room(region.since);
    regions_add(&ever_executable, (struct region){.range = region.range});
}
