#include "record/raw/unhooked_calls.h"

#include "base/search.h"
#include "base/text.h"
#include "perfdata/unwound.h"
#include "record/raw/replacement.h"

/* A time in which a thread had the hook off. */
struct outage {
    uint64_t process;
    uint64_t from, until;
    uint64_t marker;          /* a return address in the function that stands for unnamed calls */
    uint32_t thread;          /* or 0 if it was off before the dump began */
    uint32_t last_of_another; /* the latest earlier one of another thread, or NO_INDEX */
    bool ended_alone;
};

typedef ARRAY(uint64_t) addresses;

/* A call that began in an outage may outlast it, under any frame that the thread had by its end. */
struct suspects {
    const struct outage *outage;
    addresses frames; /* from the outermost, as far as each sample since has had them */
    uint64_t since;   /* the time of the sample that last changed them */
};

struct marking {
    const struct timeline *timeline;
    ARRAY(struct outage) outages; /* by process, then time */
    struct number_map threads;    /* by process and tid: one more than an index into `suspects` */
    ARRAY(struct suspects) suspects;
    addresses chain, frames;
};

static const char *name_of(const struct timeline *timeline, const struct placement *placement)
{
    return dump_load_name(placement_source(timeline, placement)->dump,
                          placement_load(timeline, placement));
}

static bool is_mark(const struct timeline *timeline, const struct placement *placement,
                    const char *name)
{
    return is_stand_in_address(placement->span.start) && placement->load != NO_INDEX &&
           strcmp(name_of(timeline, placement), name) == 0;
}

bool unhooked_calls_exist(const struct analysis *analysis)
{
    ARRAY_FOR_EACH(placement, &analysis->timeline.placements)
        if (is_mark(&analysis->timeline, placement, JITDUMP_PYTHON_HOOK_OFF) ||
            is_mark(&analysis->timeline, placement, JITDUMP_PYTHON_HOOK_ON))
            return true;
    return false;
}

static void take_mark(struct marking *marking, const struct placement *mark)
{
    const struct timeline *timeline = marking->timeline;
    struct outage *last = marking->outages.count ? ARRAY_LAST(&marking->outages) : NULL;
    last = last && last->process == mark->layer ? last : NULL;
    bool begins = is_mark(timeline, mark, JITDUMP_PYTHON_HOOK_OFF);
    bool ends = is_mark(timeline, mark, JITDUMP_PYTHON_HOOK_ON);
    bool ends_alone = is_mark(timeline, mark, JITDUMP_PYTHON_HOOK_ON_ALONE);
    bool is_open = last && last->until == UINT64_MAX;
    if (is_open && (begins || ends || ends_alone)) {
        last->until = mark->span.time;
        last->ended_alone = ends_alone;
    }
    if (!begins && (is_open || !ends))
        return;
    const struct dump *dump = placement_source(timeline, mark)->dump;
    struct outage next = {
        .process = mark->layer,
        .from = mark->span.time,
        .until = begins ? UINT64_MAX : mark->span.time,
        .marker = mark->span.start - JITDUMP_STAND_IN_BASE + 1,
        .thread = begins ? dump_load_thread(dump, placement_load(timeline, mark)) : 0,
        .last_of_another = NO_INDEX,
    };
    if (last && !last->ended_alone)
        next.last_of_another = last->thread == next.thread ? last->last_of_another
                                                           : (uint32_t)marking->outages.count - 1;
    *ARRAY_PUSH(&marking->outages) = next;
}

/* The latest that can have cost the thread a frame, or NULL. A forked child keeps its stack. */
static const struct outage *find_outage(const struct marking *marking, uint32_t process,
                                        uint32_t thread, uint64_t time)
{
    const struct outage *all = marking->outages.items;
    const struct process *processes = marking->timeline->scan->processes.list.items;
    for (; process != NO_INDEX;
         time = processes[process].birth, process = processes[process].parent) {
        size_t count = COUNT_PASSING(marking->outages.count, i,
                                     all[i].process < process ||
                                         (all[i].process == process && all[i].from <= time));
        const struct outage *last = count ? &all[count - 1] : NULL;
        if (!last || last->process != process)
            continue;
        if (last->ended_alone && last->until <= time)
            return NULL;
        if (last->thread != thread)
            return last;
        return last->last_of_another == NO_INDEX ? NULL : &all[last->last_of_another];
    }
    return NULL;
}

