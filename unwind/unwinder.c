#include "unwind/unwinder.h"

#include <inttypes.h>

#include "unwind/frame_record.h"
#include "unwind/replaced_frame.h"
#include "unwind/stand_ins.h"
#include "unwind/warning_kinds.h"

#define CACHE_BITS 14u

struct cached {
    struct stack_frame frame;
    uint64_t from;
    uint64_t duration;
    struct site *site;
};

struct unwinder {
    struct sites *sites;
    bool mends_chains;
    uint64_t samples_not_unwound;
    uint64_t samples_with_long_expression;
    /* Of the sample at hand: */
    bool has_unwound;
    bool met_long_expression;
    struct unwound unwound;

    struct cached cache[1u << CACHE_BITS];
};

struct unwinder *unwinder_create(struct sites *sites)
{
    struct unwinder *unwinder = memory_for_lookups(1, sizeof *unwinder);
    unwinder->sites = sites;
    return unwinder;
}

void unwinder_mend_chains(struct unwinder *unwinder)
{
    unwinder->mends_chains = true;
}

static void warn_of_count(const struct sites *sites, const struct warning_kind *kind,
                          uint64_t count, const char *what)
{
    if (count)
        warnings_add(sites->warnings, kind, sites->analysis->scan.recording.name, NO_OFFSET,
                     "%" PRIu64 " copied stacks %s", count, what);
}

void unwinders_finish(struct unwinder **unwinders, size_t count)
{
    const struct sites *sites = NULL;
    uint64_t not_unwound = 0;
    uint64_t with_long_expression = 0;
    for (size_t i = 0; i < count; i++) {
        if (!unwinders[i])
            continue;
        sites = unwinders[i]->sites;
        not_unwound += unwinders[i]->samples_not_unwound;
        with_long_expression += unwinders[i]->samples_with_long_expression;
        free(unwinders[i]);
    }
    warn_of_count(sites, &warning_cannot_unwind, not_unwound,
                  "lack registers, or are of a CPU that cannot be unwound here");
    warn_of_count(sites, &warning_long_unwind_expression, with_long_expression,
                  "meet a DWARF expression that loops, or is past the limit of 32 operations");
}

static inline struct site *find_site(struct unwinder *unwinder, struct stack_frame frame,
                                     uint64_t time)
{
    uint64_t hash = (frame.address + ((uint64_t)frame.space << 40)) * UINT64_C(0x9e3779b97f4a7c15);
    struct cached *cached = &unwinder->cache[hash >> (64 - CACHE_BITS)];
    if (cached->frame.address != frame.address || cached->frame.space != frame.space ||
        cached->frame.follows_call != frame.follows_call ||
        time - cached->from >= cached->duration) {
        struct span_bounds bounds;
        struct site *site = sites_find(unwinder->sites, &frame, time, &bounds);
        *cached = (struct cached){frame, bounds.from, bounds.until - bounds.from, site};
    }
    return cached->site;
}

static struct stack_frame frame_of(const struct machine_state *state, uint32_t process,
                                   bool follows_call)
{
    return (struct stack_frame){state->registers[state->cpu->program_counter] - follows_call,
                                process, follows_call};
}

/*
 * Every frame of a copied stack passes here, with its registers and the stack in `state`. The
 * address that is added is the one that gets named, and plays no part in the unwinding.
 */
static void add_frame(struct unwinder *unwinder, struct sample_walk *sample,
                      const struct machine_state *state, const struct site *site, bool follows_call)
{
    struct stack_frame frame = frame_of(state, sample->process, follows_call), stand_in = frame;
    bool has_stand_in =
        ((site->is_interpreter && stand_in_address(state, &stand_in.address)) ||
         (site->is_in_v8_interpreter && v8_stand_in_address(state, &stand_in.address))) &&
        find_site(unwinder, stand_in, sample->time)->content == CONTENT_FUNCTION;
    *ARRAY_PUSH(&sample->frames) = has_stand_in ? stand_in : frame;
    unwinder->met_long_expression |= unwind_rule_is_past_limit(site->rule);
    unwinder->unwound.has_generated_code |= site->content == CONTENT_FUNCTION;
    unwinder->unwound.lacks_tables |= site->binary && !site->binary->file.elf;
}

/* A frame size that was read off a prologue is right only if it leads to a return address. */
static bool follow_guess(struct unwinder *unwinder, const struct sample_walk *sample,
                         struct machine_state *state, const struct unwind_rule *guess)
{
    struct machine_state caller = *state;
    if (state->cpu->word_size != sizeof(uint64_t) || unwind_step(&caller, guess) != STEP_TAKEN ||
        !find_site(unwinder, frame_of(&caller, sample->process, true), sample->time)->ends_call)
        return false;
    *state = caller;
    return true;
}

