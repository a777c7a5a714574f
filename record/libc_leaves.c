#include "record/libc_leaves.h"

#include "base/files/file.h"
#include "base/text.h"
#include "perfdata/layout.h"

static bool is_c_library(const char *name)
{
    static const char *const starts[] = {"libc.so", "libc-2.", "libm.so", "libm-2.", "ld-musl-"};
    for (size_t i = 0; i < LENGTH_OF(starts); i++)
        if (text_starts_with(name, starts[i]))
            return true;
    return false;
}

static void add_mapping(struct libc_leaves *leaves, struct cursor body)
{
    struct cursor path = body;
    cursor_take(&path, sizeof(struct perfdata_mmap2) - sizeof(struct perfdata_record_header));
    if (!is_c_library(path_base(cursor_string(&path))))
        return;
    size_t place = leaves->mappings_seen++ % LIBC_MAPPINGS;
    cursor_u64(&body); /* the process and the thread */
    leaves->mappings[place].start = cursor_u64(&body);
    leaves->mappings[place].size = cursor_u64(&body);
}

void libc_leaves_count(struct libc_leaves *leaves, const struct record *record)
{
    struct cursor body = record->body;
    if (record->type == PERFDATA_MMAP2)
        add_mapping(leaves, body);
    if (record->type != PERFDATA_SAMPLE)
        return;
    while (!body.overrun && cursor_u64(&body) != PERFDATA_CONTEXT_USER)
        continue;
    uint64_t leaf = cursor_u64(&body);
    bool is_in_library = false;
    for (size_t i = 0; i < min_u64(leaves->mappings_seen, LIBC_MAPPINGS); i++)
        is_in_library |= leaf - leaves->mappings[i].start < leaves->mappings[i].size;
    leaves->samples += is_in_library;
    uint64_t site = cursor_u64(&body);
    if (is_in_library && site &&
        ++leaves->by_site[site % LIBC_CALL_SITES] > leaves->most_at_one_site)
        leaves->most_at_one_site++;
}
