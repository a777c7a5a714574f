#include "record/attach/dotnet/joined_dump.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/files/input.h"
#include "base/number.h"
#include "jitdump/walk.h"

#define BATCH_SIZE (1u << 20)

static void write_out(struct joined_dump *joined, struct buffer *batch)
{
    if (file_write_at(joined->fd, batch->items, batch->count, joined->size))
        joined->size += batch->count;
    batch->count = 0;
}

void joined_dump_add(struct joined_dump *joined, int part, struct listing listing)
{
    struct input input = {.fd = part};
    struct error ignored;
    if (fstat(part, &input.status) != 0 || !input.status.st_size)
        return;
    input.size = (uint64_t)input.status.st_size;
    struct dump *dump = dump_open_input(&input, "", &(struct dump_options){0}, &ignored);
    if (!dump)
        return;
    struct buffer batch = {.swap = dump->swap};
    if (!joined->size)
        buffer_bytes(&batch, dump->bytes, dump->header.size);
    struct dump_walk walk;
    dump_walk_begin(&walk, dump, NULL);
    for (const struct dump_record *record; (record = dump_walk_next(&walk));) {
        if (record->kind != RECORD_LOAD)
            continue;
        joined->last_time =
            max_u64(joined->last_time, record->time <= listing.end ? listing.as_of : record->time);
        size_t start = batch.count;
        memcpy(buffer_extend(&batch, record->size), dump->bytes + record->offset, record->size);
        buffer_patch(&batch, start + offsetof(struct jitdump_record, timestamp), joined->last_time,
                     sizeof(uint64_t));
        buffer_patch(&batch, start + offsetof(struct jitdump_load, code_index), joined->loads++,
                     sizeof(uint64_t));
        if (batch.count >= BATCH_SIZE)
            write_out(joined, &batch);
    }
    write_out(joined, &batch);
    free(batch.items);
    dump_close(dump);
}
