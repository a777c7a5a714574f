#include "inject/selection.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "base/progress.h"
#include "inject/warning_kinds.h"

#define CACHE_BITS 14u
#define MOST_WORDS (PERFDATA_MAX_RECORD_SIZE / sizeof(uint32_t) + 1)
/* aarch64 may sign a return address in its top bits. */
#define AARCH64_ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

enum outcome {
    OUTCOME_NATIVE,
    OUTCOME_NAMED,
    OUTCOME_NAMED_BY_ESTIMATE, /* at a reused address */
    OUTCOME_NAMED_EARLIER,
    OUTCOME_UNNAMED,
    OUTCOME_AMBIGUOUS,
};

/* The same few thousand addresses come up again and again. */
struct cached {
    uint64_t address;
    uint64_t from;
    uint64_t duration;
    uint32_t use;
    uint32_t process;
    enum outcome outcome;
    bool may_follow_a_function;
};

/* One thread's share of the work. */
struct selector {
    struct analysis *analysis;
    struct selection part;
    word_filter *filter_words;
    uint64_t return_address_mask;
    /* Of the sample at hand: */
    uint32_t process;
    uint32_t tid;
    uint64_t time;
    struct cached cache[1u << CACHE_BITS];
    uint64_t hits[MOST_WORDS];
};

struct selectors {
    struct analysis *analysis;
    struct selector *by_worker[PARALLEL_MAX_WORKERS];
};

static enum outcome outcome_of(const struct finding *finding)
{
    const struct mapping *mapping = finding->mapping;
    if (finding->verdict == VERDICT_FUNCTION)
        return finding->placement->is_contested ? OUTCOME_NAMED_BY_ESTIMATE : OUTCOME_NAMED;
    if (finding->verdict == VERDICT_AMBIGUOUS)
        return OUTCOME_AMBIGUOUS;
    if (mapping && mapping->kind == MEMORY_IMAGE)
        return OUTCOME_NAMED_EARLIER;
    return mapping && memory_is_generated(mapping->kind) ? OUTCOME_UNNAMED : OUTCOME_NATIVE;
}

static void look_up(struct selector *selector, uint64_t address, struct cached *cached)
{
    const struct timeline *timeline = &selector->analysis->timeline;
    struct finding finding = timeline_find(timeline, selector->process, address, selector->time);
    *cached = (struct cached){
        .address = address,
        .from = finding.bounds.from,
        .duration = finding.bounds.until - finding.bounds.from,
        .use = uses_add_finding(&selector->part.uses, timeline, selector->process, selector->tid,
                                &finding),
        .process = selector->process,
        .outcome = outcome_of(&finding),
        .may_follow_a_function =
            finding.verdict != VERDICT_FUNCTION || finding.placement->span.start == address,
    };
    if (finding.mapping)
        selector->part.file_is_sampled[finding.mapping->file] = true;
}

static inline const struct cached *touch(struct selector *selector, uint64_t address)
{
    uint64_t hash = (address + ((uint64_t)selector->process << 40)) * UINT64_C(0x9e3779b97f4a7c15);
    struct cached *cached = &selector->cache[hash >> (64 - CACHE_BITS)];
    if (cached->address != address || cached->process != selector->process ||
        selector->time - cached->from >= cached->duration)
        look_up(selector, address, cached);
    return cached;
}

static void count_leaf(struct selector *selector, uint64_t address, struct tally *tally)
{
    const struct cached *cached = touch(selector, address);
    enum outcome outcome = cached->outcome;
    if (outcome == OUTCOME_NAMED || outcome == OUTCOME_NAMED_BY_ESTIMATE) {
        selector->part.uses.list.items[cached->use].samples++;
        tally->named++;
    }
    tally->named_earlier += outcome == OUTCOME_NAMED_EARLIER;
    tally->unnamed += outcome == OUTCOME_UNNAMED || outcome == OUTCOME_AMBIGUOUS;
    tally->in_doubt += outcome == OUTCOME_AMBIGUOUS ||
                       (outcome == OUTCOME_NAMED_BY_ESTIMATE &&
                        timeline_is_in_doubt(&selector->analysis->timeline, selector->process,
                                             address, selector->time));
}

static size_t filter_words(struct selector *selector, struct cursor words, size_t word_size,
                           uint64_t mask)
{
    const struct address_filter *filter =
        &selector->analysis->timeline.layers.items[selector->process].filter;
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
        touch(selector, selector->hits[i]);
}

/* Any word may be a return address, and an unwinder looks up the byte before it. */
static void touch_return_addresses(struct selector *selector, struct cursor words, size_t word_size)
{
    size_t count =
        words.left ? filter_words(selector, words, word_size, selector->return_address_mask) : 0;
    for (size_t i = 0; i < count; i++)
        if (touch(selector, selector->hits[i])->may_follow_a_function)
            touch(selector, selector->hits[i] - 1);
}

