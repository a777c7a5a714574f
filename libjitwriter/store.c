/*
 * In mapped mode, the free space is always one filler record, which readers skip. A group is
 * built inside it, with a new filler behind. One store then turns the old filler's id and size
 * into those of the group's first record, and so reveals all of it at once.
 *
 * Whatever a window cannot take, near a limit or on a full disk, is written as in append mode.
 */
#include "libjitwriter/store.h"

#include "jitdump/layout.h"
#include "libjitwriter/cpu.h"
#include "libjitwriter/failure.h"

#define CLOSE_SIZE sizeof(struct jitdump_record)
#define ID_AND_SIZE offsetof(struct jitdump_record, timestamp)
#define MIN_FILLER sizeof(struct jitdump_extension) /* perf stops at a record of 16 bytes */
#define FILLER_PAGE 4096u
#define MIN_GROWTH (64u * 1024)
#define MAX_GROWTH (1024u * 1024)
/* A larger write gets larger blocks of page cache, which are rarely in the CPU's caches. */
#define GROWTH_WRITE (64u * 1024)

/* The kernel can cut a write short at any page, so each new page is a filler by itself. */
static const struct {
    struct jitdump_record record;
    uint8_t zeros[FILLER_PAGE - sizeof(struct jitdump_record)];
} filler_page = {{JITDUMP_ID_EXTENSION, FILLER_PAGE, 0}, {0}};

static const char mapping_marker[] = "map a dump there for profilers to see";

static struct jitdump_extension filler_of(uint64_t size)
{
    return (struct jitdump_extension){.record = {JITDUMP_ID_EXTENSION, (uint32_t)size, 0}};
}

/* The size of the filler, if any, that lets a group be committed after `offset`. */
static size_t padding_after(uint64_t offset)
{
    size_t excess = (size_t)(offset % JITW_COMMIT_ALIGNMENT);
    return excess ? MIN_FILLER + JITW_COMMIT_ALIGNMENT - excess : 0;
}

static void commit_header(uint8_t *place, const void *record)
{
    uint64_t id_and_size;
    memcpy(&id_and_size, record, sizeof id_and_size);
    jitw_commit(place, id_and_size);
}

void jitw_store_drop_window(struct jitw_store *store)
{
    if (store->window)
        jitw_file_unmap_window(store->window, (size_t)(store->end - store->window_offset));
    store->window = NULL;
}

static int check_host(struct jitw_store *store)
{
    store->limit = jitw_file_size_limit();
    return jitw_file_regain(&store->file);
}

static int trim_file(struct jitw_store *store)
{
    if (store->end == store->size)
        return 0;
    jitw_store_drop_window(store);
    int error = jitw_file_truncate(&store->file, store->size);
    if (!error)
        store->end = store->size;
    return error;
}

JITW_FRAMELESS int write_at_end(struct jitw_store *store, const struct jitw_span *spans,
                                size_t count, size_t size)
{
    int error = trim_file(store);
    if (error)
        return error;
    store->end += size;
    error = jitw_file_write(&store->file, store->size, spans, count);
    if (error)
        trim_file(store);
    else
        store->size = store->end;
    return error;
}

/* Fills the file from its end up to `new_end`, which is a multiple of FILLER_PAGE. */
static int write_fillers(struct jitw_store *store, uint64_t new_end)
{
    _Static_assert(GROWTH_WRITE / FILLER_PAGE + 5 <= JITW_MAX_SPANS, "a write has too many spans");
    struct jitw_span spans[JITW_MAX_SPANS];
    size_t count = 0;
    uint64_t start = store->end, offset = start;

    /* A file that had no free space ends anywhere. */
    size_t padding = padding_after(offset);
    struct jitdump_extension pad = filler_of(padding), first;
    if (padding) {
        spans[count++] = (struct jitw_span){&pad, sizeof pad};
        spans[count++] = (struct jitw_span){filler_page.zeros, padding - sizeof pad};
        offset += padding;
    }
    if (offset % FILLER_PAGE) {
        size_t size = MIN_FILLER + (size_t)((0 - offset - MIN_FILLER) % FILLER_PAGE);
        first = filler_of(size);
        spans[count++] = (struct jitw_span){&first, sizeof first};
        spans[count++] = (struct jitw_span){filler_page.zeros, (size - sizeof first) / 2};
        spans[count++] = (struct jitw_span){filler_page.zeros, (size - sizeof first + 1) / 2};
        offset += size;
    }

    store->end = new_end;
    int error = 0;
    for (; !error && start < new_end; start = offset, count = 0) {
        do {
            spans[count++] = (struct jitw_span){&filler_page, FILLER_PAGE};
            offset += FILLER_PAGE;
        } while (offset % GROWTH_WRITE && offset < new_end);
        error = jitw_file_write(&store->file, start, spans, count);
    }
    if (error)
        trim_file(store);
    else
        store->size += padding;
    return error;
}

/* The free space that any group of this size can be stored in. */
static uint64_t room_for(size_t size)
{
    return (uint64_t)size + 3 * MIN_FILLER + JITW_COMMIT_ALIGNMENT;
}

