#include "analysis/sample_walk.h"

#include "analysis/warning_kinds.h"
#include "base/progress.h"

struct sample_walk sample_walk_begin(const struct scan *scan, uint64_t from, uint64_t to,
                                     struct warnings *warnings, struct error *error)
{
    return (struct sample_walk){.scan = scan,
                                .warnings = warnings,
                                .records = walk_begin(&scan->recording, from, to, error),
                                .time = scan->last_time,
                                .process = NO_INDEX};
}

struct sample_walk sample_walk_slice(const struct scan *scan, size_t slice,
                                     struct warnings *warnings, struct error *error)
{
    const uint64_t *bounds = &scan->recording.slices.items[slice];
    struct sample_walk walk = sample_walk_begin(scan, bounds[0], bounds[1], warnings, error);
    if (slice < scan->slice_times.count && scan->slice_times.items[slice])
        walk.time = scan->slice_times.items[slice];
    return walk;
}

bool sample_walk_end(struct sample_walk *walk)
{
    free(walk->deferred_record.items);
    free(walk->frames.items);
    return walk_end(&walk->records);
}

static uint64_t time_of(const struct sample_walk *walk, const struct record *record, uint64_t time)
{
    if (!walk->scan->has_times)
        return record->position;
    return time ? min_u64(time, END_OF_TIME) : walk->time;
}

/* The kernel may end a chain with a cookie, and give the rest when the thread leaves the kernel. */
static bool find_deferred_chain(struct sample_walk *walk)
{
    const struct recording *recording = &walk->scan->recording;
    struct cursor chain = walk->fields.callchain;
    while (chain.left && cursor_u64(&chain) != PERFDATA_CONTEXT_USER_DEFERRED)
        continue;
    const uint64_t *position = chain.left ? number_map_find(&walk->scan->deferred_chains,
                                                            walk->fields.tid, cursor_u64(&chain))
                                          : NULL;
    struct record record;
    struct sample rest;
    if (!position)
        return true;
    if (!walk_fetch(&walk->records, *position, &walk->deferred_record, &record))
        return false;
    if (sample_parse_trailer(recording, &record, &rest)) {
        walk->deferred_chain = rest.callchain;
        walk->deferred_time = time_of(walk, &record, rest.time);
    }
    return true;
}

static void warn_of_unreadable(const struct sample_walk *walk)
{
    struct error place;
    recording_describe(&walk->scan->recording, walk->record.position,
                       "a sample is too short for its event, or has an unknown id", &place);
    warnings_add(walk->warnings, &warning_unreadable_sample, NULL, NO_OFFSET, "%s", place.message);
}

static inline bool take_sample(struct sample_walk *walk)
{
    const struct scan *scan = walk->scan;
    if (!sample_parse(&scan->recording, &walk->record, &walk->fields)) {
        if (walk->warnings)
            warn_of_unreadable(walk);
        return false;
    }
    walk->time = time_of(walk, &walk->record, walk->fields.time);
    walk->weight = max_u64(walk->fields.period, 1);
    walk->process =
        processes_find_again(&scan->processes, walk->process, walk->fields.pid, walk->time);
    unsigned mode = walk->record.misc & PERFDATA_MISC_MODE_MASK;
    walk->space = mode == PERFDATA_MISC_USER     ? walk->process
                  : mode == PERFDATA_MISC_KERNEL ? SPACE_KERNEL
                                                 : SPACE_UNKNOWN;
    walk->deferred_chain.left = 0;
    return !scan->deferred_chains.entries.count || find_deferred_chain(walk);
}

bool sample_walk_take(struct sample_walk *walk)
{
    return take_sample(walk);
}

bool sample_walk_next(struct sample_walk *walk)
{
    while (!walk->records.failed && walk_next(&walk->records, &walk->record))
        if (walk->record.type == PERFDATA_SAMPLE && take_sample(walk))
            return true;
    return false;
}

static void begin_with_leaf(struct sample_walk *walk)
{
    if (!walk->frames.count)
        sample_walk_add_frame(walk, walk->space, walk->fields.ip);
}

