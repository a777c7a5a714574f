#include "perfdata/events.h"

#include "base/hash.h"

/* An older, shorter attribute reads as zeros past its end. */
static struct cursor field_at(struct cursor attr, size_t offset)
{
    cursor_take(&attr, offset);
    return attr;
}

static uint64_t u64_field(struct cursor attr, size_t offset)
{
    struct cursor field = field_at(attr, offset);
    return cursor_u64(&field);
}

static uint32_t u32_field(struct cursor attr, size_t offset)
{
    struct cursor field = field_at(attr, offset);
    return cursor_u32(&field);
}

static bool has_flag(struct cursor attr, unsigned flag)
{
    struct cursor field = field_at(attr, offsetof(struct perfdata_attr, flags) + flag / 8);
    return cursor_u8(&field) & PERFDATA_FLAG_MASK(flag, HOST_IS_BIG_ENDIAN != attr.swap);
}

#define AT(field) offsetof(struct perfdata_attr, field)

static uint16_t most_frames(struct cursor attr)
{
    const uint16_t kernels_default = 127;
    struct cursor field = field_at(attr, PERFDATA_ATTR_MAX_STACK_OFFSET);
    uint16_t most = cursor_u16(&field);
    return most || field.overrun ? most : kernels_default;
}

static struct event parse_attr(struct cursor attr)
{
    struct event event = {
        .attr = {.swap = attr.swap},
        .type = u32_field(attr, AT(type)),
        .config = u64_field(attr, AT(config)),
        .period = has_flag(attr, PERFDATA_FLAG_FREQUENCY) ? 0 : u64_field(attr, AT(sample_period)),
        .sample_type = u64_field(attr, AT(sample_type)),
        .read_format = u64_field(attr, AT(read_format)),
        .branch_sample_type = u64_field(attr, AT(branch_sample_type)),
        .user_registers = u64_field(attr, AT(sample_regs_user)),
        .interrupt_registers = u64_field(attr, PERFDATA_ATTR_REGS_INTR_OFFSET),
        .most_frames = most_frames(attr),
        .is_unwound = u32_field(attr, AT(sample_stack_user)) & PERFDATA_UNWOUND_MARK,
        .has_trailers = has_flag(attr, PERFDATA_FLAG_SAMPLE_ID_ALL),
        .monotonic = has_flag(attr, PERFDATA_FLAG_USE_CLOCK_ID) &&
                     u32_field(attr, AT(clock_id)) == PERFDATA_CLOCK_MONOTONIC,
    };
    buffer_bytes(&event.attr, attr.next, attr.left);
    return event;
}

void events_add(struct events *events, struct cursor attr, struct cursor ids)
{
    struct event *event = ARRAY_PUSH(&events->list);
    *event = parse_attr(attr);
    while (ids.left >= sizeof(uint64_t)) {
        uint64_t id = cursor_u64(&ids);
        *ARRAY_PUSH(&event->ids) = id;
        if (events_find(events, id) != NO_INDEX)
            continue;
        table_add(&events->by_id, hash_word(table_seed, id), (uint32_t)events->ids.count);
        *ARRAY_PUSH(&events->ids) = (struct event_id){id, (uint32_t)events->list.count - 1};
    }
}

/* If any member of a group counts events along branches, every member's samples have the counts. */
void events_apply_groups(struct events *events, struct cursor groups)
{
    struct event *list = events->list.items;
    uint64_t end = 0;
    for (uint32_t left = cursor_u32(&groups); left && !groups.overrun; left--) {
        cursor_take(&groups, cursor_u32(&groups)); /* its name */
        uint64_t leader = cursor_u32(&groups);
        if (leader < end)
            return;
        end = min_u64(leader + cursor_u32(&groups), events->list.count);
        uint64_t counters = 0;
        for (uint64_t i = leader; i < end; i++)
            counters |= list[i].branch_sample_type & PERFDATA_BRANCH_COUNTERS;
        for (uint64_t i = leader; i < end; i++)
            list[i].branch_sample_type |= counters;
    }
}

void events_join(struct events *events)
{
    static const unsigned tracking[] = {PERFDATA_FLAG_MMAP, PERFDATA_FLAG_COMM, PERFDATA_FLAG_TASK,
                                        PERFDATA_FLAG_MMAP2, PERFDATA_FLAG_COMM_EXEC};
    struct event *first = events->list.items;
    for (; events->list.count > 1; events->list.count--) {
        struct event *last = ARRAY_LAST(&events->list);
        for (const unsigned *flag = tracking; flag < tracking + LENGTH_OF(tracking); flag++)
            first->attr.items[AT(flags) + *flag / 8] |=
                (uint8_t)(last->attr.items[AT(flags) + *flag / 8] &
                          PERFDATA_FLAG_MASK(*flag, HOST_IS_BIG_ENDIAN != last->attr.swap));
        ARRAY_FOR_EACH(id, &last->ids)
            *ARRAY_PUSH(&first->ids) = *id;
        free(last->attr.items);
        free(last->ids.items);
    }
    ARRAY_FOR_EACH(id, &events->ids)
        id->event = 0;
}

uint32_t events_find(const struct events *events, uint64_t id)
{
    if (!id)
        return 0;
    struct table_probe probe = table_probe(&events->by_id, hash_word(table_seed, id));
    for (uint32_t index; table_next(&events->by_id, &probe, &index);)
        if (events->ids.items[index].id == id)
            return events->ids.items[index].event;
    return NO_INDEX;
}

void events_free(struct events *events)
{
    ARRAY_FOR_EACH(event, &events->list) {
        free(event->attr.items);
        free(event->ids.items);
    }
    free(events->list.items);
    free(events->ids.items);
    free(events->by_id.slots);
}
