/* Decompresses what `perf record -z` wrote. */
#ifndef PERFDATA_EXPAND_H
#define PERFDATA_EXPAND_H

#include "perfdata/walk.h"

static inline bool record_is_compressed(const struct record *record)
{
    return record->type == PERFDATA_COMPRESSED || record->type == PERFDATA_COMPRESSED2;
}

static inline struct cursor compressed_payload(const struct record *record)
{
    struct cursor body = record->body;
    return record->type == PERFDATA_COMPRESSED2 ? cursor_slice(&body, cursor_u64(&body), 1) : body;
}

/*
 * Writes `first` and the rest of the walk to a temporary file, as plain records, and describes it
 * in `expanded`. Copied stacks lose the room that they did not fill, which may be most of the
 * file. Damage to the framing stops the walk, and is the caller's to handle.
 */
bool expand_records(struct walk *walk, const struct record *first, struct recording_part *expanded,
                    bool *last_record_is_cut);

#endif
