#include "analysis/first_reach.h"

#include "analysis/sample_walk.h"

/* Most addresses are far from any mapping that is asked about, and need no look-up. */
#define REGION_SHIFT 20u
#define REGION_SLOTS 65521u

struct reach {
    const struct processes *processes;
    uint64_t *times;
    uint32_t process;
    uint64_t time;
    bool is_near[REGION_SLOTS];
};

static void reach_address(struct reach *reach, uint64_t address)
{
    if (!reach->is_near[(address >> REGION_SHIFT) % REGION_SLOTS])
        return;
    const struct mapping *mapping =
        processes_mapping_at(reach->processes, reach->process, address, reach->time, NULL);
    if (!mapping)
        return;
    uint64_t *first = &reach->times[mapping - reach->processes->mappings.items];
    *first = min_u64(*first, reach->time);
}

static void reach_words(struct reach *reach, struct cursor words, bool are_small)
{
    while (words.left >= sizeof(uint64_t))
        reach_address(reach, are_small ? cursor_u32(&words) : cursor_u64(&words));
}

static bool reach_samples(struct reach *reach, const struct scan *scan, struct error *error)
{
    struct sample_walk walk = sample_walk_begin(scan, 0, scan->recording.end, NULL, error);
    while (sample_walk_next(&walk)) {
        if (walk.process == NO_INDEX)
            continue;
        reach->process = walk.process;
        reach->time = walk.time;
        sample_walk_read_frames(&walk, NULL, NULL);
        ARRAY_FOR_EACH(frame, &walk.frames)
            if (frame->space == walk.process)
                reach_address(reach, frame->address);
        /* Any word of a copied stack may be a return address. */
        reach_words(reach, walk.fields.registers, false);
        reach_words(reach, walk.fields.stack, walk.fields.registers_abi == PERFDATA_REGS_ABI_32);
    }
    return sample_walk_end(&walk);
}

bool first_reach_find(const struct scan *scan, const bool *is_asked, uint64_t *times,
                      struct error *error)
{
    struct reach *reach = memory_zeroed(1, sizeof *reach);
    reach->processes = &scan->processes;
    reach->times = times;
    bool asks = false;
    ARRAY_FOR_EACH(mapping, &scan->processes.mappings) {
        *times++ = NEVER_REACHED;
        if (!is_asked[mapping->file])
            continue;
        asks = true;
        uint64_t first = mapping->span.start >> REGION_SHIFT;
        uint64_t last = min_u64(mapping->span.end >> REGION_SHIFT, first + REGION_SLOTS);
        for (uint64_t region = first; region <= last; region++)
            reach->is_near[region % REGION_SLOTS] = true;
    }
    bool ok = !asks || reach_samples(reach, scan, error);
    free(reach);
    return ok;
}
