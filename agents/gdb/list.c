/*
 * The runtime changes its list under a lock that we cannot take. So every read is a copy, an entry
 * is checked again once its object has been copied, and only a quiet walk shows what has gone.
 */
#include "agents/gdb/list.h"

#include <jitwriter.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "agents/collector/run.h"
#include "agents/gdb/elf_view.h"
#include "agents/gdb/peek.h"
#include "jitdump/layout.h"

#define SHORT_LIST 64u
#define REST_PER_WALK 100u /* so a long list takes a hundredth of the time */
#define MOST_ENTRIES (1u << 20)
#define FINGERPRINT_PART 4096u
#define ATTEMPTS 3

struct listed {
    uintptr_t address; /* of its entry; first, as the key */
    struct listed *next;
    uintptr_t object;
    uint64_t size;
    uint64_t fingerprint;
    uint64_t walk;
    uint64_t logged_at;
    struct range code;
    struct region region; /* that its code was last seen in */
    bool is_waiting;      /* for its code to be executable: MCJIT registers before it relocates */
    size_t missing; /* pieces of its code: Julia registers before it fills executable memory */
    uint64_t id;
};

struct retired {
    struct retired *next;
    struct range code;
    uint64_t id;
};

static jitwriter *writer;

/* With a hardware trace the writer has another clock, and is given 0, which means now. */
static uint64_t writers_time(uint64_t time)
{
    uint64_t before = nanoseconds_now();
    uint64_t writers_now = jitwriter_now(writer);
    return before <= writers_now && writers_now <= nanoseconds_now() ? time : 0;
}

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

/* An allocator often gives the next entry and its object the addresses of the last. */
static uint64_t fingerprint(const struct gdb_entry *entry)
{
    static char part[FINGERPRINT_PART];
    size_t size = entry->size < sizeof part ? (size_t)entry->size : sizeof part;
    uint64_t hash = peek(part, entry->object, size) ? hash_more(HASH_START, part, size) : 0;
    if (size < entry->size && peek(part, entry->object + (uintptr_t)entry->size - size, size))
        hash = hash_more(hash, part, size);
    return hash;
}

static void set_missing(struct list *list, struct listed *listed, size_t missing)
{
    list->incomplete -= listed->missing != 0;
    list->incomplete += missing != 0;
    listed->missing = missing;
}

static void remove_code(struct list *list, struct listed *listed)
{
    set_missing(list, listed, 0);
    jitwriter_remove(writer, listed->id);
    listed->id = 0;
    listed->code = (struct range){0, 0};
    listed->is_waiting = false;
}

static bool find_region(const struct listed *listed, struct region *region)
{
    return regions_find(&executable_regions,
                        (struct range){listed->code.start, listed->code.start + 1}, region);
}

/* Mesa unregisters each shader before it runs. Code that cannot have changed keeps its name. */
static void retire(struct list *list, struct listed *listed)
{
    struct region region;
    struct retired *retired = listed->id && find_region(listed, &region) && !region.is_writable &&
                                      region.since == listed->region.since
                                  ? malloc(sizeof *retired)
                                  : NULL;
    if (retired) {
        *retired = (struct retired){list->retired, listed->code, listed->id};
        list->retired = retired;
        listed->id = 0;
    } else if (listed->id && listed->region.is_writable) {
        /* It may have been overwritten at any time since it was last seen. */
        uint64_t seen = list->settled_at > listed->logged_at ? list->settled_at : listed->logged_at;
        jitwriter_remove_since(writer, listed->id, writers_time(seen));
        listed->id = 0;
    }
    remove_code(list, listed);
}

/*
 * From when the object's name is true of its memory. What was logged of it before holds until now,
 * and in writable memory other code may have come and gone since the last read.
 */
static uint64_t known_since(const struct listed *listed)
{
    return listed->id || listed->region.is_writable ? listed->logged_at : listed->region.since;
}

