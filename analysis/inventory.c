#include "analysis/inventory.h"

static void take_state(struct inventory *inventory, struct cursor body)
{
    uint64_t id = cursor_u64(&body);
    uint32_t name = string_set_add(&inventory->state_names, cursor_string(&body));
    *number_map_at(&inventory->states, id, 0) = name;
}

static void take_sideband(void *context, const struct record *record, uint64_t time)
{
    struct inventory *inventory = context;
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
        take_state(inventory, record->body);
        break;
    default:
        kernel_layout_take(&inventory->kernel, record, time);
    }
}

struct sideband_listener inventory_listener(struct inventory *inventory)
{
    return (struct sideband_listener){take_sideband, inventory};
}

void inventory_finish(struct inventory *inventory)
{
    thread_names_finish(&inventory->threads);
    kernel_layout_finish(&inventory->kernel);
}

void inventory_free(struct inventory *inventory)
{
    thread_names_free(&inventory->threads);
    kernel_layout_free(&inventory->kernel);
    string_set_free(&inventory->state_names);
    number_map_free(&inventory->states);
}
