#include "inject/inherited_join.h"

#include "analysis/address_set.h"
#include "base/parallel.h"
#include "base/sort.h"

#define CHILDREN_IN_A_JOB 16u

struct stand_in {
    uint32_t function;
    bool has_moved; /* from the address that its image was laid out for */
};

/* A use for one or more functions of a child, which end at `end` if they are several. */
struct stretch {
    uint64_t need;
    uint64_t end;
    uint32_t process;
};

struct joiner {
    const struct inherited *inherited;
    const struct plan *plan;
    const struct timeline *timeline;
    struct address_set left_alone;
    struct stand_in *by_placement;
    bool *has_other_uses; /* by process: at the time of its inherited ones */
    struct worker {
        ARRAY(struct keyed) by_address; /* the needs of one child */
        ARRAY(struct stretch) stretches;
    } workers[PARALLEL_MAX_WORKERS];
};

static const struct stand_in *stand_in_for(const struct joiner *joiner, uint64_t need)
{
    return &joiner->by_placement[(uint32_t)need];
}

static const struct planned_function *function_of(const struct joiner *joiner, uint64_t need)
{
    return &joiner->plan->functions.items[stand_in_for(joiner, need)->function];
}

static uint64_t time_in(const struct timeline *timeline, uint32_t process)
{
    return timeline->scan->processes.list.items[process].birth + 1;
}

/* Returns whether their order does not matter, since they all lie apart. */
static bool sort_needs(const struct joiner *joiner, struct worker *worker, const struct heir *heir)
{
    bool are_apart = true;
    worker->by_address.count = 0;
    ARRAY_FOR_EACH(need, &heir->needs) {
        *ARRAY_PUSH(&worker->by_address) =
            (struct keyed){function_of(joiner, *need)->address, *need};
        are_apart &= !stand_in_for(joiner, *need)->has_moved;
    }
    struct keyed *order = worker->by_address.items;
    sort_keyed(order, heir->needs.count);
    size_t kept = 1;
    for (size_t i = 1; i < heir->needs.count; i++) {
        const struct keyed *before = &order[kept - 1];
        if (order[i].value == before->value)
            continue;
        are_apart &= order[i].key - before->key >= function_of(joiner, before->value)->size;
        order[kept++] = order[i];
    }
    worker->by_address.count = kept;
    return are_apart;
}

/*
 * Where a record that starts at `start` must end: with its anonymous memory, with the addresses
 * that were all looked up, and before any at which a sample must find what the kernel mapped.
 */
static uint64_t furthest_end(const struct joiner *joiner, uint32_t process, uint64_t start)
{
    const struct timeline *timeline = joiner->timeline;
    struct span_bounds bounds = SPAN_UNBOUNDED;
    const struct mapping *mapping = processes_mapping_at(&timeline->scan->processes, process, start,
                                                         time_in(timeline, process), &bounds);
    if (!mapping || mapping->kind != MEMORY_ANONYMOUS)
        return start;
    uint64_t end =
        min_u64(bounds.end, address_filter_end(&timeline->layers.items[process].filter, start));
    size_t next = address_set_seek(&joiner->left_alone, start);
    return next < joiner->left_alone.ranges.count
               ? min_u64(end, joiner->left_alone.ranges.items[next].key)
               : end;
}

static void join_child(const struct joiner *joiner, struct worker *worker, uint32_t process)
{
    bool may_join = sort_needs(joiner, worker, &joiner->inherited->by_process.items[process]) &&
                    !joiner->has_other_uses[process];
    const struct keyed *order = worker->by_address.items;
    for (size_t first = 0, next = 1; first < worker->by_address.count; first = next++) {
        struct stretch stretch = {order[first].value, 0, process};
        const struct planned_function *leader = function_of(joiner, stretch.need);
        uint64_t limit = may_join ? furthest_end(joiner, process, leader->address) : 0;
        for (; next < worker->by_address.count; next++) {
            const struct planned_function *function = function_of(joiner, order[next].value);
            if (function->image != leader->image || (order[next].value ^ stretch.need) >> 32 ||
                function->offset - leader->offset != function->address - leader->address ||
                function->address + function->size > limit)
                break;
            stretch.end = function->address + function->size;
        }
        *ARRAY_PUSH(&worker->stretches) = stretch;
    }
}

