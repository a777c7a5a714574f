/* Bytes being put together: on the stack while they are few. A failure sticks until it is read. */
#ifndef LIBJITWRITER_BUFFER_H
#define LIBJITWRITER_BUFFER_H

#include <stdlib.h>
#include <string.h>

#include "libjitwriter/system.h"

struct jitw_buffer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    int error;
    uint64_t first_bytes[128];
};

JITW_INTERNAL bool jitw_buffer_grow(struct jitw_buffer *buffer, size_t more);
/* 0, or the failure so far, described. */
JITW_INTERNAL int jitw_buffer_status(const struct jitw_buffer *buffer);

static inline void jitw_buffer_init(struct jitw_buffer *buffer)
{
    buffer->bytes = (uint8_t *)buffer->first_bytes;
    buffer->size = 0;
    buffer->capacity = sizeof buffer->first_bytes;
    buffer->error = 0;
}

static inline void jitw_buffer_free(struct jitw_buffer *buffer)
{
    if (buffer->bytes != (uint8_t *)buffer->first_bytes)
        free(buffer->bytes);
}

/* Adds `size` uninitialised bytes, and returns their address or NULL. */
static inline void *jitw_extend(struct jitw_buffer *buffer, size_t size)
{
    if (size > buffer->capacity - buffer->size && !jitw_buffer_grow(buffer, size))
        return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

static inline void jitw_put(struct jitw_buffer *buffer, const void *bytes, size_t size)
{
    void *place = jitw_extend(buffer, size);
    if (place)
        memcpy(place, bytes, size);
}

/* Fills in what was not known when its place was made. */
static inline void jitw_patch(struct jitw_buffer *buffer, size_t offset, const void *bytes,
                              size_t size)
{
    if (!buffer->error)
        memcpy(buffer->bytes + offset, bytes, size);
}

static inline void jitw_put_u8(struct jitw_buffer *buffer, unsigned value)
{
    uint8_t byte = (uint8_t)value;
    jitw_put(buffer, &byte, 1);
}

static inline void jitw_put_u32(struct jitw_buffer *buffer, uint32_t value)
{
    jitw_put(buffer, &value, sizeof value);
}

JITW_INTERNAL void jitw_put_uleb(struct jitw_buffer *buffer, uint64_t value);
JITW_INTERNAL void jitw_put_sleb(struct jitw_buffer *buffer, int64_t value);

#endif