static bool follow_unknown_frame_pointer(struct unwinder *unwinder,
                                         const struct sample_walk *sample,
                                         struct machine_state *state, const struct site *site)
{
    if (state->registers[state->cpu->frame_pointer] != PERFDATA_UNKNOWN_FP ||
        unwinder->sites->machine != EM_X86_64)
        return false;
    struct machine_state trial = *state;
    uint32_t height;
    if (unwind_step(&trial, site->rule) != STEP_LOST || !frame_record_height(site->code, &height))
        return false;
    trial = *state;
    machine_set(&trial, state->cpu->frame_pointer,
                state->registers[state->cpu->stack_pointer] + height);
    if (!follow_guess(unwinder, sample, &trial, site->rule))
        return false;
    *state = trial;
    return true;
}

static enum unwind_outcome step_from(struct unwinder *unwinder, const struct sample_walk *sample,
                                     struct machine_state *state, const struct site *site)
{
    if (site->replaces_frame) {
        enum unwind_outcome step = unwind_step(state, NULL);
        if (step == STEP_TAKEN)
            enter_replaced_frame(state);
        return step;
    }
    if (site->is_interpreter)
        return leave_interpreter_frame(state);
    if (site->guess && follow_guess(unwinder, sample, state, site->guess))
        return STEP_TAKEN;
    if (follow_unknown_frame_pointer(unwinder, sample, state, site))
        return STEP_TAKEN;
    return site->has_no_frame_pointer ? STEP_LOST : unwind_step(state, site->rule);
}

/* A runtime that logs its functions may leave out stubs, which have no frame of their own. */
static bool leave_unlogged_stub(struct unwinder *unwinder, const struct sample_walk *sample,
                                struct machine_state *state, const struct site *leaf)
{
    const struct cpu *cpu = state->cpu;
    uint64_t top = state->registers[cpu->stack_pointer], address;
    if (leaf->content != CONTENT_UNNAMED || unwinder->sites->machine != EM_X86_64 ||
        !machine_load(state, top, &address))
        return false;
    const struct site *caller =
        find_site(unwinder, (struct stack_frame){address - 1, sample->process, true}, sample->time);
    if (caller->content != CONTENT_FUNCTION || !caller->ends_call)
        return false;
    machine_set(state, cpu->program_counter, address);
    machine_set(state, cpu->stack_pointer, top + cpu->word_size);
    return true;
}

static size_t most_callers(const struct machine_state *state)
{
    return state->stack.left / state->cpu->word_size + 1;
}

static inline enum unwind_outcome leave(struct unwinder *unwinder, const struct sample_walk *sample,
                                        struct machine_state *state, const struct site *site,
                                        bool is_leaf)
{
    return is_leaf && leave_unlogged_stub(unwinder, sample, state, site)
               ? STEP_TAKEN
               : step_from(unwinder, sample, state, site);
}

/* Returns whether the stack is whole. */
static bool add_callers(struct unwinder *unwinder, struct sample_walk *sample,
                        struct machine_state *state, struct site *site)
{
    enum unwind_outcome step = STEP_LOST;
    size_t callers = 0;
    for (; callers < most_callers(state); callers++) {
        step = leave(unwinder, sample, state, site, !callers);
        if (step != STEP_TAKEN)
            break;
        bool follows_call = !unwind_rule_is_signal_frame(site->rule);
        struct site *caller =
            find_site(unwinder, frame_of(state, sample->process, follows_call), sample->time);
        /* The frame pointer was none, or the tables were wrong. */
        if (caller->content == CONTENT_NOTHING)
            break;
        site = caller;
        add_frame(unwinder, sample, state, site, follows_call);
    }
    /* In a leaf, a frame pointer of zero is more likely a variable than the end of a chain. */
    return (step == STEP_NO_CALLER && (callers || site->rule)) ||
           sites_is_base(unwinder->sites, site);
}

static bool begin(const struct unwinder *unwinder, const struct sample_walk *sample,
                  struct machine_state *state)
{
    const struct cpu *cpu =
        cpu_find(unwinder->sites->machine, sample->fields.registers_abi == PERFDATA_REGS_ABI_64);
    return cpu && unwind_begin(state, cpu, sample_walk_event(sample), &sample->fields);
}

static void unwind(void *context, struct sample_walk *sample)
{
    struct unwinder *unwinder = context;
    struct machine_state state;
    unwinder->has_unwound = true;
    if (!begin(unwinder, sample, &state)) {
        unwinder->samples_not_unwound++;
        sample->is_cut = unwinder->unwound.lacks_tables = true;
        return;
    }
    struct site *site = find_site(unwinder, frame_of(&state, sample->process, false), sample->time);
    /* In the middle of an exec, the registers are still the old program's. */
    if (site->content == CONTENT_NOTHING && !state.stack.left && sample->space != sample->process)
        return;
    unwinder->met_long_expression = false;
    add_frame(unwinder, sample, &state, site, false);
    sample->is_cut = !add_callers(unwinder, sample, &state, site);
    unwinder->samples_with_long_expression += unwinder->met_long_expression;
}

