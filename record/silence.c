#include "record/silence.h"

#include "analysis/runtimes.h"
#include "analysis/sources/perf_map_search.h"

#define MISSED_BY_COLLECTOR                                                                        \
    "The collector did not reach it, as in a cleared environment, another root, or below a "       \
    "static program that replaces LD_PRELOAD. "

struct speakers {
    const struct processes *processes;
    uint32_t runtimes; /* that logged in some process */
    bool any;
};

static uint32_t bit_of(const struct runtime *runtime)
{
    return runtime->name ? 1u << (runtime - runtimes) : 0;
}

static void add_speaker(struct speakers *speakers, uint32_t index)
{
    speakers->any = true;
    for (; index != NO_INDEX; index = speakers->processes->list.items[index].parent)
        speakers->runtimes |= bit_of(
            runtime_of_process(speakers->processes, &speakers->processes->list.items[index]));
}

static void add_map(void *speakers, const struct found_map *map)
{
    if (map->input)
        add_speaker(speakers, map->process);
}

static bool has_generated_code(const struct processes *processes, const struct process *process)
{
    for (size_t i = 0; i < process->mapping_count; i++)
        if (mapping_holds_generated_code(processes,
                                         &processes->mappings.items[process->first_mapping + i]))
            return true;
    return false;
}

/* Scripts start runtimes for small errands, which deserve no note while something else has names.
 */
static char *note_on(const struct speakers *speakers, const struct process *process,
                     uint32_t switched_on)
{
    const struct processes *processes = speakers->processes;
    const struct runtime *runtime = runtime_of_process(processes, process);
    if (!(bit_of(runtime) & switched_on))
        return NULL;
    char *too_old = runtime_too_old(processes, process);
    if (too_old || bit_of(runtime) & speakers->runtimes || !process->mapping_count ||
        (speakers->any && !has_generated_code(processes, process)))
        return too_old;
    char *advice = runtime_advice(processes, process);
    bool was_missed = runtime->switches[0].variable && !ran_with_collector(processes, process);
    char *note = string_format("%s logged no code. %s%s", runtime->name,
                               was_missed ? MISSED_BY_COLLECTOR : "", advice);
    free(advice);
    return note;
}

void explain_silence(const struct scan *scan, uint32_t switched_on, struct string_set *notes)
{
    struct speakers speakers = {.processes = &scan->processes};
    ARRAY_FOR_EACH(marker, &scan->markers)
        add_speaker(&speakers, processes_find(&scan->processes, marker->pid, marker->time));
    perf_maps_search(scan, &(struct source_options){0}, add_map, &speakers);
    ARRAY_FOR_EACH(process, &scan->processes.list) {
        char *note = process->parent == NO_INDEX ? note_on(&speakers, process, switched_on) : NULL;
        if (note)
            string_set_add(notes, note);
        free(note);
    }
}
