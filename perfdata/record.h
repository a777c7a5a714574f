/* The framing that all records share: read, and made. */
#ifndef PERFDATA_RECORD_H
#define PERFDATA_RECORD_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "perfdata/layout.h"

struct record {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint64_t position;
    uint64_t payload_size; /* of trace data that follows, which `size` does not count */
    const uint8_t *bytes;  /* the whole record */
    struct cursor body;    /* what follows its header */
};

/* Reads a header and steps over the record. False if `bytes` does not hold a whole one. */
static inline bool record_frame(struct cursor *bytes, struct record *record)
{
    struct cursor rest = *bytes;
    record->bytes = rest.next;
    record->type = cursor_u32(&rest);
    record->misc = cursor_u16(&rest);
    record->size = cursor_u16(&rest);
    record->payload_size = 0;
    record->body = cursor_slice(&rest, record->size - sizeof(struct perfdata_record_header), 1);
    if (!rest.overrun)
        *bytes = rest;
    return !rest.overrun;
}

/* Of a record in this machine's byte order. */
static inline struct perfdata_record_header record_header_at(const uint8_t *bytes)
{
    struct perfdata_record_header header;
    memcpy(&header, bytes, sizeof header);
    return header;
}

/* Begin a record, append its body, and end it, which fills in its size. */
static inline size_t record_begin(struct buffer *out, uint32_t type, uint16_t misc)
{
    size_t start = out->count;
    buffer_u32(out, type);
    buffer_u16(out, misc);
    buffer_u16(out, 0);
    return start;
}

static inline void record_end(struct buffer *out, size_t start)
{
    buffer_patch(out, start + offsetof(struct perfdata_record_header, size), out->count - start,
                 sizeof(uint16_t));
}

#endif
