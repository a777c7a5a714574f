#include "inspect/diagnosis.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "jitdump/warning_kinds.h"
#include "native/build_id_cache.h"
#include "perfdata/event_names.h"
#include "unwind/unwinder.h"

#define CACHE_SIZE 16384u

/* What else an address can be, numbered after the causes. */
#define NAMED CAUSE_COUNT
#define NOT_GENERATED (CAUSE_COUNT + 1)

enum presence {
    PRESENCE_UNKNOWN,
    PRESENT,
    ABSENT,
};

struct process_state {
    /* Why generated code that no dump describes has no name here. */
    enum cause cause;
    const char *file;
    const struct runtime *runtime;
    bool has_perf_map;
    bool is_injected;
    uint64_t samples;
    uint32_t diagnosis; /* its index plus one, or 0 */
};

/* Of one address in one process, for a span of time. */
struct judgement {
    uint64_t address;
    uint64_t from, until;
    uint32_t process;
    unsigned cause;
    const char *file;
};

struct doctor {
    const struct analysis *analysis;
    const struct processes *processes;
    struct diagnosis *diagnosis;
    struct unwinder *unwinder;
    struct process_state *states;
    struct number_map images; /* an enum presence, by mapped file */
    struct judgement *cache;
};

static enum cause cause_for_source(const struct source *source)
{
    if (source->state != SOURCE_USED)
        return source->state == SOURCE_MISSING   ? CAUSE_DUMP_MISSING
               : source->state == SOURCE_REFUSED ? CAUSE_DUMP_REFUSED
                                                 : CAUSE_DUMP_STALE;
    const struct warnings *found = &source->dump->warnings;
    if (warnings_count(found, &warning_cut_tail) || warnings_count(found, &warning_cut_gzip))
        return CAUSE_DUMP_CUT;
    if (warnings_count(found, &warning_hole) || warnings_count(found, &warning_damaged_bytes) ||
        warnings_count(found, &warning_invalid_record))
        return CAUSE_DUMP_DAMAGED;
    return CAUSE_NEVER_LOGGED;
}

/* A process may have several dumps, and has its parent's. Any that is not whole gets the blame. */
static void blame(struct process_state *state, enum cause cause, const char *file)
{
    if (cause != CAUSE_NO_MARKER &&
        (state->cause == CAUSE_NO_MARKER || state->cause == CAUSE_NEVER_LOGGED)) {
        state->cause = cause;
        state->file = file;
    }
}

static void prepare_states(struct doctor *doctor)
{
    const struct processes *processes = doctor->processes;
    const struct sources *sources = &doctor->analysis->sources;
    for (size_t i = 0; i < processes->list.count; i++)
        doctor->states[i].cause = CAUSE_NO_MARKER;
    ARRAY_FOR_EACH(claim, &sources->list) {
        const struct source *source = source_owner(sources, claim);
        if (claim->process != NO_INDEX && claim->state == SOURCE_PERF_MAP)
            doctor->states[claim->process].has_perf_map = true;
        else if (claim->process != NO_INDEX)
            blame(&doctor->states[claim->process], cause_for_source(source),
                  source->dump ? source->dump->path : source->path);
    }
    for (size_t i = 0; i < processes->list.count; i++) {
        const struct process *process = &processes->list.items[i];
        struct process_state *state = &doctor->states[i];
        state->runtime = runtime_of_process(processes, process);
        for (size_t j = 0; j < process->mapping_count; j++) {
            const struct mapping *mapping = &processes->mappings.items[process->first_mapping + j];
            state->has_perf_map |= mapping_shows_map_entry(processes, mapping);
            state->is_injected |=
                mapping->kind == MEMORY_IMAGE && !mapping_shows_map_entry(processes, mapping);
        }
        if (process->parent != NO_INDEX) {
            const struct process_state *parent = &doctor->states[process->parent];
            blame(state, parent->cause, parent->file);
            state->runtime = state->runtime->name ? state->runtime : parent->runtime;
        }
        /* Injecting removes the marker of a dump that it used. */
        if (state->is_injected || (state->has_perf_map && state->runtime->has_only_perf_map))
            blame(state, CAUSE_NEVER_LOGGED, state->file);
    }
}

