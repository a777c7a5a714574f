#include "perfdata/sample.h"

#define WORD sizeof(uint64_t)
#define BRANCH_SIZE (3 * WORD)
#define FIELDS_BEFORE_ID                                                                           \
    (PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID | PERFDATA_SAMPLE_TIME | PERFDATA_SAMPLE_ADDR)
#define FIELDS_AFTER_ID (PERFDATA_SAMPLE_STREAM_ID | PERFDATA_SAMPLE_CPU)
#define FIELDS_AFTER_STACK                                                                         \
    (PERFDATA_SAMPLE_WEIGHT | PERFDATA_SAMPLE_WEIGHT_STRUCT | PERFDATA_SAMPLE_DATA_SRC |           \
     PERFDATA_SAMPLE_TRANSACTION)
#define TRAILER_IDS (PERFDATA_SAMPLE_ID | FIELDS_AFTER_ID | PERFDATA_SAMPLE_IDENTIFIER)
#define TRAILER_FIELDS (PERFDATA_SAMPLE_TID | PERFDATA_SAMPLE_TIME | TRAILER_IDS)

static size_t size_of_fields(uint64_t fields)
{
    size_t size = 0;
    for (; fields; fields &= fields - 1)
        size += WORD;
    return size;
}

static uint64_t optional_u64(struct cursor *body, uint64_t present)
{
    return present ? cursor_u64(body) : 0;
}

/* All events agree on where the id is, so the first event's layout finds it. */
static const struct event *choose_event(const struct recording *recording,
                                        const struct record *record, struct sample *sample)
{
    const struct events *events = &recording->events;
    uint64_t fields = events->list.items->sample_type;
    *sample = (struct sample){.pid = UNKNOWN_TASK, .tid = UNKNOWN_TASK};
    if (events->list.count == 1 || !(fields & (PERFDATA_SAMPLE_ID | PERFDATA_SAMPLE_IDENTIFIER)))
        return events->list.items;
    bool at_edge = fields & PERFDATA_SAMPLE_IDENTIFIER;
    struct cursor body = record->body;
    if (record->type == PERFDATA_SAMPLE)
        cursor_take(&body, at_edge ? 0 : size_of_fields(fields & FIELDS_BEFORE_ID));
    else
        cursor_take(&body,
                    body.left - WORD - (at_edge ? 0 : size_of_fields(fields & FIELDS_AFTER_ID)));
    sample->event = events_find(events, cursor_u64(&body));
    return sample->event == NO_INDEX ? NULL : &events->list.items[sample->event];
}

static void parse_task_and_time(struct cursor *body, uint64_t fields, struct sample *sample)
{
    if (fields & PERFDATA_SAMPLE_TID) {
        sample->pid = cursor_u32(body);
        sample->tid = cursor_u32(body);
    }
    uint64_t time = optional_u64(body, fields & PERFDATA_SAMPLE_TIME);
    sample->time = time == UINT64_MAX ? 0 : time;
}

static void parse_start(const struct event *event, struct cursor *body, struct sample *sample)
{
    uint64_t fields = event->sample_type;
    optional_u64(body, fields & PERFDATA_SAMPLE_IDENTIFIER);
    sample->ip = optional_u64(body, fields & PERFDATA_SAMPLE_IP);
    parse_task_and_time(body, fields, sample);
    sample->address = optional_u64(body, fields & PERFDATA_SAMPLE_ADDR);
    cursor_take(body, size_of_fields(fields & (PERFDATA_SAMPLE_ID | FIELDS_AFTER_ID)));
    sample->period = fields & PERFDATA_SAMPLE_PERIOD ? cursor_u64(body) : event->period;
}

static void skip_counter_values(struct cursor *body, uint64_t format)
{
    uint64_t count = format & PERFDATA_READ_GROUP ? cursor_u64(body) : 1;
    cursor_take(body,
                size_of_fields(format & (PERFDATA_READ_TIME_ENABLED | PERFDATA_READ_TIME_RUNNING)));
    cursor_slice(body, count,
                 WORD + size_of_fields(format & (PERFDATA_READ_ID | PERFDATA_READ_LOST)));
}

static struct cursor parse_branches(struct cursor *body, uint64_t format)
{
    uint64_t count = cursor_u64(body);
    optional_u64(body, format & PERFDATA_BRANCH_HW_INDEX);
    struct cursor branches = cursor_slice(body, count, BRANCH_SIZE);
    if (format & PERFDATA_BRANCH_COUNTERS)
        cursor_slice(body, count, WORD);
    return branches;
}

/* The kernel reserves a fixed size, and then says how much of it the stack filled. */
static struct cursor parse_stack(struct cursor *body)
{
    struct cursor stack = cursor_slice(body, cursor_u64(body), 1);
    if (stack.left)
        stack.left = (size_t)min_u64(stack.left, cursor_u64(body));
    return stack;
}

bool sample_parse_start(const struct recording *recording, const struct record *record,
                        struct sample *sample)
{
    const struct event *event = choose_event(recording, record, sample);
    struct cursor body = record->body;
    if (event)
        parse_start(event, &body, sample);
    return event && !body.overrun;
}

