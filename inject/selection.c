#include "inject/selection.h"

#include <elf.h>
#include <inttypes.h>

#include "analysis/target.h"
#include "analysis/warning_kinds.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "inject/finder.h"
#include "inject/selection_all.h"

#define MOST_WORDS (PERFDATA_MAX_RECORD_SIZE / sizeof(uint32_t) + 1)

/* The last call chain, and the times at which none of its frames needs a further use. */
struct last_chain {
    uint32_t process;
    uint64_t from;
    uint64_t until;
    size_t size;
    uint8_t bytes[PERFDATA_MAX_RECORD_SIZE + 1]; /* the chain is at their end */
};

/* One thread's share of the work. */
struct selector {
    struct analysis *analysis;
    struct selection part;
    word_filter *filter_words;
    uint64_t return_address_mask;
    struct finder finder;
    struct last_chain last_chain;
    uint64_t hits[MOST_WORDS];
};

struct selectors {
    struct analysis *analysis;
    bool takes_all;
    struct selector *by_worker[PARALLEL_MAX_WORKERS];
};

static void count_leaf(struct selector *selector, uint64_t address, struct tally *tally)
{
    struct finder *finder = &selector->finder;
    struct remembered *found = finder_find(finder, address);
    if (found->content == CONTENT_FUNCTION || found->content == CONTENT_MAP_ENTRY) {
        found->use.samples++;
        tally->named++;
    }
    if (found->file != NO_INDEX)
        selector->part.file_is_sampled[found->file] = true;
    tally->named_earlier += found->content == CONTENT_IMAGE;
    tally->unnamed += found->content == CONTENT_UNNAMED;
    tally->in_doubt += found->is_in_doubt;
}

static const struct address_filter *filter_of(const struct selector *selector)
{
    return &selector->analysis->timeline.layers.items[selector->finder.process].filter;
}

static size_t filter_words(struct selector *selector, struct cursor words, size_t word_size,
                           uint64_t mask)
{
    const struct address_filter *filter = filter_of(selector);
    if (word_size == sizeof(uint64_t) && !words.swap)
        return selector->filter_words(filter, words.next, words.left / word_size, mask,
                                      selector->hits);
    size_t count = 0;
    while (words.left >= word_size) {
        uint64_t word = word_size == sizeof word ? cursor_u64(&words) & mask : cursor_u32(&words);
        selector->hits[count] = word;
        count += address_filter_passes(filter, word);
    }
    return count;
}

static void touch_addresses(struct selector *selector, struct cursor words)
{
    size_t count = words.left ? filter_words(selector, words, sizeof(uint64_t), UINT64_MAX) : 0;
    for (size_t i = 0; i < count; i++)
        finder_touch(&selector->finder, selector->hits[i]);
}

static inline void touch_frame(struct selector *selector, uint64_t address)
{
    struct last_chain *last = &selector->last_chain;
    const struct settled_page *known = finder_touch(&selector->finder, address);
    last->from = max_u64(last->from, known->from);
    last->until = min_u64(last->until, known->until);
}

/* The outer frames are mostly those of the sample before, and are passed over. */
static void touch_callchain(struct selector *selector, struct cursor chain, uint64_t leaf)
{
    const size_t word = sizeof(uint64_t);
    struct finder *finder = &selector->finder;
    struct last_chain *last = &selector->last_chain;
    if (last->process != finder->process || finder->time < last->from ||
        finder->time >= last->until) {
        last->process = finder->process;
        last->from = last->size = 0;
        last->until = UINT64_MAX;
    }
    uint8_t *kept = last->bytes + sizeof last->bytes - chain.left;
    size_t surely_new = (size_t)saturating_subtract(chain.left, last->size);
    last->size = chain.left;
    while (chain.left > surely_new &&
           memcmp(chain.next + chain.left - word, kept + chain.left - word, word) == 0)
        chain.left -= word;
    memcpy(kept, chain.next, chain.left);
    size_t count = filter_words(selector, chain, word, UINT64_MAX);
    finder_prefetch(finder, selector->hits, count);
    for (size_t i = 0; i < count; i++) {
        /* perf looks up a return address, and a report the call before it. */
        touch_frame(selector, selector->hits[i]);
        if (finder_may_differ_before(finder, selector->hits[i]) && selector->hits[i] != leaf)
            touch_frame(selector, selector->hits[i] - 1);
    }
}

/* Any word may be a return address, and an unwinder looks up the byte before it. */
static void touch_return_addresses(struct selector *selector, struct cursor words, size_t word_size)
{
    size_t count =
        words.left ? filter_words(selector, words, word_size, selector->return_address_mask) : 0;
    for (size_t i = 0; i < count; i++) {
        finder_touch(&selector->finder, selector->hits[i]);
        if (finder_may_differ_before(&selector->finder, selector->hits[i]))
            finder_touch(&selector->finder, selector->hits[i] - 1);
    }
}

/* perf may look up any word of a sample, which is more than the frames of its stack. */
static void touch_sample(struct selector *selector, const struct sample *sample)
{
    if (sample->address)
        touch_addresses(selector, cursor_over(&sample->address, sizeof sample->address, false));
    if (sample->callchain.left)
        touch_callchain(selector, sample->callchain, sample->ip);
    /* The flags among these words match no function, or only cost it an image. */
    touch_addresses(selector, sample->branches);
    touch_return_addresses(selector, sample->registers, sizeof(uint64_t));
    touch_return_addresses(selector, sample->stack,
                           sample->registers_abi == PERFDATA_REGS_ABI_32 ? sizeof(uint32_t)
                                                                         : sizeof(uint64_t));
}

