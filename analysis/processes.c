#include "analysis/processes.h"

#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"

void processes_add_pid(struct processes *processes, uint32_t pid)
{
    number_map_at(&processes->pids, pid, 0);
}

void processes_add_change(struct processes *processes, struct process_change change)
{
    if (change.command) {
        uint32_t number = string_set_add(&processes->commands, change.command);
        change.command = processes->commands.strings.items[number];
    }
    processes_add_pid(processes, change.pid);
    *ARRAY_PUSH(&processes->changes) = change;
}

uint32_t processes_add_mapping(struct processes *processes, const struct mmap_event *event,
                               uint64_t time)
{
    uint32_t file = mapped_files_add(&processes->files, event);
    struct span span = {event->start, saturating_add(event->start, event->size), time};
    processes_add_pid(processes, event->pid);
    if (span.start < span.end)
        *ARRAY_PUSH(&processes->mappings) = (struct mapping){
            .span = span,
            .file_offset = event->file_offset,
            .process = event->pid,
            .file = file,
            .flags = event->flags,
            .protection = (uint8_t)event->protection,
            .kind = (uint8_t)processes->files.list.items[file].kind,
        };
    return file;
}

/* While the changes are replayed, each pid's value is its current process. */
static struct process *begin_process(struct processes *processes, uint64_t *current, uint32_t pid,
                                     uint64_t birth)
{
    *current = processes->list.count;
    struct process *process = ARRAY_PUSH(&processes->list);
    *process = (struct process){.pid = pid,
                                .parent = NO_INDEX,
                                .last_child = NO_INDEX,
                                .older_sibling = NO_INDEX,
                                .birth = birth,
                                .end = UINT64_MAX,
                                .exit = UINT64_MAX,
                                .command = ""};
    return process;
}

static void adopt(struct processes *processes, uint32_t parent_index, uint32_t child_index)
{
    struct process *parent = &processes->list.items[parent_index];
    struct process *child = &processes->list.items[child_index];
    child->command = parent->command;
    if (parent->generation == MAX_GENERATIONS) {
        *ARRAY_PUSH(&processes->cut_off) = child->pid;
        return;
    }
    child->parent = parent_index;
    child->generation = parent->generation + 1;
    child->older_sibling = parent->last_child;
    parent->last_child = child_index;
    *ARRAY_PUSH(&parent->forks) = child->birth;
}

static void replay(struct processes *processes, const struct process_change *change)
{
    uint64_t *current = number_map_at(&processes->pids, change->pid, 0);
    struct process *process = &processes->list.items[*current];
    /* perf makes up records at time 0 for what was running already. */
    if (change->time && (change->kind == CHANGE_FORK || change->kind == CHANGE_EXEC)) {
        process->end = change->time;
        process = begin_process(processes, current, change->pid, change->time);
    }
    const uint64_t *parent = number_map_find(&processes->pids, change->parent_pid, 0);
    if (change->time && change->kind == CHANGE_FORK && parent && parent != current)
        adopt(processes, (uint32_t)*parent, (uint32_t)*current);
    if (change->kind == CHANGE_EXIT)
        process->exit = change->time;
    if (change->command)
        process->command = change->command;
}

static void index_lives(struct processes *processes)
{
    size_t count = processes->list.count;
    struct keyed *order = memory_zeroed(count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){processes->list.items[i].pid, i};
    sort_keyed(order, count);
    processes->life_pids = memory_zeroed(count + 1, sizeof(uint64_t));
    processes->life_births = memory_zeroed(count + 1, sizeof(uint64_t));
    processes->life_processes = memory_zeroed(count + 1, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        processes->life_pids[i] = order[i].key;
        processes->life_births[i] = processes->list.items[order[i].value].birth;
        processes->life_processes[i] = (uint32_t)order[i].value;
    }
    free(order);
}

static bool maps_a_file(const struct span *span)
{
    enum memory_kind kind = ((const struct mapping *)span)->kind;
    return kind == MEMORY_FILE || kind == MEMORY_NAMELESS;
}

