/* Checks what a caller describes, and encodes it. This needs no lock: times and ids come later. */
#ifndef LIBJITWRITER_RECORDS_H
#define LIBJITWRITER_RECORDS_H

#include "jitdump/layout.h"
#include "libjitwriter/buffer.h"
#include "libjitwriter/jitwriter.h"

#define JITW_PRODUCER_NAME "libjitwriter " JITDUMP_VERSION
#define JITW_OUTLINE_OFFSET                                                                        \
    (sizeof(struct jitdump_header) + sizeof(struct jitdump_extension) + sizeof JITW_PRODUCER_NAME)

/* Who wrote a record, and when. */
struct jitw_stamp {
    uint64_t time;
    uint32_t pid;
    uint32_t tid;
};

/* Where in a function's records the parts lie that are settled under the lock. */
struct jitw_group {
    size_t load;
    size_t unwind;
    size_t mapped_room; /* how far past the code perf is to map the unwinding data, or 0 */
};

static inline struct jitdump_extension jitw_extension(uint16_t subtype, size_t size)
{
    return (struct jitdump_extension){
        .record = {.id = JITDUMP_ID_EXTENSION, .size = (uint32_t)size},
        .magic = JITDUMP_EXTENSION_MAGIC,
        .subtype = subtype,
        .version = JITDUMP_EXTENSION_VERSION,
    };
}

/* Checks the code and that each array is there; the rest is checked as it is encoded. */
JITW_INTERNAL int jitw_check_function(const struct jitwriter_function *function);

/* Adds all of a function's records but the code bytes. A link record, if any, is the first. */
JITW_INTERNAL int jitw_put_function(struct jitw_buffer *out,
                                    const struct jitwriter_function *function,
                                    struct jitw_group *group);

/* The buffer must be empty. */
JITW_INTERNAL int jitw_put_source(struct jitw_buffer *out, const char *name, struct jitw_span text);

JITW_INTERNAL int jitw_put_entry_counts(struct jitw_buffer *out,
                                        const struct jitwriter_entry_count *counts, size_t count);

/* The header and the producer record. It always fits in an empty buffer. */
JITW_INTERNAL void jitw_put_preamble(struct jitw_buffer *out, const struct jitw_stamp *stamp,
                                     bool counter_time);

/* Stamps each record that starts in these bytes. */
JITW_INTERNAL void jitw_stamp_records(void *records, size_t size, const struct jitw_stamp *stamp);

#endif
