#include "report/gathering.h"

#include "perfdata/event_names.h"
#include "report/choice.h"

enum thread_verdict {
    THREAD_UNJUDGED,
    THREAD_LEFT_OUT,
    THREAD_TAKEN,
    THREAD_TAKEN_AND_WAITING
};

/* `verdicts` remembers the answers. */
static enum thread_verdict judge_thread(const struct gathering *gathering,
                                        const struct thread_key *key, struct number_map *verdicts)
{
    const struct sample_choice *choice = gathering->choice;
    if (!choice->processes.list.count && !choice->threads.list.count &&
        !choice->states.list.count && !choice->has_time)
        return THREAD_TAKEN;
    uint64_t *verdict = thread_key_entry(verdicts, key);
    if (*verdict == THREAD_UNJUDGED) {
        const struct recording *recording = &gathering->scan->recording;
        struct profile scratch;
        profile_init(&scratch);
        scratch.has_waits = event_counts_wall_time(&recording->events.list.items[gathering->event],
                                                   recording->swap);
        struct thread thread =
            thread_describe(key, gathering->scan, gathering->inventory, &scratch);
        *verdict = !choice_takes(choice, &scratch, &thread) ? THREAD_LEFT_OUT
                   : thread.is_waiting && choice->has_time  ? THREAD_TAKEN_AND_WAITING
                                                            : THREAD_TAKEN;
        profile_free(&scratch);
    }
    return (enum thread_verdict)(*verdict);
}

/* A wait lasts from its sample's time. Cuts it to the chosen time, unless it has none of that. */
static bool cut_wait(const struct gathering *gathering, struct gathered_sample *wait)
{
    uint64_t start = (uint64_t)scan_elapsed(gathering->scan, wait->time);
    uint64_t from = max_u64(start, (uint64_t)gathering->choice->from);
    uint64_t until =
        min_u64(saturating_add(start, wait->weight), (uint64_t)gathering->choice->until);
    if (from >= until)
        return false;
    wait->time += from - start;
    wait->weight = until - from;
    return true;
}

bool gather_slice(struct gathering *gathering, size_t worker, size_t slice,
                  struct gathered_slice *out, struct error *error)
{
    const struct scan *scan = gathering->scan;
    if (!gathering->finders[worker]) {
        gathering->finders[worker] = spot_finder_create(gathering->spots);
        gathering->unwinders[worker] = unwinder_create(gathering->sites);
    }
    bool has_states = event_has_states(&scan->recording.events.list.items[gathering->event],
                                       scan->recording.swap);
    struct number_map verdicts = {0};
    /* A copy, since the next slice's lies in the same line of the CPUs' caches. */
    struct gathered_slice result = *out;
    result.samples.count = result.frames.count = 0;
    struct sample_walk walk = sample_walk_slice(scan, slice, gathering->warnings, error);
    while (sample_walk_next(&walk)) {
        if (walk.fields.event != gathering->event)
            continue;
        struct gathered_sample *sample = ARRAY_PUSH(&result.samples);
        *sample = (struct gathered_sample){
            .thread = thread_key_of(&walk, gathering->inventory, has_states),
            .time = walk.time,
            .weight = walk.weight,
        };
        enum thread_verdict verdict = judge_thread(gathering, &sample->thread, &verdicts);
        if (verdict == THREAD_LEFT_OUT ||
            !(verdict == THREAD_TAKEN_AND_WAITING
                  ? cut_wait(gathering, sample)
                  : choice_takes_time(gathering->choice, scan_elapsed(scan, walk.time))))
            continue;
        unwinder_read_frames(gathering->unwinders[worker], &walk);
        ARRAY_RESERVE(&result.frames, walk.frames.count);
        sample->is_in_doubt = spots_find(gathering->finders[worker], &walk, (uint32_t)slice,
                                         result.frames.items + result.frames.count);
        sample->is_cut = walk.is_cut;
        sample->frame_count = walk.frames.count & ((1u << 30) - 1);
        result.frames.count += walk.frames.count;
        if (sample->weight < walk.weight) {
            struct gathered_sample rest = {.thread = sample->thread,
                                           .weight = walk.weight - sample->weight};
            *ARRAY_PUSH(&result.samples) = rest;
        }
    }
    *out = result;
    number_map_free(&verdicts);
    return sample_walk_end(&walk);
}

void gathering_finish(struct gathering *gathering)
{
    unwinders_finish(gathering->unwinders, PARALLEL_MAX_WORKERS);
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++)
        free(gathering->finders[i]);
}
