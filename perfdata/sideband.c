#include "perfdata/sideband.h"

#include "perfdata/sample.h"

#define BUILD_ID_SPARE_BYTES 3u

static struct file_identity parse_identity(struct cursor *body, bool is_build_id)
{
    struct file_identity identity = {0};
    if (is_build_id) {
        identity.build_id_size = (uint8_t)min_u64(cursor_u8(body), sizeof identity.build_id);
        cursor_take(body, BUILD_ID_SPARE_BYTES);
        cursor_copy(body, identity.build_id, sizeof identity.build_id);
    } else {
        identity.major = cursor_u32(body);
        identity.minor = cursor_u32(body);
        identity.inode = cursor_u64(body);
        identity.generation = cursor_u64(body);
    }
    return identity;
}

bool mmap_event_parse(const struct record *record, struct mmap_event *event)
{
    struct cursor body = record->body;
    *event = (struct mmap_event){.pid = cursor_u32(&body), .flags = PERFDATA_MAP_PRIVATE};
    event->tid = cursor_u32(&body);
    event->start = cursor_u64(&body);
    event->size = cursor_u64(&body);
    event->file_offset = cursor_u64(&body);
    event->protection =
        PERFDATA_PROT_READ | (record->misc & PERFDATA_MISC_MMAP_DATA ? 0 : PERFDATA_PROT_EXEC);
    if (record->type == PERFDATA_MMAP2) {
        event->identity = parse_identity(&body, record->misc & PERFDATA_MISC_MMAP_BUILD_ID);
        event->protection = cursor_u32(&body);
        event->flags = cursor_u32(&body);
    }
    event->path = cursor_string(&body);
    return !body.overrun;
}

bool comm_event_parse(const struct record *record, struct comm_event *event)
{
    struct cursor body = record->body;
    event->pid = cursor_u32(&body);
    event->tid = cursor_u32(&body);
    event->name = cursor_string(&body);
    /* A real exec leaves only the main thread. inject/rewrite.c makes the other kind. */
    event->is_exec = record->misc & PERFDATA_MISC_COMM_EXEC && event->pid == event->tid;
    return !body.overrun;
}

bool task_event_parse(const struct record *record, struct task_event *event)
{
    struct cursor body = record->body;
    event->pid = cursor_u32(&body);
    event->parent_pid = cursor_u32(&body);
    event->tid = cursor_u32(&body);
    event->parent_tid = cursor_u32(&body);
    return !body.overrun;
}

uint64_t lost_event_count(const struct record *record)
{
    struct cursor body = record->body;
    if (record->type == PERFDATA_LOST)
        cursor_u64(&body);
    /* What the user's own filter dropped is not lost. */
    bool is_loss =
        record->type == PERFDATA_LOST ||
        (record->type == PERFDATA_LOST_SAMPLES && !(record->misc & PERFDATA_MISC_LOST_BY_FILTER));
    return is_loss ? cursor_u64(&body) : 0;
}

struct time_conversion time_conversion_parse(const struct record *record)
{
    struct cursor body = record->body;
    struct time_conversion conversion = {.shift = cursor_u64(&body), .mask = UINT64_MAX};
    conversion.multiplier = cursor_u64(&body);
    conversion.zero = cursor_u64(&body);
    bool usable = conversion.shift < 64;
    /* The older form ends here. */
    if (body.left) {
        uint64_t cycles = cursor_u64(&body);
        uint64_t mask = cursor_u64(&body);
        usable &= cursor_u8(&body) != 0;
        bool counter_is_narrow = cursor_u8(&body);
        conversion.cycles = counter_is_narrow ? cycles : 0;
        conversion.mask = counter_is_narrow ? mask : UINT64_MAX;
    }
    return usable && !body.overrun ? conversion : (struct time_conversion){0};
}

uint64_t time_conversion_apply(const struct time_conversion *conversion, uint64_t ticks)
{
    ticks = conversion->cycles + ((ticks - conversion->cycles) & conversion->mask);
    uint64_t whole = ticks >> conversion->shift;
    uint64_t fraction = ticks - (whole << conversion->shift);
    return conversion->zero + whole * conversion->multiplier +
           (fraction * conversion->multiplier >> conversion->shift);
}

static void append_padded(struct buffer *out, const char *text)
{
    size_t length = strnlen(text, MMAP_MAX_PATH_LENGTH);
    buffer_bytes(out, text, length);
    buffer_zeros(out, 8 - length % 8);
}

static void append_identity(struct buffer *out, const struct file_identity *identity)
{
    if (identity->build_id_size) {
        buffer_u8(out, identity->build_id_size);
        buffer_zeros(out, BUILD_ID_SPARE_BYTES);
        buffer_bytes(out, identity->build_id, sizeof identity->build_id);
    } else {
        buffer_u32(out, identity->major);
        buffer_u32(out, identity->minor);
        buffer_u64(out, identity->inode);
        buffer_u64(out, identity->generation);
    }
}

void mmap_event_append(const struct recording *recording, struct buffer *out,
                       const struct mmap_event *event, uint64_t time)
{
    unsigned misc = PERFDATA_MISC_USER |
                    (event->identity.build_id_size ? PERFDATA_MISC_MMAP_BUILD_ID : 0) |
                    (event->protection & PERFDATA_PROT_EXEC ? 0 : PERFDATA_MISC_MMAP_DATA);
    size_t start = record_begin(out, PERFDATA_MMAP2, (uint16_t)misc);
    buffer_u32(out, event->pid);
    buffer_u32(out, event->tid);
    buffer_u64(out, event->start);
    buffer_u64(out, event->size);
    buffer_u64(out, event->file_offset);
    append_identity(out, &event->identity);
    buffer_u32(out, event->protection);
    buffer_u32(out, event->flags);
    append_padded(out, event->path);
    sample_append_trailer(recording, out, event->pid, event->tid, time);
    record_end(out, start);
}

void comm_event_append(const struct recording *recording, struct buffer *out,
                       const struct comm_event *event, uint64_t time)
{
    size_t start = record_begin(out, PERFDATA_COMM, event->is_exec ? PERFDATA_MISC_COMM_EXEC : 0);
    buffer_u32(out, event->pid);
    buffer_u32(out, event->tid);
    append_padded(out, event->name);
    sample_append_trailer(recording, out, event->pid, event->tid, time);
    record_end(out, start);
}