static bool move_window(struct jitw_store *store, size_t size)
{
    /* Small dumps grow in small steps, so that a killed process leaves little free space. */
    uint64_t growth = MIN_GROWTH;
    while (growth < MAX_GROWTH && (growth < store->size || growth / 2 < size))
        growth *= 2;
    if (growth / 2 < size || store->size < store->map_from)
        return false;
    store->map_from = store->size + growth;
    if (check_host(store) != 0 || !jitw_file_prepare_window(&store->file) ||
        (!store->window && trim_file(store) != 0))
        return false;
    uint64_t new_end = (store->end + growth) / FILLER_PAGE * FILLER_PAGE;
    if (new_end > store->max_size || new_end > store->limit)
        return false;
    jitw_store_drop_window(store);
    if (write_fillers(store, new_end) != 0)
        return false;
    store->window_offset = store->size / JITW_WINDOW_ALIGNMENT * JITW_WINDOW_ALIGNMENT;
    store->window = jitw_file_map_window(&store->file, store->window_offset,
                                         (size_t)(new_end - store->window_offset));
    if (!store->window)
        return false;
    store->map_from = 0;
    struct jitdump_extension merged = filler_of(new_end - store->size);
    commit_header(store->window + (store->size - store->window_offset), &merged);
    return true;
}

static void store_in_window(struct jitw_store *store, struct jitw_span records,
                            struct jitw_span code)
{
    uint8_t *place = store->window + (store->size - store->window_offset);
    const uint8_t *first = records.bytes;

    /* With the magic in it, the filler would pass for an extension. A stub of it stays in front. */
    const uint32_t magic = JITDUMP_EXTENSION_MAGIC;
    bool has_magic =
        memcmp(first + offsetof(struct jitdump_extension, magic), &magic, sizeof magic) == 0;
    struct jitdump_extension filler = filler_of(MIN_FILLER);
    uint64_t header;
    memcpy(&header, has_magic ? (const void *)&filler : first, sizeof header);

    size_t used = has_magic ? MIN_FILLER : 0, skipped = has_magic ? 0 : ID_AND_SIZE;
    memcpy(place + used + skipped, first + skipped, records.size - skipped);
    used += records.size;
    if (code.size)
        memcpy(place + used, code.bytes, code.size);
    used += code.size;

    size_t padding = padding_after(store->size + used);
    if (padding) {
        filler = filler_of(padding);
        memcpy(place + used, &filler, sizeof filler);
    }
    store->size += used + padding;
    filler = filler_of(store->end - store->size);
    memcpy(place + used + padding, &filler, sizeof filler);
    commit_header(place, &header);
}

int jitw_store_add(struct jitw_store *store, struct jitw_span records, struct jitw_span code)
{
    size_t size = records.size + code.size;
    if (store->mapped && ((store->window && room_for(size) <= store->end - store->size) ||
                          move_window(store, size))) {
        store_in_window(store, records, code);
        return 0;
    }

    uint64_t closed_size = store->size + size + CLOSE_SIZE;
    if (closed_size > store->max_size)
        return JITW_FAIL(-EFBIG, "%.700s: the dump has reached its max_size of %llu bytes",
                         store->file.path, (unsigned long long)store->max_size);
    int error = closed_size > store->limit ? check_host(store) : jitw_file_regain(&store->file);
    if (error)
        return JITW_FAIL_SYSTEM(error, store->file.path, "reopen what the program closed");
    const struct jitw_span spans[] = {records, code};
    error =
        closed_size > store->limit ? -EFBIG : write_at_end(store, spans, code.size ? 2 : 1, size);
    return error ? JITW_FAIL_SYSTEM(error, store->file.path, "write") : 0;
}

/* For the header and the close record, for which there is always room under the cap. */
static int write_once(struct jitw_store *store, struct jitw_span bytes)
{
    int error = check_host(store);
    if (!error)
        error = trim_file(store);
    if (!error && store->size + bytes.size > store->limit)
        error = -EFBIG;
    return error ? error : write_at_end(store, &bytes, 1, bytes.size);
}

int jitw_store_open(struct jitw_store *store, const char *directory,
                    const struct jitw_store_options *options, struct jitw_span preamble,
                    const char **action)
{
    *store = (struct jitw_store){.max_size = options->max_size ? options->max_size : UINT64_MAX};
    *action = "create a dump there";
    int error = jitw_file_create(&store->file, directory);
    if (error)
        return error;
    error = write_once(store, preamble);
    if (!error) {
        *action = mapping_marker;
        error = jitw_file_announce(&store->file);
    }
    if (error)
        jitw_file_discard(&store->file);
    else
        store->mapped =
            options->mapped && JITW_CAN_COMMIT && jitw_file_prepare_window(&store->file);
    return error;
}

void jitw_store_describe_open(int error, const char *directory, const char *action)
{
    if (action == mapping_marker && (error == -EPERM || error == -EACCES))
        jitw_describe("%.700s: cannot %s: it is mounted noexec, or a security policy forbids it; "
                      "set JITDUMPDIR to another directory",
                      directory, action);
    else
        jitw_describe_system(error, directory, action);
}

int jitw_store_close(struct jitw_store *store, uint64_t time)
{
    struct jitdump_record record = {JITDUMP_ID_CLOSE, CLOSE_SIZE, time};
    jitw_store_drop_window(store);
    int error = write_once(store, (struct jitw_span){&record, sizeof record});
    if (error)
        jitw_describe_system(error, store->file.path, "write the close record");
    int close_error = jitw_file_close(&store->file);
    return error || !close_error ? error : JITW_FAIL_SYSTEM(close_error, "the dump", "close it");
}
