#include "perfdata/build_ids.h"

#include "perfdata/sideband.h"

#define HOST_MACHINE UINT32_MAX
#define SPARE_BYTES 3u
/* Some versions of perf assume it. Any more would overrun the PATH_MAX bytes that it reads into. */
#define PATH_ALIGNMENT 64u

bool build_id_entry_parse(const struct record *record, struct build_id_entry *entry)
{
    struct cursor body = record->body;
    cursor_u32(&body);
    entry->id = cursor_take(&body, PERFDATA_BUILD_ID_SIZE);
    uint8_t size = cursor_u8(&body);
    entry->size = record->misc & PERFDATA_MISC_BUILD_ID_SIZE && size < PERFDATA_BUILD_ID_SIZE
                      ? size
                      : PERFDATA_BUILD_ID_SIZE;
    cursor_take(&body, SPARE_BYTES);
    entry->path = cursor_string(&body);
    return !body.overrun;
}

void build_id_entry_append(struct buffer *table, const struct build_id_entry *entry)
{
    size_t start = record_begin(table, 0, PERFDATA_MISC_USER | PERFDATA_MISC_BUILD_ID_SIZE);
    buffer_u32(table, HOST_MACHINE);
    buffer_bytes(table, entry->id, entry->size);
    buffer_zeros(table, PERFDATA_BUILD_ID_SIZE - entry->size);
    buffer_u8(table, (uint8_t)entry->size);
    buffer_zeros(table, SPARE_BYTES);
    size_t length = strnlen(entry->path, MMAP_MAX_PATH_LENGTH);
    buffer_bytes(table, entry->path, length);
    buffer_zeros(table, PATH_ALIGNMENT - length % PATH_ALIGNMENT);
    record_end(table, start);
}