static void log_object(struct listed *listed, const void *copy)
{
    struct jitwriter_options options = {.struct_size = sizeof options};
    if (!writer && (options.directory = run_folder()))
        jitwriter_open(&writer, &options);
    listed->logged_at = nanoseconds_now();
    uint64_t since = writers_time(known_since(listed));
    jitwriter_remove_since(writer, listed->id, writers_time(listed->logged_at));
    struct jitwriter_object object = {sizeof object, copy, (size_t)listed->size, since};
    jitwriter_add_object(writer, &object, &listed->id);
}

/* Julia fills the rest of a read-only region later, through /proc or a second mapping. */
static bool has_room(const struct listed *listed)
{
    return listed->region.range.end - listed->region.range.start >= listed->size + CODE_CACHE_SIZE;
}

/* The code is compared first, so whatever arrives while it is logged shows at the next read. */
static void log_what_arrived(struct list *list, struct listed *listed, const void *copy,
                             struct news *news)
{
    struct arrival arrival = elf_code_arrival(copy, (size_t)listed->size);
    if (listed->missing && arrival.missing >= listed->missing)
        return;
    set_missing(list, listed, arrival.missing);
    if (arrival.present || !arrival.missing)
        log_object(listed, copy);
    news->has_changed = true;
    news->may_change_unseen |= listed->id && (listed->region.is_writable || has_room(listed));
}

/* The caller frees it. NULL if it cannot be had. */
static void *copy_object(const struct gdb_entry *entry)
{
    void *copy = entry->size <= JITDUMP_MAX_OBJECT_SIZE ? calloc(1, (size_t)entry->size) : NULL;
    if (copy && peek(copy, entry->object, (size_t)entry->size))
        return copy;
    free(copy);
    return NULL;
}

static bool is_unchanged(const struct listed *listed, const struct gdb_entry *entry)
{
    struct gdb_entry again;
    return peek(&again, listed->address, sizeof again) && again.object == entry->object &&
           again.size == entry->size && fingerprint(entry) == listed->fingerprint;
}

static void complete_object(struct list *list, struct listed *listed, const struct gdb_entry *entry,
                            struct news *news)
{
    void *copy = find_region(listed, &listed->region) ? copy_object(entry) : NULL;
    if (copy && is_unchanged(listed, entry))
        log_what_arrived(list, listed, copy, news);
    free(copy);
}

/* Returns false if the entry changed meanwhile. */
static bool take_object(struct list *list, struct listed *listed, const struct gdb_entry *entry,
                        struct news *news)
{
    retire(list, listed);
    listed->object = entry->object;
    listed->size = entry->size;
    listed->fingerprint = fingerprint(entry);
    void *copy = copy_object(entry);
    bool is_steady = is_unchanged(listed, entry);
    if (!is_steady)
        listed->object = 0;
    else if (copy)
        listed->code = elf_first_code(copy, (size_t)entry->size);
    if (listed->code.start) {
        listed->is_waiting = !find_region(listed, &listed->region);
        if (!listed->is_waiting)
            log_what_arrived(list, listed, copy, news);
    }
    free(copy);
    return is_steady;
}

static bool needs_taking(struct listed *listed, const struct gdb_entry *entry)
{
    if (listed->object != entry->object || listed->size != entry->size)
        return true;
    struct region region = {0};
    bool is_executable = listed->code.start && find_region(listed, &region);
    if (is_executable && listed->is_waiting)
        return true;
    if (listed->fingerprint != fingerprint(entry))
        return true;
    listed->region = region;
    return false;
}

static struct listed *listed_at(struct list *list, uintptr_t address)
{
    struct listed **found = tfind(&address, &list->by_address, compare_addresses);
    if (found)
        return *found;
    struct listed *listed = list->count < MOST_ENTRIES ? malloc(sizeof *listed) : NULL;
    if (listed)
        *listed = (struct listed){.address = address, .next = list->known};
    if (!listed || !tsearch(listed, &list->by_address, compare_addresses)) {
        free(listed);
        return NULL;
    }
    list->count++;
    return list->known = listed;
}