static void index_mappings(struct processes *processes)
{
    ARRAY_FOR_EACH(mapping, &processes->mappings) {
        mapping->process =
            processes_find(processes, (uint32_t)mapping->process, mapping->span.time);
        processes->list.items[mapping->process].mapping_count++;
    }
    ARRAY_SORT_BY(&processes->mappings, span.time);
    ARRAY_SORT_BY(&processes->mappings, process);
    struct span_array spans = SPAN_ARRAY(&processes->mappings);
    size_t first = 0;
    ARRAY_FOR_EACH(process, &processes->list) {
        process->first_mapping = first;
        span_index_build(&process->mapped, spans, first, process->mapping_count, NULL);
        span_index_build(&process->mapped_files, spans, first, process->mapping_count, maps_a_file);
        first += process->mapping_count;
        if (process->parent == NO_INDEX)
            continue;
        const struct process *parent = &processes->list.items[process->parent];
        span_index_inherit(&process->mapped, &parent->mapped, process->birth);
        span_index_inherit(&process->mapped_files, &parent->mapped_files, process->birth);
    }
}

void processes_finish(struct processes *processes)
{
    ARRAY_FOR_EACH(entry, &processes->pids.entries)
        begin_process(processes, &entry->value, (uint32_t)entry->first, 0);
    ARRAY_SORT_BY(&processes->changes, time);
    ARRAY_FOR_EACH(change, &processes->changes)
        replay(processes, change);
    index_lives(processes);
    index_mappings(processes);
}

void processes_free(struct processes *processes)
{
    ARRAY_FOR_EACH(process, &processes->list) {
        span_index_free(&process->mapped);
        span_index_free(&process->mapped_files);
        free(process->forks.items);
    }
    free(processes->list.items);
    free(processes->mappings.items);
    free(processes->changes.items);
    free(processes->cut_off.items);
    free(processes->life_pids);
    free(processes->life_births);
    free(processes->life_processes);
    mapped_files_free(&processes->files);
    number_map_free(&processes->pids);
    string_set_free(&processes->commands);
}

uint32_t processes_find(const struct processes *processes, uint32_t pid, uint64_t time)
{
    size_t end = count_up_to(processes->life_pids, processes->list.count, pid);
    if (!end || processes->life_pids[end - 1] != pid)
        return NO_INDEX;
    if (end == 1 || processes->life_pids[end - 2] != pid)
        return processes->life_processes[end - 1];
    size_t first = pid ? count_up_to(processes->life_pids, end, pid - 1) : 0;
    /* A pid's first process was born at time 0. */
    size_t born = count_up_to(processes->life_births + first, end - first, time);
    return processes->life_processes[first + born - 1];
}

bool processes_descends(const struct processes *processes, uint32_t process, uint32_t ancestor)
{
    while (process != NO_INDEX && process > ancestor)
        process = processes->list.items[process].parent;
    return process == ancestor;
}

static int compare_indexes(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

struct family processes_family(const struct processes *processes, uint32_t process)
{
    const struct process *list = processes->list.items;
    struct family family = {0};
    *ARRAY_PUSH(&family.members) = process;
    for (size_t i = 0; i < family.members.count; i++)
        for (uint32_t child = list[family.members.items[i]].last_child; child != NO_INDEX;
             child = list[child].older_sibling)
            *ARRAY_PUSH(&family.members) = child;
    ARRAY_SORT(&family.members, compare_indexes);
    return family;
}

const struct mapping *processes_mapping_at(const struct processes *processes, uint32_t process,
                                           uint64_t address, uint64_t time,
                                           struct span_bounds *bounds)
{
    struct span_bounds unused = SPAN_UNBOUNDED;
    uint32_t found =
        span_find(&processes->list.items[process].mapped, address, time, bounds ? bounds : &unused);
    return found == NO_INDEX ? NULL : &processes->mappings.items[found];
}

/* A stack may be executable, but an address in it comes from a broken chain of frame pointers. */
bool mapping_holds_code(const struct processes *processes, const struct mapping *mapping)
{
    return mapping && mapping->protection & PERFDATA_PROT_EXEC &&
           (mapping->kind != MEMORY_ANONYMOUS ||
            !text_starts_with(mapping_file(processes, mapping)->path, "[stack"));
}

bool mapping_holds_generated_code(const struct processes *processes, const struct mapping *mapping)
{
    return mapping_holds_code(processes, mapping) && memory_is_generated(mapping->kind);
}

bool mapping_shows_map_entry(const struct processes *processes, const struct mapping *mapping)
{
    return mapping->kind == MEMORY_IMAGE &&
           text_ends_with(mapping_file(processes, mapping)->path, MAP_IMAGE_ENDING);
}