static void touch_sample(struct selector *selector, const struct sample *sample)
{
    if (sample->address)
        touch_addresses(selector, cursor_over(&sample->address, sizeof sample->address, false));
    touch_addresses(selector, sample->callchain);
    /* The flags among these words match no function, or only cost it an image. */
    touch_addresses(selector, sample->branches);
    touch_return_addresses(selector, sample->registers, sizeof(uint64_t));
    touch_return_addresses(selector, sample->stack,
                           sample->registers_abi == PERFDATA_REGS_ABI_32 ? sizeof(uint32_t)
                                                                         : sizeof(uint64_t));
}

static void select_record(struct selector *selector, const struct record *record)
{
    struct analysis *analysis = selector->analysis;
    const struct scan *scan = &analysis->scan;
    bool is_sample = record->type == PERFDATA_SAMPLE;
    struct sample sample;
    if (!(is_sample ? sample_parse : sample_parse_trailer)(&scan->recording, record, &sample)) {
        struct error place;
        recording_describe(&scan->recording, record->position,
                           "a sample is too short for its event, or has an unknown id", &place);
        warnings_add(&analysis->warnings, &warning_unreadable_sample, NULL, NO_OFFSET, "%s",
                     place.message);
        return;
    }
    selector->time = scan_sample_time(scan, record, &sample, selector->time);
    selector->tid = sample.tid;
    selector->process =
        processes_find_again(&scan->processes, selector->process, sample.pid, selector->time);
    if (selector->process == NO_INDEX)
        return;
    struct tally *tally = &selector->part.by_process[selector->process];
    tally->all += is_sample;
    if (is_sample && record_is_from_user_code(record))
        count_leaf(selector, sample.ip, tally);
    if (analysis->timeline.layers.items[selector->process].filter.count)
        touch_sample(selector, &sample);
}

static void begin_selection(struct selection *selection, const struct processes *processes)
{
    *selection = (struct selection){
        .by_process = memory_zeroed(processes->list.count + 1, sizeof(struct tally)),
        .file_is_sampled = memory_zeroed(processes->files.list.count + 1, sizeof(bool)),
    };
}

static struct selector *create_selector(struct analysis *analysis)
{
    struct selector *selector = memory_zeroed(1, sizeof *selector);
    const char *architecture = recording_architecture(&analysis->scan.recording);
    selector->analysis = analysis;
    selector->filter_words = filter_words_vector() ? filter_words_vector() : filter_words_scalar;
    selector->return_address_mask =
        strcmp(architecture, "aarch64") == 0 ? AARCH64_ADDRESS_BITS : UINT64_MAX;
    selector->process = NO_INDEX;
    begin_selection(&selector->part, &analysis->scan.processes);
    return selector;
}

static bool select_slice(void *context, size_t worker, size_t slice, struct error *error)
{
    struct selectors *selectors = context;
    const struct scan *scan = &selectors->analysis->scan;
    if (!selectors->by_worker[worker])
        selectors->by_worker[worker] = create_selector(selectors->analysis);
    struct selector *selector = selectors->by_worker[worker];
    const uint64_t *bounds = &scan->recording.slices.items[slice];
    struct walk walk = walk_begin(&scan->recording, bounds[0], bounds[1], error);
    selector->time = scan->last_time;
    for (struct record record; walk_next(&walk, &record);)
        if (record.type == PERFDATA_SAMPLE || record.type == PERFDATA_CALLCHAIN_DEFERRED)
            select_record(selector, &record);
    return walk_end(&walk);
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
    if (selection->uses.list.count) {
        uses_merge(&selection->uses, &part->uses);
    } else {
        selection->uses = part->uses;
        part->uses = (struct uses){0};
    }
    for (size_t i = 0; i < processes->list.count; i++) {
        add_tally(&selection->by_process[i], &part->by_process[i]);
        add_tally(&selection->total, &part->by_process[i]);
    }
    for (size_t i = 0; i < processes->files.list.count; i++)
        selection->file_is_sampled[i] |= part->file_is_sampled[i];
    selection_free(part);
}

bool selection_run(struct selection *selection, struct analysis *analysis, struct error *error)
{
    const struct scan *scan = &analysis->scan;
    struct selectors selectors = {.analysis = analysis};
    begin_selection(selection, &scan->processes);
    progress_begin("looking up samples", scan->recording.end);
    bool ok = parallel_run(select_slice, &selectors, scan->recording.slices.count - 1, error);
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++) {
        if (selectors.by_worker[i])
            take_part(selection, &selectors.by_worker[i]->part, &scan->processes);
        free(selectors.by_worker[i]);
    }
    selection->total.all = scan->sample_count;
    if (selection->total.in_doubt)
        warnings_add(&analysis->warnings, &warning_samples_in_doubt, scan->recording.name,
                     NO_OFFSET, "%" PRIu64 " samples at reused addresses are in doubt",
                     selection->total.in_doubt);
    return ok;
}

void selection_free(struct selection *selection)
{
    uses_free(&selection->uses);
    free(selection->by_process);
    free(selection->file_is_sampled);
}
