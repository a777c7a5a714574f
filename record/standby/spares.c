#include "record/standby/spares.h"

#include "libjitsampler/cpu.h"
#include "perfdata/layout.h"

#define WORD sizeof(uint64_t)
#define SHARE_FOR_A_STACK 64u /* of the ring, at most */
#define SHORT_COPY_SIZE 64u
#define SMALLEST_RING_FOR_SHORT_COPIES (128u << 10)

/*
 * Its timer runs just ahead of the other's, so the kernel serves both in one interrupt. Frame
 * pointers take the least room. The registers tell if they skip a caller, and a short copy has it.
 */
struct perf_event_attr spares_event(struct perf_event_attr copies, size_t size, bool is_unwound)
{
    struct perf_event_attr attr = copies;
    uint32_t room = (uint32_t)(size / SHARE_FOR_A_STACK);
    attr.sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
    attr.sample_stack_user = room;
    if (!is_unwound)
        return attr;
    attr.exclude_callchain_user = 0;
    attr.sample_max_stack = (uint16_t)(room / WORD < PERF_MAX_STACK_DEPTH ? room / WORD : 0);
    attr.sample_regs_user =
        stored_registers(false) | (cpu.link_number ? UINT64_C(1) << cpu.link_number : 0);
    attr.sample_stack_user = size < SMALLEST_RING_FOR_SHORT_COPIES ? 0 : SHORT_COPY_SIZE;
    if (!attr.sample_stack_user)
        attr.sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
    return attr;
}

static void copy_words(struct cursor *from, uint64_t count, struct buffer *to)
{
    struct cursor words = cursor_slice(from, count, WORD);
    buffer_bytes(to, words.next, words.left);
}

struct record spares_widen(const struct perf_event_attr *spares,
                           const struct perf_event_attr *copies, const struct record *spare,
                           struct buffer *room)
{
    struct cursor body = spare->body;
    room->count = 0;
    size_t start = record_begin(room, spare->type, spare->misc);
    uint64_t address = cursor_u64(&body);
    buffer_u64(room, address);
    copy_words(&body, 2, room); /* the task and the time */
    buffer_u64(room, copies->sample_period);
    uint64_t frames = cursor_u64(&body);
    buffer_u64(room, frames);
    copy_words(&body, frames, room);
    uint64_t abi = cursor_u64(&body);
    buffer_u64(room, abi);
    for (uint64_t left = abi ? copies->sample_regs_user : 0; left; left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctzll(left);
        buffer_u64(room, spares->sample_regs_user >> number & 1 ? cursor_u64(&body)
                         : number == cpu.pc_number              ? address
                                                                : 0);
    }
    if (body.left)
        copy_words(&body, body.left / WORD, room);
    else
        buffer_u64(room, 0); /* no copy */
    record_end(room, start);
    struct cursor bytes = cursor_over(room->items, room->count, false);
    struct record widened;
    record_frame(&bytes, &widened);
    return widened;
}
