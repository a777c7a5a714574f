#include "jitdump/dump.h"

#include "jitdump/record.h"

const char *dump_time_unit(const struct dump *dump)
{
    return dump_counts_ticks(dump) ? "ticks" : "nanoseconds";
}

const char *dump_keep_string(const struct dump *dump, const char *text, size_t length)
{
    struct dump_shared *shared = dump->shared;
    char *copy = memory_require(strndup(text, length));
    pthread_mutex_lock(&shared->strings_lock);
    const char *kept = string_set_keep(&shared->strings, copy);
    pthread_mutex_unlock(&shared->strings_lock);
    free(copy);
    return kept;
}

static bool decode_again(const struct dump *dump, const struct dump_load *load,
                         struct dump_record *record)
{
    return dump_record_at(dump, load->offset, RECORD_LOAD, record) &&
           record->load.code_size == load->size;
}

/* A cut within a page raises no signal: the mapping just shows zeros. */
static bool was_cut_before(const struct dump *dump, uint64_t end)
{
    struct stat now;
    return stat(dump->path, &now) == 0 && now.st_dev == dump->status.st_dev &&
           now.st_ino == dump->status.st_ino && (uint64_t)dump->status.st_size == dump->size &&
           (uint64_t)now.st_size < end;
}

bool dump_check_unchanged(const struct dump *dump, struct error *error)
{
    const struct dump_load *last = dump->loads.count ? ARRAY_LAST(&dump->loads) : NULL;
    struct dump_record record;
    if (!last || (decode_again(dump, last, &record) && record.time == last->time &&
                  record.load.address == last->address &&
                  !was_cut_before(dump, record.offset + record.size)))
        return true;
    return FAIL(
        error, dump->path, NO_OFFSET,
        "shrank or was written anew while it was read; wait for its writer, then try again");
}

void dump_prefetch_load(const struct dump *dump, const struct dump_load *load)
{
    struct dump_record record;
    if (dump_record_at(dump, load->debug_offset, RECORD_DEBUG, &record))
        cursor_prefetch(record.rest);
    if (!dump_is_perf_map(dump) && decode_again(dump, load, &record))
        cursor_prefetch(record.rest);
}

const char *dump_load_name(const struct dump *dump, const struct dump_load *load)
{
    struct dump_record record;
    if (dump_is_perf_map(dump))
        return dump->names + load->offset;
    size_t number = (size_t)(load - dump->loads.items);
    if (number < dump->copied_loads.count)
        return dump->copied_names.items + dump->copied_loads.items[number].name_start;
    return decode_again(dump, load, &record) ? record.load.name : "";
}

const uint8_t *dump_load_code(const struct dump *dump, const struct dump_load *load)
{
    struct dump_record record;
    return decode_again(dump, load, &record) ? record_load_code(&record)
                                             : dump->bytes + load->offset;
}

uint32_t dump_load_thread(const struct dump *dump, const struct dump_load *load)
{
    struct dump_record record;
    size_t number = (size_t)(load - dump->loads.items);
    if (number < dump->copied_loads.count)
        return dump->copied_loads.items[number].thread;
    return decode_again(dump, load, &record) ? record.load.tid : 0;
}

uint64_t dump_load_code_index(const struct dump *dump, const struct dump_load *load)
{
    struct dump_record record;
    return decode_again(dump, load, &record) ? record.load.code_index : 0;
}
