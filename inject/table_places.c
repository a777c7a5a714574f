#include "inject/table_places.h"

#include "analysis/address_set.h"
#include "inject/warning_kinds.h"

#define REACH ((UINT64_C(1) << 31) - (1u << 20))
#define ALIGNMENT 64u
/* A wild read by the unwinder just past other memory should not find tables. */
#define MARGIN 4096u
#define MOST_REPEATS 1000u

/* Addresses in use, and how far each gap between them has been filled with tables. */
struct space {
    struct address_set used;
    uint64_t *gap_starts;
};

static bool is_any(const struct mapping *mapping)
{
    return mapping != NULL;
}

static bool is_executable(const struct mapping *mapping)
{
    return mapping->protection & PERFDATA_PROT_EXEC || mapping->kind == MEMORY_IMAGE;
}

static void add_functions(struct address_set *set, const struct plan *plan)
{
    ARRAY_FOR_EACH(function, &plan->functions)
        address_set_add(set, function->address, function->address + function->size);
}

static void find_free_first_bytes(struct plan *plan)
{
    struct address_set code = {0};
    add_functions(&code, plan);
    address_set_settle(&code);
    ARRAY_FOR_EACH(planned, &plan->images) {
        uint64_t first = saturating_subtract(planned->image.functions->address, IMAGE_TEXT_OFFSET);
        planned->maps_first_byte = first && !address_set_meets(&code, first, first + 1);
    }
    free(code.ranges.items);
}

/* One space for all processes with generated code: simpler, and address spaces are vast. */
static void survey_space(struct space *space, const struct plan *plan,
                         const struct timeline *timeline, const bool *is_involved,
                         bool (*is_obstacle)(const struct mapping *mapping))
{
    const struct processes *processes = &timeline->scan->processes;
    for (uint32_t process = 0; process < processes->list.count; process++)
        if (is_involved[process])
            address_set_add_mappings(&space->used, processes, process, is_obstacle);
    add_functions(&space->used, plan);
    address_set_settle(&space->used);
    space->gap_starts = memory_zeroed(space->used.ranges.count + 1, sizeof(uint64_t));
    for (size_t i = 0; i < space->used.ranges.count; i++)
        space->gap_starts[i] = saturating_add(space->used.ranges.items[i].value, MARGIN);
}

/* Returns 0 if there is no room. `*gap` says where to start looking, and where room was found. */
static uint64_t allocate(struct space *space, const struct image *image, size_t *gap)
{
    const struct image_function *last = &image->functions[image->function_count - 1];
    uint64_t limit = min_u64(saturating_add(image->functions->address, REACH),
                             image->target.is_64_bit ? INT64_MAX : UINT32_MAX);
    uint64_t size = align_up(image_tables_bound(image), ALIGNMENT);
    size_t count = space->used.ranges.count;
    size_t first = address_set_seek(&space->used, last->address);
    for (*gap = *gap > first ? *gap : first; *gap < count; ++*gap) {
        uint64_t start = align_up(min_u64(space->gap_starts[*gap], limit), ALIGNMENT);
        if (start + size > limit)
            break;
        if (*gap + 1 == count || start + size + MARGIN <= space->used.ranges.items[*gap + 1].key) {
            space->gap_starts[*gap] = start + size;
            return start;
        }
    }
    return 0;
}

static bool *involved_processes(const struct uses *uses, const struct processes *processes)
{
    bool *is_involved = memory_zeroed(processes->list.count + 1, sizeof(bool));
    ARRAY_FOR_EACH(use, &uses->list)
        for (uint32_t process = use->process; process != NO_INDEX && !is_involved[process];
             process = processes->list.items[process].parent)
            is_involved[process] = true;
    return is_involved;
}

void table_places_choose(struct plan *plan, const struct uses *uses,
                         const struct timeline *timeline, struct warnings *warnings)
{
    /* A runtime may reserve gigabytes around its code. Then the tables go over some of its data. */
    bool (*const obstacles[])(const struct mapping *) = {is_any, is_executable};
    bool *is_involved = involved_processes(uses, &timeline->scan->processes);
    for (size_t attempt = 0; attempt < LENGTH_OF(obstacles); attempt++) {
        struct space space = {0};
        ARRAY_FOR_EACH(planned, &plan->images)
            if (planned->image.tables_address)
                address_set_add(&space.used, planned->image.tables_address,
                                planned->image.tables_address +
                                    image_tables_bound(&planned->image));
        survey_space(&space, plan, timeline, is_involved, obstacles[attempt]);
        size_t gap = 0;
        ARRAY_FOR_EACH(planned, &plan->images) {
            /* Within a source images ascend, so no gap is tried twice. */
            if (planned > plan->images.items && planned->source != planned[-1].source)
                gap = 0;
            if (!planned->image.tables_address)
                planned->image.tables_address = allocate(&space, &planned->image, &gap);
        }
        free(space.used.ranges.items);
        free(space.gap_starts);
    }
    ARRAY_FOR_EACH(planned, &plan->images)
        if (!planned->image.tables_address)
            warnings_add(warnings, &warning_no_room_for_tables, planned->image.dump->path,
                         planned->image.functions->load->offset,
                         "no address within 2 GiB above this function is free");
    free(is_involved);
    find_free_first_bytes(plan);
}

/*
 * The tables stay until the kernel reports something over them, which it does only in a reserve.
 * Returns false if that happens too often.
 */
static bool announce(struct uses *uses, const struct timeline *timeline, struct use use,
                     uint64_t address)
{
    use.kind = USE_TABLES;
    use.samples = 0;
    for (unsigned repeats = 0; repeats <= MOST_REPEATS; repeats++) {
        *ARRAY_PUSH(&uses->list) = use;
        struct span_bounds bounds = SPAN_UNBOUNDED;
        processes_mapping_at(&timeline->scan->processes, use.process, address, use.time - 1,
                             &bounds);
        if (bounds.next == NO_INDEX)
            return true;
        use.since = use.time = bounds.until + 1;
    }
    return false;
}

void table_places_announce(const struct plan *plan, struct uses *uses,
                           const struct timeline *timeline, struct warnings *warnings)
{
    struct number_map earliest = {0}; /* by process and image: one more than the index of a use */
    for (size_t i = 0; i < uses->list.count; i++) {
        const struct use *use = &uses->list.items[i];
        if (use->kind == USE_MEMORY)
            continue;
        uint64_t *known =
            number_map_at(&earliest, use->process, plan->functions.items[use->function].image);
        if (!*known || use->time < uses->list.items[*known - 1].time)
            *known = i + 1;
    }
    ARRAY_FOR_EACH(entry, &earliest.entries) {
        const struct image *image = &plan->images.items[entry->second].image;
        if (image->tables_address && image->tables_size > IMAGE_EMPTY_TABLES_SIZE &&
            !announce(uses, timeline, uses->list.items[entry->value - 1], image->tables_address))
            warnings_add(warnings, &warning_no_room_for_tables, image->dump->path,
                         image->functions->load->offset,
                         "mappings over this function's tables are past the limit of %u",
                         MOST_REPEATS);
    }
    number_map_free(&earliest);
}
