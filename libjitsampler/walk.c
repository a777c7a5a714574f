/* The default stack walker. It reads nothing outside the live part of a stack that it knows. */
#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"

#define WORD ((uintptr_t)sizeof(uintptr_t))
#define LOWEST_CODE_ADDRESS 4096u

struct span {
    uintptr_t start;
    uintptr_t end;
};

static bool holds(struct span span, uint64_t address)
{
    return address >= span.start && address < span.end;
}

static struct span span_of(const struct jsmp_stack *stack)
{
    uintptr_t lowest = atomic_load(&stack->lowest);
    return (struct span){lowest, lowest + atomic_load(&stack->size)};
}

/* Below the CPU's own sp, a thread's stack may be a guard page, or not mapped yet. */
static struct span live_stack(const jitsampler_thread *thread, uint64_t sp)
{
    struct span other = span_of(&thread->other_stack);
    if (holds(other, sp))
        return (struct span){(uintptr_t)sp, other.end};
    struct span own = span_of(&thread->own_stack);
    if (holds(own, thread->interrupted_sp) && holds(own, sp) && sp >= thread->interrupted_sp)
        return (struct span){(uintptr_t)sp, own.end};
    return (struct span){0, 0};
}

size_t jsmp_live_stack_size(const jitsampler_thread *thread, uint64_t sp)
{
    struct span stack = live_stack(thread, sp);
    return stack.end - stack.start;
}

/* A wrong frame pointer may lead anywhere on the stack, also between a sanitizer's variables. */
__attribute__((no_sanitize("address", "thread"))) static bool
read_slot(struct span stack, uintptr_t frame, int offset, uintptr_t *value)
{
    uintptr_t address = frame + (uintptr_t)(intptr_t)offset * WORD;
    if (!address || address % WORD || !holds(stack, address) || stack.end - address < WORD)
        return false;
    *value = *(const volatile uintptr_t *)address;
    return true;
}

struct frame {
    uintptr_t address;
    uintptr_t return_address; /* into the function that owns the frame */
};

/* `link` is the link register for the innermost frame, and 0 for the others. */
static bool step(struct span stack, uintptr_t link, struct frame *frame)
{
    uintptr_t caller = 0;
    uintptr_t code = 0;
    bool readable = read_slot(stack, frame->address, cpu.caller_offset, &caller);
    bool linked = caller > frame->address && holds(stack, caller);
    bool must_be_linked = cpu.chain == CHAIN_FROM_SP || cpu.chain == CHAIN_FROM_FP_IF_LINKED;
    if (cpu.chain == CHAIN_NONE || (must_be_linked && !linked))
        return false;
    uintptr_t holder = cpu.chain == CHAIN_FROM_SP ? caller : frame->address;
    if (!read_slot(stack, holder, cpu.return_offset, &code))
        return false;
    if (cpu.chain == CHAIN_FROM_FP_SHORT_LEAVES && link && holds(stack, code))
        *frame = (struct frame){code, link};
    else if (readable)
        *frame = (struct frame){linked ? caller : 0, plain_code_address(code)};
    else
        return false;
    return frame->return_address >= LOWEST_CODE_ADDRESS && !holds(stack, frame->return_address);
}

size_t jitsampler_walk_frame_pointers(const jitsampler_thread *thread,
                                      const struct jitsampler_registers *registers,
                                      uint64_t *frames, size_t capacity)
{
    if (!thread || !registers || !frames || !capacity)
        return 0;
    struct span stack = live_stack(thread, registers->sp);
    struct frame frame = {(uintptr_t)(cpu.chain == CHAIN_FROM_SP ? registers->sp : registers->fp),
                          0};
    size_t count = 0;
    frames[count++] = registers->pc;
    while (count < capacity && step(stack, count == 1 ? (uintptr_t)registers->link : 0, &frame))
        frames[count++] = frame.return_address;
    return count;
}

/* The chain is trusted only if it gives the return address that is known to be right. */
struct jitsampler_registers jsmp_caller_registers(const jitsampler_thread *thread, void *frame,
                                                  void *return_address)
{
    uintptr_t pc = plain_code_address((uintptr_t)return_address);
    struct frame own = {(uintptr_t)frame, 0};
    struct span stack = span_of(&thread->other_stack);
    if (!holds(stack, own.address))
        stack = span_of(&thread->own_stack);
    struct frame caller = own;
    bool stepped =
        holds(stack, own.address) && step(stack, 0, &caller) && caller.return_address == pc;
    if (cpu.chain != CHAIN_FROM_SP)
        return (struct jitsampler_registers){pc, own.address, stepped ? caller.address : 0, 0};
    /* For s390x, compilers give the caller's frame as a function's frame address. */
    uintptr_t saved = 0;
    if (!stepped && read_slot(stack, own.address, cpu.return_offset, &saved) && saved == pc)
        return (struct jitsampler_registers){pc, own.address, own.address, 0};
    return (struct jitsampler_registers){pc, stepped ? caller.address : 0, 0, 0};
}
