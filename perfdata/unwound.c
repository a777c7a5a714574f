#include "perfdata/unwound.h"

#define WORD sizeof(uint64_t)
#define AT(field) offsetof(struct perfdata_attr, field)
#define KSYMBOL_OUT_OF_LINE 2u

static uint64_t fields_after(uint64_t fields, enum unwinding which)
{
    if (which == UNWIND_SOME_SAMPLES)
        return fields;
    return (fields & ~(uint64_t)PERFDATA_SAMPLE_MEMORY_FIELDS) |
           (fields & PERFDATA_SAMPLE_STACK_USER ? PERFDATA_SAMPLE_CALLCHAIN : 0);
}

static void append_part(struct buffer *out, struct cursor part)
{
    buffer_bytes(out, part.next, part.left);
}

void unwound_append_sample(const struct recording *recording, const struct record *record,
                           enum unwinding which, const uint64_t *chain, size_t length,
                           struct buffer *out)
{
    struct sample_parts parts = sample_split(recording, record);
    uint64_t fields = fields_after(parts.event->sample_type, which);
    size_t start = record_begin(out, record->type, record->misc);
    if (which == UNWIND_INTO_FIRST_EVENT) {
        const uint64_t before_address = PERFDATA_SAMPLE_IDENTIFIER | (PERFDATA_SAMPLE_ADDR - 1);
        append_part(out,
                    cursor_slice(&parts.before_chain,
                                 (unsigned)__builtin_popcountll(fields & before_address), WORD));
        cursor_take(&parts.before_chain, fields & PERFDATA_SAMPLE_ADDR ? WORD : 0);
        parts.after_stack.left = 0;
    }
    append_part(out, parts.before_chain);
    size_t others = record->size - parts.chain.left - parts.registers.left - parts.stack.left;
    size_t room = (size_t)saturating_subtract((PERFDATA_MAX_RECORD_SIZE - others) / WORD, 3);
    if (!chain) {
        append_part(out, parts.chain);
    } else if (length <= room) {
        buffer_u64(out, length);
        for (size_t i = 0; i < length; i++)
            buffer_u64(out, chain[i]);
    } else {
        size_t kept = (size_t)saturating_subtract(room, 2);
        buffer_u64(out, kept ? room : 0);
        for (size_t i = 0; kept && i < room; i++)
            buffer_u64(out, i < kept    ? chain[i]
                            : i == kept ? PERFDATA_CONTEXT_KERNEL
                                        : PERFDATA_CUT_STACK_ADDRESS);
    }
    append_part(out, parts.after_chain);
    if (fields & PERFDATA_SAMPLE_REGS_USER)
        buffer_u64(out, 0);
    if (fields & PERFDATA_SAMPLE_STACK_USER)
        buffer_u64(out, 0);
    append_part(out, parts.after_stack);
    if (fields & PERFDATA_SAMPLE_REGS_INTR)
        append_part(out, parts.interrupt_registers);
    append_part(out, parts.rest);
    record_end(out, start);
}

static uint64_t field_of(const struct buffer *bytes, size_t offset, size_t size)
{
    struct cursor field = cursor_over(bytes->items + offset, size, bytes->swap);
    return size == WORD ? cursor_u64(&field) : cursor_u32(&field);
}

void unwound_change_attr(struct buffer *bytes, size_t offset, size_t size, enum unwinding which)
{
    if (size < sizeof(struct perfdata_attr))
        return;
    uint64_t fields = field_of(bytes, offset + AT(sample_type), WORD);
    buffer_patch(bytes, offset + AT(sample_type), fields_after(fields, which), WORD);
    if (which != UNWIND_SOME_SAMPLES)
        buffer_patch(bytes, offset + AT(sample_regs_user), 0, WORD);
    if (which != UNWIND_SOME_SAMPLES && size >= PERFDATA_ATTR_REGS_INTR_OFFSET + WORD)
        buffer_patch(bytes, offset + PERFDATA_ATTR_REGS_INTR_OFFSET, 0, WORD);
    if (!unwound_gets_new_chains(fields, which))
        return;
    size_t at = offset + AT(sample_stack_user);
    uint64_t copied = which == UNWIND_SOME_SAMPLES ? field_of(bytes, at, sizeof(uint32_t)) : 0;
    buffer_patch(bytes, at, copied | PERFDATA_UNWOUND_MARK, sizeof(uint32_t));
    const unsigned flag = PERFDATA_FLAG_EXCLUDE_USER_CHAIN;
    bytes->items[offset + AT(flags) + flag / 8] &=
        (uint8_t)~PERFDATA_FLAG_MASK(flag, HOST_IS_BIG_ENDIAN != bytes->swap);
}

static void change_descriptions(struct recording *recording, enum unwinding which)
{
    struct buffer *feature = recording->features[PERFDATA_FEATURE_EVENT_DESC];
    struct cursor descriptions = recording_feature(recording, PERFDATA_FEATURE_EVENT_DESC);
    cursor_u32(&descriptions);
    uint32_t size = cursor_u32(&descriptions);
    while (descriptions.left) {
        const uint8_t *attr = cursor_take(&descriptions, size);
        if (attr)
            unwound_change_attr(feature, (size_t)(attr - feature->items), size, which);
        uint32_t id_count = cursor_u32(&descriptions);
        cursor_take(&descriptions, cursor_u32(&descriptions)); /* its name */
        cursor_slice(&descriptions, id_count, WORD);
    }
}

void unwound_change_events(struct recording *recording, enum unwinding which)
{
    if (which == UNWIND_INTO_FIRST_EVENT)
        events_join(&recording->events);
    ARRAY_FOR_EACH(event, &recording->events.list) {
        unwound_change_attr(&event->attr, 0, event->attr.count, which);
        event->is_unwound |= unwound_gets_new_chains(event->sample_type, which);
        event->sample_type = fields_after(event->sample_type, which);
    }
    change_descriptions(recording, which);
}

/* A kernel symbol is the one kind of name that needs no file, and holds for every process. */
void unwound_append_cut_stack_name(const struct recording *recording, struct buffer *out)
{
    size_t start = record_begin(out, PERFDATA_KSYMBOL, 0);
    buffer_u64(out, PERFDATA_CUT_STACK_ADDRESS - WORD);
    buffer_u32(out, 2 * WORD);
    buffer_u16(out, KSYMBOL_OUT_OF_LINE);
    buffer_u16(out, 0);
    buffer_string(out, PERFDATA_CUT_STACK_NAME);
    buffer_zeros(out, WORD - sizeof PERFDATA_CUT_STACK_NAME % WORD);
    sample_append_trailer(recording, out, 0, 0, 0);
    record_end(out, start);
}