static uint32_t space_after(const struct sample_walk *walk, uint64_t context)
{
    if (context == PERFDATA_CONTEXT_KERNEL)
        return SPACE_KERNEL;
    return context == PERFDATA_CONTEXT_USER || context == PERFDATA_CONTEXT_USER_DEFERRED
               ? walk->process
               : SPACE_UNKNOWN;
}

/*
 * The first address of each context is where it was interrupted. The others follow calls, so the
 * byte before is the one with the right line, and the right function if the call never returns.
 */
static bool add_chain(struct sample_walk *walk)
{
    uint32_t space = walk->space;
    bool follows_call = false;
    bool has_user_frames = false;
    bool was_unwound = sample_walk_was_unwound(walk);
    struct cursor deferred = walk->deferred_chain;
    /* With room for them all and the leaf, the loop needs to keep nothing in memory. */
    ARRAY_RESERVE(&walk->frames,
                  (walk->fields.callchain.left + deferred.left) / sizeof(uint64_t) + 1);
    struct stack_frame *const first = walk->frames.items;
    struct stack_frame *next = first;
    for (struct cursor chain = walk->fields.callchain; chain.left;) {
        uint64_t word = cursor_u64(&chain);
        if (word == PERFDATA_CONTEXT_USER_DEFERRED) {
            chain = deferred;
            deferred.left = 0;
        }
        if (word >= PERFDATA_CONTEXT_MIN) {
            /* User frames come last, so a stray frame pointer led the kernel to this word. */
            if (has_user_frames && !was_unwound)
                break;
            space = space_after(walk, word);
            follows_call = false;
        } else if (word == PERFDATA_CUT_STACK_ADDRESS && was_unwound) {
            walk->is_cut = true;
        } else if (word) {
            if (next == first && space != walk->space)
                *next++ = (struct stack_frame){walk->fields.ip, walk->space, false};
            follows_call &= !was_unwound || space != walk->process;
            *next++ = (struct stack_frame){word - follows_call, space, follows_call};
            has_user_frames |= space == walk->process;
            follows_call = true;
        }
    }
    walk->frames.count = (size_t)(next - first);
    return has_user_frames;
}

/* With perf record --call-graph lbr, the branches are the calls that have not yet returned. */
static void add_branch_calls(struct sample_walk *walk)
{
    bool needs_callee = walk->space == SPACE_KERNEL;
    for (struct cursor branches = walk->fields.branches; branches.left; needs_callee = false) {
        uint64_t from = cursor_u64(&branches);
        uint64_t to = cursor_u64(&branches);
        cursor_u64(&branches); /* flags */
        if (needs_callee)
            sample_walk_add_frame(walk, walk->process, to);
        sample_walk_add_frame(walk, walk->process, from);
    }
}

void sample_walk_read_frames(struct sample_walk *walk, stack_unwinder *unwind, void *context)
{
    walk->frames.count = 0;
    walk->is_cut = false;
    if (add_chain(walk))
        return;
    if (unwind && walk->fields.registers_abi && walk->process != NO_INDEX &&
        sample_walk_event(walk)->sample_type & PERFDATA_SAMPLE_STACK_USER) {
        if (walk->space != walk->process)
            begin_with_leaf(walk);
        unwind(context, walk);
        begin_with_leaf(walk);
        return;
    }
    begin_with_leaf(walk);
    if (sample_walk_event(walk)->branch_sample_type & PERFDATA_BRANCH_CALL_STACK)
        add_branch_calls(walk);
}

bool scan_leaves(const struct scan *scan, leaf_visitor *visit, void *context, struct error *error)
{
    struct sample_walk walk = sample_walk_begin(scan, 0, scan->recording.end, NULL, error);
    progress_begin("matching dumps with samples", scan->recording.end);
    while (sample_walk_next(&walk))
        if (walk.space < SPACE_KERNEL)
            visit(context, walk.space, walk.fields.ip, walk.time);
    return sample_walk_end(&walk);
}
