#include "libjitwriter/buffer.h"

#include "jitdump/layout.h"
#include "libjitwriter/failure.h"

bool jitw_buffer_grow(struct jitw_buffer *buffer, size_t more)
{
    if (!buffer->error && more > JITDUMP_MAX_RECORD_SIZE - buffer->size)
        buffer->error = -E2BIG;
    if (buffer->error)
        return false;

    size_t capacity = buffer->capacity;
    while (capacity < buffer->size + more)
        capacity *= 2;
    bool on_stack = buffer->bytes == (uint8_t *)buffer->first_bytes;
    uint8_t *bytes = realloc(on_stack ? NULL : buffer->bytes, capacity);
    if (!bytes) {
        buffer->error = -ENOMEM;
        return false;
    }
    if (on_stack)
        memcpy(bytes, buffer->first_bytes, buffer->size);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

int jitw_buffer_status(const struct jitw_buffer *buffer)
{
    if (buffer->error == -E2BIG)
        return JITW_FAIL(-E2BIG, "the records of one call are past the limit of %u bytes",
                         JITDUMP_MAX_RECORD_SIZE);
    return buffer->error ? JITW_FAIL_MEMORY() : 0;
}

void jitw_put_uleb(struct jitw_buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        jitw_put_u8(buffer, (unsigned)(value & 0x7f) | 0x80);
    jitw_put_u8(buffer, (unsigned)value);
}

void jitw_put_sleb(struct jitw_buffer *buffer, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        jitw_put_u8(buffer, (unsigned)(value & 0x7f) | 0x80);
    jitw_put_u8(buffer, (unsigned)(value & 0x7f));
}
