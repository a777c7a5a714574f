/*
 * Sequential output, gathered from new bytes and stretches of a recording, and written in batches.
 * After a failure it does nothing, so check only at the end.
 */
#ifndef PERFDATA_SINK_H
#define PERFDATA_SINK_H

#include "base/parallel.h"
#include "perfdata/recording.h"

struct sink_piece {
    const struct recording_part *part; /* or NULL for new bytes */
    uint64_t offset;                   /* in the part's file, or in `new_bytes` */
};

struct sink {
    int fd; /* of an empty file, unless `is_stream` */
    bool is_stream;
    const char *name;
    struct error *error;
    bool failed;
    uint64_t size; /* of everything given to it so far */

    /* The batch: what has been given but not written. */
    uint64_t written;
    ARRAY(struct sink_piece) pieces;
    ARRAY(uint64_t) piece_starts; /* in the output */
    struct buffer new_bytes;
    uint8_t *chunks[PARALLEL_MAX_WORKERS];
};

void sink_write(struct sink *sink, const void *bytes, size_t size);
/* Writes the buffer and empties it. */
void sink_drain(struct sink *sink, struct buffer *buffer);
/* Copies the stream's bytes between two positions. Its parts must stay as they are meanwhile. */
void sink_copy(struct sink *sink, const struct recording *recording, uint64_t from, uint64_t to);
/* Always call this last. It leaves `fd` open. */
bool sink_finish(struct sink *sink);

#endif