/* Reads the chain, and its Python frames from the outermost. Returns where the innermost is. */
static size_t read_chain(struct marking *marking, const struct sample_walk *walk)
{
    marking->chain.count = marking->frames.count = 0;
    for (struct cursor chain = walk->fields.callchain; chain.left;)
        *ARRAY_PUSH(&marking->chain) = cursor_u64(&chain);
    const struct address_filter *filter = &marking->timeline->layers.items[walk->process].filter;
    size_t innermost = 0;
    for (size_t i = marking->chain.count; i-- > 1;) {
        uint64_t address = marking->chain.items[i];
        if (marking->chain.items[i - 1] >= PERFDATA_CONTEXT_MIN ||
            !address_filter_passes(filter, address))
            continue; /* a trampoline that is the leaf has no callee yet */
        struct finding found =
            timeline_find(marking->timeline, walk->process, address - 1, walk->time);
        if (found.content != CONTENT_FUNCTION ||
            !text_starts_with(name_of(marking->timeline, found.placement), JITDUMP_PYTHON_PREFIX))
            continue;
        *ARRAY_PUSH(&marking->frames) = address;
        innermost = i;
    }
    return innermost;
}

static struct suspects *suspects_of(struct marking *marking, const struct sample_walk *walk)
{
    uint64_t *number = number_map_at(&marking->threads, walk->process, walk->fields.tid);
    if (!*number) {
        *ARRAY_PUSH(&marking->suspects) = (struct suspects){0};
        *number = marking->suspects.count;
    }
    return &marking->suspects.items[*number - 1];
}

/* Samples are not quite in order, and a cut stack does not show which frames have ended. */
static bool is_innermost_suspect(const struct marking *marking, struct suspects *suspects,
                                 const struct outage *outage, uint64_t time)
{
    const addresses *frames = &marking->frames;
    bool is_cut = *ARRAY_LAST(&marking->chain) == PERFDATA_CUT_STACK_ADDRESS;
    if (time < suspects->since || (is_cut && suspects->outage != outage))
        return true;
    if (suspects->outage != outage) {
        suspects->frames.count = 0;
        ARRAY_FOR_EACH(frame, frames)
            *ARRAY_PUSH(&suspects->frames) = *frame;
        suspects->outage = outage;
        suspects->since = time;
    }
    size_t same = 0;
    while (same < frames->count && same < suspects->frames.count &&
           frames->items[same] == suspects->frames.items[same])
        same++;
    if (!is_cut && same < suspects->frames.count) {
        suspects->frames.count = same;
        suspects->since = time;
    }
    return frames->count <= suspects->frames.count;
}

/* Puts the marker in `chain`, or returns false. */
static bool mark_sample(struct marking *marking, const struct sample_walk *walk)
{
    const struct outage *outage = find_outage(marking, walk->process, walk->fields.tid, walk->time);
    size_t innermost = outage ? read_chain(marking, walk) : 0;
    if (!innermost)
        return false;
    bool is_during = outage->process == walk->process && walk->time < outage->until;
    if (!is_during &&
        !is_innermost_suspect(marking, suspects_of(marking, walk), outage, walk->time))
        return false;
    addresses *chain = &marking->chain;
    ARRAY_PUSH(chain);
    memmove(&chain->items[innermost + 1], &chain->items[innermost],
            (chain->count - 1 - innermost) * sizeof *chain->items);
    chain->items[innermost] = outage->marker;
    return true;
}

static void insert(struct rewriter *rewriter, const struct scan *scan, const void *analysis)
{
    struct marking marking = {.timeline = &((const struct analysis *)analysis)->timeline};
    ARRAY_FOR_EACH(placement, &marking.timeline->placements)
        take_mark(&marking, placement);
    struct buffer record = {.swap = scan->recording.swap};
    struct sample_walk walk =
        sample_walk_begin(scan, 0, scan->recording.end, NULL, rewriter->sink.error);
    while (sample_walk_next(&walk)) {
        if (walk.process == NO_INDEX || !mark_sample(&marking, &walk))
            continue;
        unwound_append_sample(&scan->recording, &walk.record, UNWIND_SOME_SAMPLES,
                              marking.chain.items, marking.chain.count, &record);
        rewriter_copy_until(rewriter, walk.record.position);
        rewriter_skip(rewriter, walk.record.size);
        rewriter_insert(rewriter, &record);
    }
    rewriter->sink.failed |= !sample_walk_end(&walk);
    ARRAY_FOR_EACH(suspects, &marking.suspects)
        free(suspects->frames.items);
    free(marking.suspects.items);
    free(marking.outages.items);
    free(marking.chain.items);
    free(marking.frames.items);
    number_map_free(&marking.threads);
    free(record.items);
}

bool unhooked_calls_mark(const char *path, struct error *error)
{
    struct analysis analysis;
    bool ok = analysis_open(&analysis, &(struct analysis_options){.input = path}, error) &&
              replace_recording(&analysis.scan, path,
                                &(struct changes){.insert = insert, .context = &analysis}, error);
    analysis_close(&analysis);
    return ok;
}
