#include "analysis/pid_resolver.h"

#include "analysis/dump_name.h"

/* A rounded or estimated time may fall before the fork. */
static uint32_t find_writer(const struct processes *processes, uint32_t pid, uint64_t time)
{
    uint32_t found = processes_find(processes, pid, time);
    if (found == NO_INDEX)
        return NO_INDEX;
    const struct process *then = &processes->list.items[found];
    return !then->birth && !then->mapping_count && then->end != UINT64_MAX
               ? processes_find(processes, pid, then->end)
               : found;
}

struct pid_resolver pid_resolver_begin(const struct processes *processes,
                                       const struct source *source)
{
    const struct dump *dump = source->dump;
    uint32_t pid = processes->list.items[source->process].pid;
    struct dump_name name;
    uint32_t named = dump_name_parse(source->path, &name) ? name.pid : dump->header.pid;
    uint32_t first = dump->loads.count ? dump->loads.items->pid : named;
    /* A writer that puts something else in its records does so from the first one on. */
    uint64_t time = dump->loads.count && source->clock.kind != CLOCK_KIND_NONE
                        ? clock_convert(&source->clock, dump->loads.items->time)
                        : END_OF_TIME;
    uint32_t child = find_writer(processes, first, time);
    bool first_is_a_child = first != named && child != NO_INDEX && child != source->process &&
                            processes_descends(processes, child, source->process);
    return (struct pid_resolver){
        .processes = processes,
        .source = source,
        .inner_pid = first_is_a_child ? named : first,
        .in_container = named != pid && dump->header.pid != pid,
        .last = NO_INDEX,
    };
}

void pid_resolver_end(struct pid_resolver *resolver)
{
    number_map_free(&resolver->inner_children);
    child_pool_free(&resolver->unassigned);
}

/* The one child that could have written then, or else the one with its parent's shift in pid. */
static uint32_t find_inner_child(struct pid_resolver *resolver, uint32_t pid, uint64_t time)
{
    const struct processes *processes = resolver->processes;
    uint32_t parent = resolver->source->process;
    uint32_t shift = processes->list.items[parent].pid - resolver->inner_pid;
    bool knows_time = clock_is_exact(&resolver->source->clock);
    uint64_t from = knows_time ? time : 0;
    uint64_t to = knows_time ? time : END_OF_TIME;
    struct child_pool *pool = &resolver->unassigned;
    if (!pool->processes)
        child_pool_fill(pool, processes, parent);
    uint32_t found = child_pool_only(pool, from, to);
    if (found != NO_INDEX)
        return found;
    found = processes_find(processes, pid + shift, to);
    while (found != NO_INDEX && !child_pool_holds(pool, found, from, to)) {
        uint64_t birth = processes->list.items[found].birth;
        found =
            birth && birth >= from ? processes_find(processes, pid + shift, birth - 1) : NO_INDEX;
    }
    return found;
}

static uint32_t resolve_inner_child(struct pid_resolver *resolver, uint32_t pid, uint64_t time)
{
    const uint64_t *known = number_map_find(&resolver->inner_children, pid, 0);
    if (known)
        return (uint32_t)*known;
    uint32_t child = find_inner_child(resolver, pid, time);
    *number_map_at(&resolver->inner_children, pid, 0) = child;
    child_pool_take(&resolver->unassigned, child);
    return child;
}

uint32_t pid_resolve(struct pid_resolver *resolver, uint32_t pid, uint64_t time)
{
    const struct processes *processes = resolver->processes;
    const struct source *source = resolver->source;
    const struct process *own = &processes->list.items[source->process];
    if (pid == resolver->inner_pid || pid == source->dump->header.pid ||
        (pid == own->pid && !resolver->in_container)) {
        /* One dump may span an exec. */
        if (!clock_is_exact(&source->clock) || time < own->end)
            return source->process;
        resolver->last = processes_find_again(processes, resolver->last, own->pid, time);
        return resolver->last;
    }
    if (resolver->in_container && own->birth)
        return resolve_inner_child(resolver, pid, time);
    return find_writer(processes, pid, time);
}
