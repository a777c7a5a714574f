#include "report/inventory.h"

#include "base/progress.h"

static void take_deferred_chain(struct inventory *inventory, const struct sample *trailer)
{
    struct cursor chain = trailer->callchain;
    *number_map_at(&inventory->deferred_chains, trailer->tid, trailer->address) =
        inventory->deferred_words.count;
    *ARRAY_PUSH(&inventory->deferred_words) = chain.left / sizeof(uint64_t);
    while (chain.left)
        *ARRAY_PUSH(&inventory->deferred_words) = cursor_u64(&chain);
}

static void take_state(struct inventory *inventory, struct cursor body)
{
    uint64_t id = cursor_u64(&body);
    uint32_t name = string_set_add(&inventory->state_names, cursor_string(&body));
    *number_map_at(&inventory->states, id, 0) = name;
}

static void take_sideband(struct inventory *inventory, const struct scan *scan,
                          const struct record *record)
{
    struct sample trailer;
    bool is_whole = sample_parse_trailer(&scan->recording, record, &trailer);
    uint64_t time = scan->has_times ? trailer.time : record->position;
    struct cursor body = record->body;
    struct comm_event comm;
    struct task_event task;
    switch (record->type) {
    case PERFDATA_COMM:
        if (comm_event_parse(record, &comm))
            thread_names_add_name(&inventory->threads, comm.tid, time, comm.name);
        break;
    case PERFDATA_FORK:
        /* Those at time 0 are made up for threads that ran already, and come with names. */
        if (task_event_parse(record, &task) && time)
            thread_names_add_birth(&inventory->threads, task.tid, time, task.parent_tid);
        break;
    case PERFDATA_CGROUP:
        take_state(inventory, body);
        break;
    case PERFDATA_CALLCHAIN_DEFERRED:
        if (is_whole)
            take_deferred_chain(inventory, &trailer);
        break;
    default:
        kernel_layout_take(&inventory->kernel, record, time);
    }
}

bool inventory_take(struct inventory *inventory, const struct scan *scan, struct error *error)
{
    const struct recording *recording = &scan->recording;
    *inventory = (struct inventory){
        .samples_by_event = memory_zeroed(recording->events.list.count + 1, sizeof(uint64_t))};
    progress_begin("listing threads", recording->end);
    struct walk walk = walk_begin(recording, 0, recording->end, error);
    for (struct record record; walk_next(&walk, &record);) {
        struct sample sample;
        if (record.type != PERFDATA_SAMPLE && record.type < PERFDATA_FIRST_TOOL_RECORD)
            take_sideband(inventory, scan, &record);
        else if (record.type == PERFDATA_SAMPLE && sample_parse_start(recording, &record, &sample))
            inventory->samples_by_event[sample.event]++;
    }
    thread_names_finish(&inventory->threads);
    kernel_layout_finish(&inventory->kernel);
    return walk_end(&walk);
}

void inventory_free(struct inventory *inventory)
{
    free(inventory->samples_by_event);
    thread_names_free(&inventory->threads);
    kernel_layout_free(&inventory->kernel);
    string_set_free(&inventory->state_names);
    number_map_free(&inventory->states);
    free(inventory->deferred_words.items);
    number_map_free(&inventory->deferred_chains);
}

struct cursor inventory_deferred_chain(const struct inventory *inventory, uint32_t tid,
                                       uint64_t cookie)
{
    const uint64_t *start = number_map_find(&inventory->deferred_chains, tid, cookie);
    if (!start)
        return (struct cursor){0};
    const uint64_t *length = &inventory->deferred_words.items[*start];
    return cursor_over(length + 1, (size_t)*length * sizeof(uint64_t), false);
}
