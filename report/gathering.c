#include "report/gathering.h"

#include "perfdata/event_names.h"
#include "report/choice.h"

/* `verdicts` remembers the answers: one more than each. */
static bool takes_thread(const struct gathering *gathering, const struct thread_key *key,
                         struct number_map *verdicts)
{
    const struct sample_choice *choice = gathering->choice;
    if (!choice->processes.list.count && !choice->threads.list.count && !choice->states.list.count)
        return true;
    uint64_t *verdict = thread_key_entry(verdicts, key);
    if (!*verdict) {
        struct profile scratch;
        profile_init(&scratch);
        struct thread thread =
            thread_describe(key, gathering->scan, gathering->inventory, &scratch);
        *verdict = 1u + choice_takes(choice, &scratch, &thread);
        profile_free(&scratch);
    }
    return *verdict - 1;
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
        if (!takes_thread(gathering, &sample->thread, &verdicts) ||
            !choice_takes_time(gathering->choice, scan_elapsed(scan, walk.time)))
            continue;
        unwinder_read_frames(gathering->unwinders[worker], &walk);
        ARRAY_RESERVE(&result.frames, walk.frames.count);
        sample->is_in_doubt = spots_find(gathering->finders[worker], &walk, (uint32_t)slice,
                                         result.frames.items + result.frames.count);
        sample->is_cut = walk.is_cut;
        sample->frame_count = walk.frames.count & ((1u << 30) - 1);
        result.frames.count += walk.frames.count;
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