static void insert_frame(struct sample_walk *sample, size_t place, struct stack_frame frame)
{
    ARRAY_RESERVE(&sample->frames, 1);
    struct stack_frame *at = sample->frames.items + place;
    memmove(at + 1, at, (sample->frames.count++ - place) * sizeof *at);
    *at = frame;
}

/*
 * Adds from a short copy of the stack the callers that a chain skips, until it comes to the frame
 * that the frame pointer belongs to. Returns the place of the last frame that it came to.
 */
static size_t reach_chain(struct unwinder *unwinder, struct sample_walk *sample)
{
    struct machine_state state;
    size_t last = 0;
    if (sample->space != sample->process || !begin(unwinder, sample, &state))
        return last;
    const uint64_t record = state.registers[state.cpu->frame_pointer];
    for (bool keeps_record = true; keeps_record && last < most_callers(&state);) {
        const struct site *site = find_site(unwinder, sample->frames.items[last], sample->time);
        if ((site->rule && unwind_is_at_record(&state, site->rule)) ||
            leave(unwinder, sample, &state, site, !last) != STEP_TAKEN)
            break;
        keeps_record = state.registers[state.cpu->frame_pointer] == record;
        if (keeps_record || site->skips_caller)
            insert_frame(
                sample, ++last,
                frame_of(&state, sample->process, !unwind_rule_is_signal_frame(site->rule)));
        /* The chain began at what was only a variable. */
        if (!keeps_record && site->skips_caller)
            sample->frames.count = last + 1;
    }
    return last;
}

/* Code that sets up no frame may hold anything in the frame pointer. */
static bool is_stray(struct unwinder *unwinder, struct stack_frame frame, uint64_t time)
{
    if (frame.space >= SPACE_KERNEL)
        return true;
    const struct site *site = find_site(unwinder, frame, time);
    return site->content == CONTENT_NOTHING ||
           (site->code.left && !site->ends_call && !unwind_rule_is_signal_frame(site->rule));
}

static void mark_skipped_callers(struct unwinder *unwinder, struct sample_walk *sample,
                                 size_t place)
{
    for (; place + 1 < sample->frames.count; place++) {
        const struct stack_frame *frame = &sample->frames.items[place];
        struct site *site =
            frame->space == sample->process ? find_site(unwinder, *frame, sample->time) : NULL;
        if (!site || !site->skips_caller)
            continue;
        if (is_stray(unwinder, frame[1], sample->time))
            sample->frames.count = place + 1;
        else
            insert_frame(
                sample, ++place,
                (struct stack_frame){PERFDATA_SKIPPED_CALLER_ADDRESS, sample->process, false});
    }
}

/* A call chain does not say why it ends, so its last frame must. */
static bool chain_is_cut(struct unwinder *unwinder, struct sample_walk *sample)
{
    bool has_stopped_short = sample->frames.count == sample_walk_event(sample)->most_frames;
    struct stack_frame *last = ARRAY_LAST(&sample->frames);
    if (last->space >= SPACE_KERNEL)
        return has_stopped_short;
    struct site *site = find_site(unwinder, *last, sample->time);
    for (; site->content == CONTENT_NOTHING && last->follows_call; sample->frames.count--) {
        site = find_site(unwinder, *--last, sample->time);
        has_stopped_short = true;
    }
    /*
     * Code that has made a call, or was interrupted, has a caller. A return address that no call
     * left is one that a runtime put at the base of a stack of its own.
     */
    bool has_caller = last->follows_call
                          ? site->ends_call || unwind_rule_is_signal_frame(site->rule)
                          : unwinder->sites->runs_program[last->space];
    return (has_stopped_short || has_caller) && !sites_is_base(unwinder->sites, site);
}

struct unwound unwinder_read_frames(struct unwinder *unwinder, struct sample_walk *sample)
{
    unwinder->has_unwound = false;
    unwinder->unwound = (struct unwound){0};
    sample_walk_read_frames(sample, unwind, unwinder);
    if (!unwinder->has_unwound && !sample_walk_was_unwound(sample) &&
        (sample->fields.callchain.left || sample->frames.count > 1)) {
        if (unwinder->mends_chains && sample->process != NO_INDEX)
            mark_skipped_callers(unwinder, sample, reach_chain(unwinder, sample));
        sample->is_cut = chain_is_cut(unwinder, sample);
    }
    return unwinder->unwound;
}