/* New entries come first, so a partial walk ends at the first old one. False if it was upset. */
static bool walk(struct list *list, bool is_whole, struct news *news)
{
    list->walks++;
    struct gdb_entry entry;
    for (uintptr_t address = list->seen.first; address; address = entry.next) {
        struct listed *listed =
            peek(&entry, address, sizeof entry) ? listed_at(list, address) : NULL;
        if (!listed || listed->walk == list->walks)
            return false;
        listed->walk = list->walks;
        bool is_new = needs_taking(listed, &entry);
        list->needs_whole_walk |= is_new;
        news->has_changed |= is_new;
        if (is_new && !take_object(list, listed, &entry, news))
            return false;
        if (!is_new && is_whole && listed->missing)
            complete_object(list, listed, &entry, news);
        news->names_asked |= is_new && listed->id && ranges_overlap(listed->code, news->asked);
        if (!is_new && !is_whole && !listed->is_waiting)
            break;
    }
    return true;
}

static void remove_unlisted(struct list *list)
{
    for (struct listed **link = &list->known, *listed; (listed = *link);) {
        if (listed->walk == list->walks) {
            link = &listed->next;
            continue;
        }
        retire(list, listed);
        tdelete(listed, &list->by_address, compare_addresses);
        *link = listed->next;
        list->count--;
        free(listed);
    }
}

/* Returns whether it has changed. One that cannot be read, as after dlclose(), lists nothing. */
static bool read_descriptor(struct list *list)
{
    struct gdb_descriptor now;
    if (!peek(&now, list->descriptor, sizeof now) || now.version != 1)
        now = (struct gdb_descriptor){0};
    bool has_changed = memcmp(&now, &list->seen, sizeof now) != 0;
    list->seen = now;
    return has_changed;
}

static void walk_whole(struct list *list, struct news *news)
{
    uint64_t start = nanoseconds_now();
    bool is_sound = walk(list, true, news);
    if (read_descriptor(list))
        return;
    /* A list that is broken and at rest will be no better the next time. */
    if (is_sound)
        remove_unlisted(list);
    list->needs_whole_walk = false;
    uint64_t end = nanoseconds_now();
    list->next_whole_walk = end + (end - start) * REST_PER_WALK;
}

void list_read(struct list *list, bool thoroughly, struct news *news)
{
    uint64_t start = nanoseconds_now();
    bool has_changed = read_descriptor(list);
    news->has_changed |= has_changed;
    list->needs_whole_walk |= has_changed || thoroughly || list->incomplete;
    walk(list, false, news);
    list->needs_whole_walk |= list->count && news->asked.start && !news->names_asked;
    bool is_due = thoroughly || list->count <= SHORT_LIST || start >= list->next_whole_walk;
    for (int i = 0; i < ATTEMPTS && list->needs_whole_walk && is_due; i++)
        walk_whole(list, news);
    news->is_unfinished |= list->needs_whole_walk;
    news->awaits_code |= list->incomplete != 0;
    if (!list->needs_whole_walk)
        list->settled_at = start;
}

void list_drop_code(struct list *list, struct range range, bool is_unmapped)
{
    for (struct retired **link = &list->retired, *retired; (retired = *link);) {
        if (!ranges_overlap(retired->code, range)) {
            link = &retired->next;
            continue;
        }
        jitwriter_remove(writer, retired->id);
        *link = retired->next;
        free(retired);
    }
    for (struct listed *listed = list->known; is_unmapped && listed; listed = listed->next) {
        if (!(listed->id || listed->missing) || !ranges_overlap(listed->code, range))
            continue;
        remove_code(list, listed);
        /* It may have left the list unseen, and then its very twin can take its place. */
        if (list->needs_whole_walk)
            listed->object = 0;
    }
}
