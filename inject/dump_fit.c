#include "inject/dump_fit.h"

#define LOADS_TO_TRY 2048u
/* V8 logs thousands of builtins first, which say nothing: they lie in the program's own text. */
#define LAST_LOADS_TO_TRY 256u
/* Before a late attach, most of a dump's code may have been unmapped again. */
#define OUTSIDE_PER_INSIDE 20u
#define UNMAPPED_SAMPLES_KEPT 1024u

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

void code_memory_collect(struct code_memory *memory, const struct processes *processes,
                         uint32_t process)
{
    const struct process *own = &processes->list.items[process];
    *memory = (struct code_memory){.may_grow = own->exit == UINT64_MAX || own->forks.count};
    for (uint32_t older = process; older != NO_INDEX; older = processes->list.items[older].parent)
        add_process(memory, processes, older);
    /* Its children may append to its dump. */
    if (own->forks.count)
        for (uint32_t later = process + 1; later < processes->list.count; later++)
            if (processes_descends(processes, later, process))
                add_process(memory, processes, later);
    address_set_settle(&memory->generated);
    address_set_settle(&memory->files);
}

void code_memory_free(struct code_memory *memory)
{
    free(memory->generated.ranges.items);
    free(memory->files.ranges.items);
}

struct dump_fit dump_fit_measure(const struct scan *scan, const struct code_memory *memory,
                                 const struct dump *dump, const struct dump_clock *clock)
{
    struct dump_fit fit = {0};
    size_t count = dump->loads.count;
    /* The recording knows nothing of memory that was mapped after it ended. */
    while (count && memory->may_grow && clock_is_exact(clock) &&
           clock_convert(clock, dump->loads.items[count - 1].time) > scan->last_time)
        count--;
    size_t stride = count / LOADS_TO_TRY + 1;
    for (size_t i = 0; i < count; i += i + stride + LAST_LOADS_TO_TRY < count ? stride : 1) {
        const struct dump_load *load = &dump->loads.items[i];
        uint64_t end = load->address + load->size;
        if (address_set_meets(&memory->generated, load->address, end))
            fit.inside++;
        else if (address_set_meets(&memory->files, load->address, end))
            fit.inside += !memory->generated.ranges.count;
        else
            fit.outside += load->size != 0;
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

bool dump_explains(const struct dump *dump, const struct address_set *addresses)
{
    if (addresses->ranges.count)
        ARRAY_FOR_EACH(load, &dump->loads)
            if (address_set_meets(addresses, load->address, load->address + load->size))
                return true;
    return false;
}