static void select_sample(struct selector *selector, const struct sample_walk *walk)
{
    struct finder *finder = &selector->finder;
    finder->process = walk->process;
    finder->tid = walk->fields.tid;
    finder->time = walk->time;
    struct tally *tally = &selector->part.by_process[walk->process];
    tally->all++;
    selector->part.longest_chain =
        max_u64(selector->part.longest_chain, walk->fields.callchain.left / sizeof(uint64_t));
    bool has_code = filter_of(selector)->count;
    if (has_code)
        touch_sample(selector, &walk->fields);
    if (walk->space == walk->process)
        count_leaf(selector, walk->fields.ip, tally);
    if (!has_code || !walk->deferred_chain.left)
        return;
    /* We look these frames up as of the sample, and perf does as of their own record. */
    touch_callchain(selector, walk->deferred_chain, walk->fields.ip);
    finder->time = walk->deferred_time;
    touch_callchain(selector, walk->deferred_chain, walk->fields.ip);
}

static void begin_selection(struct selection *selection, const struct selectors *selectors)
{
    const struct processes *processes = &selectors->analysis->scan.processes;
    *selection = (struct selection){
        .by_process = memory_zeroed(processes->list.count + 1, sizeof(struct tally)),
        .file_is_sampled = memory_zeroed(processes->files.list.count + 1, sizeof(bool)),
    };
    if (!selectors->takes_all)
        inherited_begin(&selection->inherited, &selectors->analysis->timeline);
}

static struct selector *create_selector(const struct selectors *selectors)
{
    struct analysis *analysis = selectors->analysis;
    struct selector *selector = memory_for_lookups(1, sizeof *selector);
    const char *architecture = recording_architecture(&analysis->scan.recording);
    selector->analysis = analysis;
    selector->filter_words = filter_words_vector() ? filter_words_vector() : filter_words_scalar;
    selector->return_address_mask = target_of_architecture(architecture).machine == EM_AARCH64
                                        ? AARCH64_ADDRESS_MASK
                                        : UINT64_MAX;
    selector->finder.timeline = &analysis->timeline;
    selector->finder.uses = &selector->part.uses;
    selector->finder.inherited = &selector->part.inherited;
    begin_selection(&selector->part, selectors);
    return selector;
}

static bool select_slice(void *context, size_t worker, size_t slice, struct error *error)
{
    struct selectors *selectors = context;
    const struct scan *scan = &selectors->analysis->scan;
    if (!selectors->by_worker[worker])
        selectors->by_worker[worker] = create_selector(selectors);
    struct selector *selector = selectors->by_worker[worker];
    struct sample_walk walk = sample_walk_slice(scan, slice, &selectors->analysis->warnings, error);
    while (sample_walk_next(&walk))
        if (walk.process != NO_INDEX)
            select_sample(selector, &walk);
    return sample_walk_end(&walk);
}

static bool run_job(void *context, size_t worker, size_t job, struct error *error)
{
    const struct selectors *selectors = context;
    if (job)
        return select_slice(context, worker, job - 1, error);
    analysis_prepare_lines(selectors->analysis);
    return true;
}

static void add_tally(struct tally *sum, const struct tally *part)
{
    sum->all += part->all;
    sum->named += part->named;
    sum->named_earlier += part->named_earlier;
    sum->unnamed += part->unnamed;
    sum->in_doubt += part->in_doubt;
}

static void take_part(struct selection *selection, struct selection *part,
                      const struct processes *processes)
{
    uses_merge(&selection->uses, &part->uses);
    inherited_merge(&selection->inherited, &part->inherited);
    for (size_t i = 0; i < processes->list.count; i++) {
        add_tally(&selection->by_process[i], &part->by_process[i]);
        add_tally(&selection->total, &part->by_process[i]);
    }
    for (size_t i = 0; i < processes->files.list.count; i++)
        selection->file_is_sampled[i] |= part->file_is_sampled[i];
    selection->longest_chain = max_u64(selection->longest_chain, part->longest_chain);
    selection_free(part);
}

bool selection_run(struct selection *selection, struct analysis *analysis, bool takes_all,
                   struct error *error)
{
    const struct scan *scan = &analysis->scan;
    struct selectors selectors = {.analysis = analysis, .takes_all = takes_all};
    begin_selection(selection, &selectors);
    progress_begin("looking up samples", scan->recording.end);
    bool ok = parallel_run(run_job, &selectors, scan->recording.slices.count, error);
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++) {
        if (!selectors.by_worker[i])
            continue;
        finder_finish(&selectors.by_worker[i]->finder);
        take_part(selection, &selectors.by_worker[i]->part, &scan->processes);
        free(selectors.by_worker[i]);
    }
    selection->total.all = scan->sample_count;
    if (selection->total.in_doubt)
        warnings_add(&analysis->warnings, &warning_samples_in_doubt, scan->recording.name,
                     NO_OFFSET, "%" PRIu64 " samples at reused addresses are in doubt",
                     selection->total.in_doubt);
    inherited_add_stand_ins(&selection->inherited, &selection->uses);
    if (ok && takes_all)
        selection_add_all(&selection->uses, analysis);
    return ok;
}

void selection_free(struct selection *selection)
{
    uses_free(&selection->uses);
    inherited_free(&selection->inherited);
    free(selection->by_process);
    free(selection->file_is_sampled);
}