static bool join_children(void *context, size_t worker, size_t job, struct error *error)
{
    (void)error;
    struct joiner *joiner = context;
    struct worker own = joiner->workers[worker]; /* a copy shares no cache line */
    size_t end =
        (size_t)min_u64((job + 1) * CHILDREN_IN_A_JOB, joiner->inherited->by_process.count);
    for (size_t process = job * CHILDREN_IN_A_JOB; process < end; process++)
        if (joiner->inherited->by_process.items[process].needs.count)
            join_child(joiner, &own, (uint32_t)process);
    joiner->workers[worker] = own;
    return true;
}

static void take_stand_ins(struct joiner *joiner, struct uses *uses)
{
    size_t kept = 0;
    ARRAY_FOR_EACH(use, &uses->list) {
        if (use->process == STAND_IN_PROCESS) {
            joiner->by_placement[use->placement] = (struct stand_in){
                use->function, joiner->timeline->placements.items[use->placement].span.start !=
                                   joiner->plan->functions.items[use->function].address};
            continue;
        }
        joiner->has_other_uses[use->process] |=
            use->time == time_in(joiner->timeline, use->process);
        uses->list.items[kept++] = *use;
    }
    uses->list.count = kept;
}

static void add_use(const struct joiner *joiner, struct uses *uses, const struct stretch *stretch)
{
    const struct timeline *timeline = joiner->timeline;
    uint32_t placement = (uint32_t)stretch->need, mapping = (uint32_t)(stretch->need >> 32);
    struct use *use = ARRAY_PUSH(&uses->list);
    *use = (struct use){
        .time = time_in(timeline, stretch->process),
        .since = mapping == NO_INDEX
                     ? timeline->placements.items[placement].span.time
                     : timeline->scan->processes.mappings.items[mapping].span.time + 1,
        .kind = USE_FUNCTION,
        .process = stretch->process,
        .placement = placement,
        .mapping = mapping,
        .function = stand_in_for(joiner, stretch->need)->function,
    };
    if (stretch->end)
        use_set_reach(uses, use, function_of(joiner, stretch->need)->address, stretch->end);
}

void inherited_join(const struct inherited *inherited, struct uses *uses, const struct plan *plan,
                    const struct timeline *timeline)
{
    if (!inherited->samples.count)
        return;
    struct joiner joiner = {
        .inherited = inherited,
        .plan = plan,
        .timeline = timeline,
        .by_placement = memory_resize(NULL, timeline->placements.count, sizeof(struct stand_in)),
        .has_other_uses = memory_zeroed(inherited->by_process.count, sizeof(bool)),
    };
    /* Of every process, since perf passes a child's mappings on to its own children. */
    ARRAY_FOR_EACH(range, &inherited->left_alone.entries)
        address_set_add(&joiner.left_alone, range->first, range->second);
    address_set_settle(&joiner.left_alone);
    take_stand_ins(&joiner, uses);
    struct error unused;
    parallel_run(join_children, &joiner, (inherited->by_process.count - 1) / CHILDREN_IN_A_JOB + 1,
                 &unused);
    for (struct worker *worker = joiner.workers; worker < joiner.workers + PARALLEL_MAX_WORKERS;
         worker++) {
        ARRAY_FOR_EACH(stretch, &worker->stretches)
            add_use(&joiner, uses, stretch);
        free(worker->stretches.items);
        free(worker->by_address.items);
    }
    uses_sort(uses, timeline);
    free(joiner.left_alone.ranges.items);
    free(joiner.by_placement);
    free(joiner.has_other_uses);
}
