#include "inject/inherited.h"

#include "base/sort.h"

#define FEWEST_SIFTED 4096u

/* A dump that is injected later would take the wider records for memory mapped over its code. */
static bool has_every_dump(const struct sources *sources)
{
    ARRAY_FOR_EACH(source, &sources->list)
        if (!source_owner(sources, source)->dump)
            return false;
    return true;
}

void inherited_begin(struct inherited *inherited, const struct timeline *timeline)
{
    *inherited = (struct inherited){0};
    if (timeline->scan->has_copied_stacks || !has_every_dump(timeline->sources))
        return;
    inherited->by_process.count = timeline->scan->processes.list.count;
    inherited->by_process.items = memory_zeroed(inherited->by_process.count, sizeof(struct heir));
}

/* It leaves half of the list free, so that its cost is spread over as many additions. */
static void drop_repeats(struct heir *heir)
{
    size_t count = heir->needs.count;
    struct keyed *order = memory_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){heir->needs.items[i], 0};
    sort_keyed(order, count);
    heir->needs.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!i || order[i].key != order[i - 1].key)
            heir->needs.items[heir->needs.count++] = order[i].key;
    free(order);
    ARRAY_RESERVE(&heir->needs, heir->needs.count);
}

static void make_room_for_samples(struct inherited *inherited, size_t placements)
{
    if (inherited->samples.count)
        return;
    inherited->samples.count = placements;
    inherited->samples.items = memory_zeroed(placements, sizeof(uint64_t));
}

bool inherited_take(struct inherited *inherited, const struct timeline *timeline,
                    const struct use *use)
{
    const struct process *process = &timeline->scan->processes.list.items[use->process];
    if (!inherited->by_process.count || process->parent == NO_INDEX ||
        use->time != process->birth + 1 || use->time >= process->exit ||
        use->kind != USE_FUNCTION || use->reach)
        return false;
    struct heir *heir = &inherited->by_process.items[use->process];
    if (heir->needs.count == heir->needs.capacity && heir->needs.count >= FEWEST_SIFTED)
        drop_repeats(heir);
    *ARRAY_PUSH(&heir->needs) = (uint64_t)use->mapping << 32 | use->placement;
    make_room_for_samples(inherited, timeline->placements.count);
    return true;
}

void inherited_leave_alone(struct inherited *inherited, const struct timeline *timeline,
                           uint32_t process, const struct span_bounds *bounds)
{
    if (inherited->by_process.count &&
        timeline->scan->processes.list.items[process].parent != NO_INDEX)
        number_map_at(&inherited->left_alone, bounds->start, bounds->end);
}

void inherited_merge(struct inherited *into, struct inherited *from)
{
    for (size_t i = 0; i < from->by_process.count; i++) {
        struct heir *heir = &into->by_process.items[i], *other = &from->by_process.items[i];
        if (heir->needs.count) {
            ARRAY_FOR_EACH(need, &other->needs)
                *ARRAY_PUSH(&heir->needs) = *need;
            free(other->needs.items);
        } else {
            *heir = *other;
        }
        *other = (struct heir){0};
    }
    for (size_t i = 0; i < from->samples.count; i++) {
        make_room_for_samples(into, from->samples.count);
        into->samples.items[i] += from->samples.items[i];
    }
    ARRAY_FOR_EACH(range, &from->left_alone.entries)
        number_map_at(&into->left_alone, range->first, range->second);
    inherited_free(from);
}

void inherited_add_stand_ins(const struct inherited *inherited, struct uses *uses)
{
    bool *is_needed = memory_zeroed(inherited->samples.count, sizeof *is_needed);
    ARRAY_FOR_EACH(heir, &inherited->by_process)
        ARRAY_FOR_EACH(need, &heir->needs)
            is_needed[(uint32_t)*need] = true;
    for (uint32_t i = 0; i < inherited->samples.count; i++)
        if (is_needed[i])
            *ARRAY_PUSH(&uses->list) = (struct use){.since = i,
                                                    .samples = inherited->samples.items[i],
                                                    .kind = USE_FUNCTION,
                                                    .process = STAND_IN_PROCESS,
                                                    .placement = i};
    free(is_needed);
}

void inherited_free(struct inherited *inherited)
{
    ARRAY_FOR_EACH(heir, &inherited->by_process)
        free(heir->needs.items);
    free(inherited->by_process.items);
    free(inherited->samples.items);
    number_map_free(&inherited->left_alone);
    *inherited = (struct inherited){0};
}
