/*
 * A child's dump repeats the parent's records up to the fork, so that it stands alone: for a
 * profiler that attaches to the child, and for moves of inherited code. The parent's dump only
 * grows, so that part of it can be read at leisure.
 */
#include "libjitwriter/failure.h"
#include "libjitwriter/writer.h"

#define COPY_CHUNK (256u * 1024)

/* The child's dump has a producer record of its own, and its own counts. */
static bool is_inherited(const uint8_t *bytes, const struct jitdump_record *record)
{
    struct jitdump_extension extension;
    if (record->id != JITDUMP_ID_EXTENSION)
        return true;
    memcpy(&extension, bytes, sizeof extension);
    return extension.magic == JITDUMP_EXTENSION_MAGIC &&
           extension.subtype != JITDUMP_SUBTYPE_PRODUCER &&
           extension.subtype != JITDUMP_SUBTYPE_ENTRY_COUNTS;
}

struct chunk {
    size_t whole; /* the size of its complete records */
    size_t kept;  /* of those that the child inherits, now at the front */
    size_t next;  /* the size of the record that it cuts, if known */
};

static bool sift_chunk(uint8_t *bytes, size_t size, struct chunk *chunk)
{
    struct jitdump_record record;
    *chunk = (struct chunk){0};
    while (size - chunk->whole >= sizeof record) {
        const uint8_t *at = bytes + chunk->whole;
        memcpy(&record, at, sizeof record);
        if (record.size < sizeof(struct jitdump_extension) || record.size > JITDUMP_MAX_RECORD_SIZE)
            return false;
        if (record.size > size - chunk->whole) {
            chunk->next = record.size;
            break;
        }
        if (is_inherited(at, &record)) {
            memmove(bytes + chunk->kept, at, record.size);
            chunk->kept += record.size;
        }
        chunk->whole += record.size;
    }
    return true;
}

/* Returns a failure to write, which is described, or sets *read_error. */
static int copy_records(struct jitwriter *writer, struct jitw_buffer *buffer, int *read_error)
{
    const struct jitw_stamp stamp = {writer->fork_time, writer->pid, writer->pid};
    struct chunk chunk = {0};
    for (uint64_t offset = sizeof(struct jitdump_header); offset < writer->inherited_size;
         offset += chunk.whole) {
        uint64_t left = writer->inherited_size - offset;
        size_t size = chunk.next > COPY_CHUNK ? chunk.next : COPY_CHUNK;
        size = size < left ? size : (size_t)left;
        buffer->size = 0;
        uint8_t *bytes = jitw_extend(buffer, size);
        if (!bytes)
            return jitw_buffer_status(buffer);

        *read_error = jitw_file_read(&writer->inherited, offset, bytes, size);
        if (!*read_error &&
            (!sift_chunk(bytes, size, &chunk) || (size == left && chunk.whole < size)))
            *read_error = -EIO;
        if (*read_error)
            return 0;
        if (chunk.kept == 0)
            continue;
        jitw_stamp_records(bytes, chunk.kept, &stamp);
        int error = jitw_store_add(&writer->store, (struct jitw_span){bytes, chunk.kept},
                                   (struct jitw_span){NULL, 0});
        if (error)
            return error;
    }
    return 0;
}

int jitw_copy_inherited(struct jitwriter *writer)
{
    /* With the parent's dump gone for good, the child's own code is still worth logging. */
    int read_error = jitw_file_regain(&writer->inherited);
    if (read_error == -ENOENT || read_error == -EACCES) {
        jitw_report_later(writer, read_error, "read the parent's dump, for the inherited code");
        writer->lost_functions = writer->function_count;
        return 0;
    }
    int error = 0;
    if (!read_error) {
        struct jitw_buffer buffer;
        jitw_buffer_init(&buffer);
        error = copy_records(writer, &buffer, &read_error);
        jitw_buffer_free(&buffer);
    }
    return read_error ? JITW_FAIL_SYSTEM(read_error, writer->inherited.path, "read") : error;
}
