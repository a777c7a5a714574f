/* Steps through a recording's records, holding only a window of the file in memory. */
#ifndef PERFDATA_WALK_H
#define PERFDATA_WALK_H

#include "perfdata/record.h"
#include "perfdata/recording.h"

#define RECORDS_AHEAD 4u
#define RECORD_START_SIZE 48u

struct walk {
    const struct recording *recording;
    uint64_t position; /* of the next record */
    uint64_t end;
    size_t part;
    void *mapping;
    size_t mapping_size;
    struct cursor window; /* from `position` on */
    const char *damage;   /* why the bytes at `position` are no record */
    bool failed;
    struct error *error;
};

/* `from` and `to` are positions of records, or the stream's ends. */
struct walk walk_begin(const struct recording *recording, uint64_t from, uint64_t to,
                       struct error *error);
/* Always call this last. False if the walk stopped early, and then the error says why. */
bool walk_end(struct walk *walk);

/* Reads the record at any position into `bytes`, and stays where it is. A failure ends the walk. */
bool walk_fetch(struct walk *walk, uint64_t position, struct buffer *bytes, struct record *record);

bool walk_next_slowly(struct walk *walk, struct record *record);

/* The record is valid until the next step. */
static inline bool walk_next(struct walk *walk, struct record *record)
{
    struct cursor window = walk->window;
    if (!record_frame(&window, record) || record->type >= PERFDATA_FIRST_TOOL_RECORD)
        return walk_next_slowly(walk, record);
    walk->window = window;
    record->position = walk->position;
    walk->position += record->size;
    /* Samples with copied stacks have one size, and lie too far apart for the CPU to guess. */
    size_t ahead = RECORDS_AHEAD * (size_t)record->size;
    if (ahead < window.left) {
        __builtin_prefetch(window.next + ahead - sizeof(uint64_t));
        __builtin_prefetch(window.next + ahead + RECORD_START_SIZE);
    }
    return true;
}

#endif
