/* Buffered, sequential output. After a failure it does nothing, so check only at the end. */
#ifndef PERFDATA_SINK_H
#define PERFDATA_SINK_H

#include "perfdata/recording.h"

struct sink {
    int fd;
    const char *name;
    uint64_t size; /* of everything given to it so far */
    struct buffer pending;
    bool kernel_cannot_copy;
    bool failed;
    struct error *error;
};

void sink_write(struct sink *sink, const void *bytes, size_t size);
/* Writes the buffer and empties it. */
void sink_drain(struct sink *sink, struct buffer *buffer);
/* Copies the stream's bytes between two positions. */
void sink_copy(struct sink *sink, const struct recording *recording, uint64_t from, uint64_t to);
/* Always call this last. It leaves `fd` open. */
bool sink_finish(struct sink *sink);

#endif