/* perf looks in its build-id cache too, where an image has a folder named by its path. */
static bool image_exists(struct doctor *doctor, const struct mapping *mapping)
{
    uint64_t *known = number_map_at(&doctor->images, mapping->file, 0);
    if (*known == PRESENCE_UNKNOWN) {
        const char *path = mapping_file(doctor->processes, mapping)->path;
        *known = access(path, R_OK) == 0 || build_id_cache_has(path) ? PRESENT : ABSENT;
    }
    return *known == PRESENT;
}

/* V8 logs builtins too, but they lie in its own program, where perf names them anyway. */
static bool lies_in_program(const struct doctor *doctor, const struct mapping *mapping)
{
    return mapping && !memory_is_generated(mapping->kind) &&
           !text_ends_with(mapping_file(doctor->processes, mapping)->path, "(deleted)");
}

static unsigned cause_of(struct doctor *doctor, const struct finding *finding,
                         const struct process_state *state, const char **file)
{
    const struct mapping *mapping = finding->mapping;
    if (mapping && mapping->kind == MEMORY_IMAGE && finding->content != CONTENT_NOTHING) {
        *file = mapping_file(doctor->processes, mapping)->path;
        return image_exists(doctor, mapping) ? NAMED : CAUSE_IMAGE_MISSING;
    }
    switch (finding->content) {
    case CONTENT_FUNCTION:
        *file = placement_source(&doctor->analysis->timeline, finding->placement)->dump->path;
        return lies_in_program(doctor, mapping) ? NOT_GENERATED : CAUSE_NOT_INJECTED;
    case CONTENT_MAP_ENTRY:
        return NAMED;
    case CONTENT_UNNAMED:
        if (finding->verdict == VERDICT_AMBIGUOUS)
            return CAUSE_IN_DOUBT;
        *file = state->file;
        return state->cause;
    default:
        return mapping ? NOT_GENERATED : CAUSE_NO_MAPPING;
    }
}

static const struct judgement *look_up(struct doctor *doctor, uint32_t process, uint64_t address,
                                       uint64_t time)
{
    struct judgement *judgement = &doctor->cache[hash_word(process, address) % CACHE_SIZE];
    if (judgement->address != address || judgement->process != process || time < judgement->from ||
        time >= judgement->until) {
        struct finding finding = timeline_find(&doctor->analysis->timeline, process, address, time);
        *judgement = (struct judgement){.address = address,
                                        .from = finding.bounds.from,
                                        .until = finding.bounds.until,
                                        .process = process};
        judgement->cause = cause_of(doctor, &finding, &doctor->states[process], &judgement->file);
    }
    return judgement;
}

static struct process_diagnosis *diagnosis_of(struct doctor *doctor, uint32_t process)
{
    struct process_state *state = &doctor->states[process];
    if (!state->diagnosis) {
        *ARRAY_PUSH(&doctor->diagnosis->processes) = (struct process_diagnosis){
            .pid = doctor->processes->list.items[process].pid,
            .command = doctor->processes->list.items[process].command,
            .runtime = state->runtime,
            .all = doctor->processes,
            .process = &doctor->processes->list.items[process],
            .is_injected = state->is_injected,
        };
        state->diagnosis = (uint32_t)doctor->diagnosis->processes.count;
    }
    return &doctor->diagnosis->processes.items[state->diagnosis - 1];
}

