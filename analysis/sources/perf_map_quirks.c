#include "analysis/sources/perf_map_quirks.h"

#include "base/sort.h"
#include "base/text.h"

#define YJIT_PREFIX "[JIT] "
#define YJIT_STUBS YJIT_PREFIX "(YJIT's entries and exits)"
/* It fills these in order: blocks go in the first half of each, and exits in the second. */
#define YJIT_PAGE (UINT64_C(16) << 10)
#define YJIT_FIRST_ENTRY 64u /* the most that precedes its first block */
#define SYSTEM_PAGE 4096u

static bool is_named(const struct dump *map, const struct dump_load *entry, const char *prefix)
{
    return text_starts_with(dump_load_name(map, entry), prefix);
}

/* Mono lists a delegate's stub twice running, under two names, which would make it ambiguous. */
static void drop_monos_aliases(struct dump *map)
{
    size_t kept = 0;
    ARRAY_FOR_EACH(entry, &map->loads) {
        const struct dump_load *last = kept ? &map->loads.items[kept - 1] : NULL;
        if (!last || last->address != entry->address || last->size != entry->size ||
            !is_named(map, last, "delegate_invoke_") || !is_named(map, entry, "delegate_invoke_"))
            map->loads.items[kept++] = *entry;
    }
    map->loads.count = kept;
}

static bool is_yjits(const struct dump *map)
{
    ARRAY_FOR_EACH(entry, &map->loads)
        if (!is_named(map, entry, YJIT_PREFIX))
            return false;
    return map->loads.count;
}

static void add_gap(struct dump *map, uint64_t name, uint64_t start, uint64_t end)
{
    if (start < end && end - start <= YJIT_PAGE)
        *ARRAY_PUSH(&map->loads) =
            (struct dump_load){.offset = name, .address = start, .size = (uint32_t)(end - start)};
}

/*
 * YJIT lists only its blocks. Between them lie the stubs through which they are entered and left,
 * where code that passes blocks around spends a tenth of its time. What lies below the first entry
 * may be a parent's.
 */
static void name_yjits_stubs(struct dump *map, size_t names_size)
{
    map->names = memory_resize(map->names, names_size + sizeof YJIT_STUBS, 1);
    memcpy(map->names + names_size, YJIT_STUBS, sizeof YJIT_STUBS);
    size_t count = map->loads.count;
    struct dump_load *blocks = memory_copy(map->loads.items, count * sizeof *blocks);
    uint64_t covered = blocks->address;
    if (covered % SYSTEM_PAGE <= YJIT_FIRST_ENTRY)
        covered -= covered % SYSTEM_PAGE;
    sort_by_field(blocks, count, sizeof *blocks, offsetof(struct dump_load, address));
    for (const struct dump_load *block = blocks; block < blocks + count; block++) {
        add_gap(map, names_size, covered, block->address);
        covered = max_u64(covered, block->address + block->size);
    }
    add_gap(map, names_size, covered, saturating_add(covered, YJIT_PAGE));
    free(blocks);
}

void perf_map_mend(struct dump *map, size_t names_size, bool is_whole)
{
    drop_monos_aliases(map);
    if (is_whole && is_yjits(map))
        name_yjits_stubs(map, names_size);
}
