#include "analysis/pid_resolver.h"

#include "analysis/dump_name.h"

#define MOST_LIVES_TRIED 16u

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

/* Among the dump's process and its descendants, or NO_INDEX. */
static uint32_t find_writer_by_estimate(struct pid_resolver *resolver, uint32_t pid, uint64_t time)
{
    const struct processes *processes = resolver->processes;
    const struct source *source = resolver->source;
    uint64_t earliest = saturating_subtract(time, source->clock.error_before), from = earliest;
    uint64_t to = min_u64(saturating_add(time, source->clock.error_after), END_OF_TIME);
    uint32_t writer = NO_INDEX;
    for (unsigned tried = 0; from <= to; tried++) {
        uint32_t life = processes_find(processes, pid, from);
        if (life == NO_INDEX)
            break;
        bool may_write = processes_descends(processes, life, source->process);
        if ((may_write && writer != NO_INDEX) || tried == MOST_LIVES_TRIED) {
            uint64_t *since = number_map_at(resolver->pids_in_doubt, pid, 0);
            *since = max_u64(1, *since ? min_u64(*since, earliest) : earliest);
            break;
        }
        writer = may_write ? life : writer;
        from = processes->list.items[life].end;
    }
    return writer;
}

struct pid_resolver pid_resolver_begin(const struct processes *processes,
                                       const struct source *source,
                                       struct number_map *pids_in_doubt)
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
    struct pid_resolver resolver = {
        .processes = processes,
        .source = source,
        .in_container = named != pid && dump->header.pid != pid,
        .last = NO_INDEX,
        .pids_in_doubt = pids_in_doubt,
    };
    uint32_t child = source->clock.kind == CLOCK_KIND_ESTIMATED
                         ? find_writer_by_estimate(&resolver, first, time)
                         : find_writer(processes, first, time);
    bool first_is_a_child = first != named && child != NO_INDEX && child != source->process &&
                            processes_descends(processes, child, source->process);
    resolver.inner_pid = first_is_a_child ? named : first;
    return resolver;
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
    bool is_own = pid == resolver->inner_pid || pid == source->dump->header.pid ||
                  (pid == own->pid && !resolver->in_container);
    if (source->clock.kind == CLOCK_KIND_ESTIMATED && !resolver->in_container) {
        uint32_t writer = find_writer_by_estimate(resolver, is_own ? own->pid : pid, time);
        if (writer != NO_INDEX)
            return writer;
    }
    if (is_own) {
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
