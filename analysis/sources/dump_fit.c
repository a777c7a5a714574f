#include "analysis/sources/dump_fit.h"

#include "analysis/sample_walk.h"
#include "base/search.h"

#define MOST_LOADS_TO_TRY 2048u
#define FEWEST_LOADS_TO_TRY 32u
#define LOADS_TO_TRY_IN_ALL (1u << 22)
/* V8 logs thousands of builtins first, which say nothing: they lie in the program's own text. */
#define TRIED_PER_LAST_LOAD 8u
/* Before a late attach, most of a dump's code may have been unmapped again. */
#define OUTSIDE_PER_INSIDE 20u
#define UNMAPPED_SAMPLES_KEPT 1024u

struct code_memory {
    struct address_set generated;
    struct address_set files;
    bool is_collected;
};

enum place {
    PLACE_NOWHERE,
    PLACE_FILE,
    PLACE_GENERATED,
};

static bool holds_generated_code(const struct mapping *mapping)
{
    return mapping->protection & PERFDATA_PROT_EXEC && memory_is_generated(mapping->kind);
}

static bool holds_code_from_a_file(const struct mapping *mapping)
{
    return mapping->protection & PERFDATA_PROT_EXEC && !memory_is_generated(mapping->kind);
}

static void add_process(struct code_memory *memory, const struct processes *processes,
                        uint32_t process)
{
    address_set_add_mappings(&memory->generated, processes, process, holds_generated_code);
    address_set_add_mappings(&memory->files, processes, process, holds_code_from_a_file);
}

struct code_memories code_memories_create(const struct processes *processes)
{
    return (struct code_memories){
        processes, memory_zeroed(2 * processes->list.count, sizeof(struct code_memory))};
}

void code_memories_free(struct code_memories *memories)
{
    for (size_t i = 0; i < 2 * memories->processes->list.count; i++) {
        free(memories->by_process[i].generated.ranges.items);
        free(memories->by_process[i].files.ranges.items);
    }
    free(memories->by_process);
}

static const struct code_memory *memory_of(struct code_memories *memories, uint32_t process,
                                           bool with_descendants)
{
    struct code_memory *memory = &memories->by_process[2 * (size_t)process + with_descendants];
    if (memory->is_collected)
        return memory;
    if (with_descendants) {
        struct family family = processes_family(memories->processes, process);
        ARRAY_FOR_EACH(member, &family.members)
            add_process(memory, memories->processes, *member);
        free(family.members.items);
    } else {
        add_process(memory, memories->processes, process);
    }
    address_set_settle(&memory->generated);
    address_set_settle(&memory->files);
    memory->is_collected = true;
    return memory;
}

/* In the process, its ancestors, or its descendants, which may append to its dump. */
static enum place place_of(struct code_memories *memories, uint32_t process, uint64_t start,
                           uint64_t end)
{
    enum place place = PLACE_NOWHERE;
    for (uint32_t older = process; older != NO_INDEX;
         older = memories->processes->list.items[older].parent) {
        const struct code_memory *memory = memory_of(memories, older, older == process);
        if (address_set_meets(&memory->generated, start, end))
            return PLACE_GENERATED;
        if (address_set_meets(&memory->files, start, end))
            place = PLACE_FILE;
    }
    return place;
}

/* The recording knows nothing of memory that was mapped after it ended. */
static size_t count_recorded_loads(const struct scan *scan, const struct process *process,
                                   const struct dump *dump, const struct dump_clock *clock)
{
    bool may_outlive = process->exit == UINT64_MAX || process->forks.count;
    if (!may_outlive || !clock_is_exact(clock) || !dump->loads.count ||
        clock_convert(clock, ARRAY_LAST(&dump->loads)->time) <= scan->last_time)
        return dump->loads.count;
    return COUNT_PASSING(dump->loads.count, i,
                         clock_convert(clock, dump->loads.items[i].time) <= scan->last_time);
}

struct dump_fit dump_fit_measure(const struct scan *scan, struct code_memories *memories,
                                 uint32_t process, const struct dump *dump,
                                 const struct dump_clock *clock, uint64_t pairs)
{
    size_t count = count_recorded_loads(scan, &scan->processes.list.items[process], dump, clock);
    size_t tries = (size_t)max_u64(FEWEST_LOADS_TO_TRY,
                                   min_u64(MOST_LOADS_TO_TRY, LOADS_TO_TRY_IN_ALL / pairs));
    size_t stride = count / tries + 1;
    bool only_files = place_of(memories, process, 0, UINT64_MAX) != PLACE_GENERATED;
    struct dump_fit fit = {0};
    size_t last_loads = (size_t)saturating_subtract(count, tries / TRIED_PER_LAST_LOAD);
    for (size_t i = 0; i < count;
         i = i < last_loads ? (size_t)min_u64(i + stride, last_loads) : i + 1) {
        const struct dump_load *load = &dump->loads.items[i];
        enum place place = place_of(memories, process, load->address, load->address + load->size);
        fit.inside += place == PLACE_GENERATED || (place == PLACE_FILE && only_files);
        fit.outside += place == PLACE_NOWHERE && load->size && !dump_load_is_stand_in(load);
    }
    return fit;
}

bool dump_fit_is_poor(struct dump_fit fit)
{
    return fit.outside > fit.inside * OUTSIDE_PER_INSIDE;
}

struct unmapped_samples {
    const struct processes *processes;
    struct address_set *by_process;
};

static void note_leaf(void *context, uint32_t process, uint64_t address, uint64_t time)
{
    struct unmapped_samples *samples = context;
    struct address_set *set = &samples->by_process[process];
    if (set->ranges.count < UNMAPPED_SAMPLES_KEPT &&
        !processes_mapping_at(samples->processes, process, address, time, NULL))
        address_set_add(set, address, saturating_add(address, 1));
}

struct address_set *unmapped_samples_collect(const struct scan *scan, struct error *error)
{
    size_t count = scan->processes.list.count;
    struct unmapped_samples samples = {&scan->processes,
                                       memory_zeroed(count + 1, sizeof(struct address_set))};
    bool ok = scan_leaves(scan, note_leaf, &samples, error);
    for (size_t i = 0; i < count; i++) {
        if (ok)
            address_set_settle(&samples.by_process[i]);
        else
            free(samples.by_process[i].ranges.items);
    }
    if (ok)
        return samples.by_process;
    free(samples.by_process);
    return NULL;
}

bool dump_explains(const struct dump *dump, struct address_set *code,
                   const struct address_set *addresses)
{
    if (addresses->ranges.count && !code->ranges.count) {
        ARRAY_FOR_EACH(load, &dump->loads)
            address_set_add(code, load->address, load->address + load->size);
        address_set_settle(code);
    }
    ARRAY_FOR_EACH(range, &addresses->ranges)
        if (address_set_meets(code, range->key, range->value))
            return true;
    return false;
}