/* `seen` has a bit for each cause in this sample so far, so that each counts once. */
static void count_frame(struct doctor *doctor, const struct sample_walk *sample,
                        const struct stack_frame *frame, uint64_t count, unsigned *seen)
{
    const struct judgement *judgement = look_up(doctor, frame->space, frame->address, sample->time);
    bool is_leaf = frame == sample->frames.items;
    /* A broken chain leads to such addresses. To the sampler, 0 is no known place. */
    if (judgement->cause == CAUSE_NO_MAPPING && (!is_leaf || !frame->address))
        return;
    bool is_new = !(*seen >> judgement->cause & 1);
    *seen |= 1u << judgement->cause;
    if (!is_new || judgement->cause >= CAUSE_COUNT)
        return;
    struct unnamed *unnamed = &diagnosis_of(doctor, judgement->process)->by_cause[judgement->cause];
    if (!unnamed->samples && !unnamed->caller_samples)
        *unnamed = (struct unnamed){.first_address = frame->address + frame->follows_call,
                                    .file = judgement->file};
    unnamed->samples += is_leaf ? count : 0;
    unnamed->caller_samples += is_leaf ? 0 : count;
}

static void count_sample(struct doctor *doctor, struct sample_walk *sample)
{
    unsigned seen = 0;
    uint32_t process = sample->process;
    const struct recording *recording = &doctor->analysis->scan.recording;
    const struct event *event = &recording->events.list.items[sample->fields.event];
    uint64_t count = event_counts_wall_time(event, recording->swap)
                         ? event_samples_in(event, sample->weight)
                         : 1;
    doctor->diagnosis->samples += count - 1; /* the scan has counted it once */
    doctor->states[process].samples += count;
    unwinder_read_frames(doctor->unwinder, sample);
    ARRAY_FOR_EACH(frame, &sample->frames)
        if (frame->space == process)
            count_frame(doctor, sample, frame, count, &seen);
    if (seen & ~(1u << NOT_GENERATED | 1u << CAUSE_NO_MAPPING))
        doctor->diagnosis->generated_samples += count;
    doctor->diagnosis->has_copied_stacks |= sample->fields.stack.left != 0;
    if (seen & ((1u << CAUSE_COUNT) - 1)) {
        doctor->diagnosis->unnamed_samples += count;
        diagnosis_of(doctor, process)->unnamed_samples += count;
    }
}

static bool count_samples(struct doctor *doctor, struct error *error)
{
    const struct scan *scan = &doctor->analysis->scan;
    struct sample_walk walk = sample_walk_begin(scan, 0, scan->recording.end, NULL, error);
    /* What is wrong with native files is for a report to say. */
    struct warnings unsaid = {0};
    struct naming_options naming = {0};
    struct sites sites;
    sites_init(&sites, doctor->analysis, &naming, &unsaid);
    doctor->unwinder = unwinder_create(&sites);
    while (sample_walk_next(&walk))
        if (walk.process != NO_INDEX)
            count_sample(doctor, &walk);
    unwinders_finish(&doctor->unwinder, 1);
    sites_free(&sites);
    warnings_free(&unsaid);
    return sample_walk_end(&walk);
}

static int compare_diagnoses(const void *first, const void *second)
{
    const struct process_diagnosis *a = first;
    const struct process_diagnosis *b = second;
    return a->unnamed_samples != b->unnamed_samples
               ? COMPARE(b->unnamed_samples, a->unnamed_samples)
               : COMPARE(a->pid, b->pid);
}

bool diagnose(struct diagnosis *diagnosis, const struct analysis *analysis, struct error *error)
{
    const struct processes *processes = &analysis->scan.processes;
    *diagnosis = (struct diagnosis){.samples = analysis->scan.sample_count};
    struct doctor doctor = {
        .analysis = analysis,
        .processes = processes,
        .diagnosis = diagnosis,
        .states = memory_zeroed(processes->list.count, sizeof *doctor.states),
        .cache = memory_zeroed(CACHE_SIZE, sizeof *doctor.cache),
    };
    prepare_states(&doctor);
    bool ok = count_samples(&doctor, error);
    for (size_t i = 0; i < processes->list.count; i++) {
        const struct process_state *state = &doctor.states[i];
        if (state->diagnosis)
            diagnosis->processes.items[state->diagnosis - 1].samples = state->samples;
    }
    ARRAY_SORT(&diagnosis->processes, compare_diagnoses);
    number_map_free(&doctor.images);
    free(doctor.states);
    free(doctor.cache);
    return ok;
}