bool sample_parse(const struct recording *recording, const struct record *record,
                  struct sample *sample)
{
    const struct event *event = choose_event(recording, record, sample);
    if (!event)
        return false;
    struct cursor body = record->body;
    uint64_t fields = event->sample_type;
    parse_start(event, &body, sample);
    if (fields & PERFDATA_SAMPLE_READ)
        skip_counter_values(&body, event->read_format);
    if (fields & PERFDATA_SAMPLE_CALLCHAIN)
        sample->callchain = cursor_slice(&body, cursor_u64(&body), WORD);
    if (fields & PERFDATA_SAMPLE_RAW)
        sample->raw = cursor_slice(&body, cursor_u32(&body), 1);
    if (fields & PERFDATA_SAMPLE_BRANCH_STACK)
        sample->branches = parse_branches(&body, event->branch_sample_type);
    sample->registers_abi = optional_u64(&body, fields & PERFDATA_SAMPLE_REGS_USER);
    if (sample->registers_abi)
        sample->registers = cursor_slice(&body, size_of_fields(event->user_registers), 1);
    if (fields & PERFDATA_SAMPLE_STACK_USER)
        sample->stack = parse_stack(&body);
    return !body.overrun;
}

/* What has been read of `body` since the last part. */
static struct cursor next_part(struct cursor *behind, const struct cursor *body)
{
    return cursor_slice(behind, behind->left - body->left, 1);
}

static struct cursor take_registers(struct cursor *behind, struct cursor *body, uint64_t present,
                                    uint64_t registers)
{
    if (optional_u64(body, present))
        cursor_take(body, size_of_fields(registers));
    return next_part(behind, body);
}

struct sample_parts sample_split(const struct recording *recording, const struct record *record)
{
    struct sample unused;
    const struct event *event = choose_event(recording, record, &unused);
    struct sample_parts parts = {0};
    if (!event)
        return parts;
    uint64_t fields = event->sample_type;
    struct cursor body = record->body;
    struct cursor behind = body;
    parse_start(event, &body, &unused);
    if (fields & PERFDATA_SAMPLE_READ)
        skip_counter_values(&body, event->read_format);
    parts.before_chain = next_part(&behind, &body);
    cursor_slice(&body, optional_u64(&body, fields & PERFDATA_SAMPLE_CALLCHAIN), WORD);
    parts.chain = next_part(&behind, &body);
    if (fields & PERFDATA_SAMPLE_RAW)
        cursor_take(&body, cursor_u32(&body));
    if (fields & PERFDATA_SAMPLE_BRANCH_STACK)
        parse_branches(&body, event->branch_sample_type);
    parts.after_chain = next_part(&behind, &body);
    parts.registers =
        take_registers(&behind, &body, fields & PERFDATA_SAMPLE_REGS_USER, event->user_registers);
    if (fields & PERFDATA_SAMPLE_STACK_USER)
        parse_stack(&body);
    parts.stack = next_part(&behind, &body);
    parts.event = body.overrun ? NULL : event;
    cursor_take(&body, size_of_fields(fields & FIELDS_AFTER_STACK));
    parts.after_stack = next_part(&behind, &body);
    parts.interrupt_registers = take_registers(&behind, &body, fields & PERFDATA_SAMPLE_REGS_INTR,
                                               event->interrupt_registers);
    parts.rest = body;
    return parts;
}

void sample_append_trimmed(const struct recording *recording, const struct record *record,
                           struct buffer *out)
{
    struct sample_parts parts = {0};
    if (record->type == PERFDATA_SAMPLE && recording->events.list.count)
        parts = sample_split(recording, record);
    struct cursor after = parts.stack;
    struct cursor filled = parse_stack(&after);
    size_t size = (size_t)align_up(max_u64(filled.left, 1), WORD);
    /* Where branches end may depend on a feature that has not been read yet. */
    if (!parts.event || parts.event->sample_type & PERFDATA_SAMPLE_BRANCH_STACK ||
        size + 2 * WORD >= parts.stack.left) {
        buffer_bytes(out, record->bytes, record->size);
        return;
    }
    size_t start = out->count;
    buffer_bytes(out, record->bytes, (size_t)(parts.stack.next - record->bytes));
    buffer_u64(out, size);
    buffer_bytes(out, filled.next, size);
    buffer_u64(out, filled.left);
    buffer_bytes(out, after.next, (size_t)(record->bytes + record->size - after.next));
    record_end(out, start);
}

bool sample_parse_trailer(const struct recording *recording, const struct record *record,
                          struct sample *sample)
{
    *sample = (struct sample){.pid = UNKNOWN_TASK, .tid = UNKNOWN_TASK};
    if (!recording->events.list.items->has_trailers)
        return true;
    const struct event *event = choose_event(recording, record, sample);
    if (!event)
        return false;
    struct cursor trailer = record->body;
    struct cursor body = cursor_slice(
        &trailer, trailer.left - size_of_fields(event->sample_type & TRAILER_FIELDS), 1);
    parse_task_and_time(&trailer, event->sample_type, sample);
    if (record->type == PERFDATA_CALLCHAIN_DEFERRED) {
        sample->address = cursor_u64(&body);
        sample->callchain = cursor_slice(&body, cursor_u64(&body), WORD);
    }
    return !body.overrun;
}

void sample_append_trailer(const struct recording *recording, struct buffer *out, uint32_t pid,
                           uint32_t tid, uint64_t time)
{
    const struct event *first = recording->events.list.items;
    if (!first->has_trailers)
        return;
    if (first->sample_type & PERFDATA_SAMPLE_TID) {
        buffer_u32(out, pid);
        buffer_u32(out, tid);
    }
    if (first->sample_type & PERFDATA_SAMPLE_TIME)
        buffer_u64(out, time);
    buffer_zeros(out, size_of_fields(first->sample_type & TRAILER_IDS));
}
