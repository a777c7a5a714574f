#include "record/standby/drain.h"

#include "record/deadline.h"
#include "record/standby/spares.h"

#define LARGEST_RECORD (64u << 10)

static struct perfdata_record_header header_at(const struct ring *ring, uint64_t position)
{
    return record_header_at(ring_word_at(ring, position));
}

/* Whatever led to a record from before `drained_to` is in some ring, so later ones must wait. */
static void list_records(struct drain *drain, size_t index)
{
    struct ring *ring = &drain->rings->list.items[index];
    for (uint64_t end = ring_end(ring); ring->read_to < end;) {
        struct perfdata_record_header header = header_at(ring, ring->read_to);
        uint64_t time;
        size_t at = header.type == PERFDATA_SAMPLE ? offsetof(struct perfdata_sample_start, time)
                                                   : header.size - sizeof time;
        memcpy(&time, ring_word_at(ring, ring->read_to + at), sizeof time);
        if (time > drain->drained_to)
            return;
        *ARRAY_PUSH(&drain->by_time) =
            (struct keyed){time, (uint64_t)index << 32 | (uint32_t)ring->read_to};
        ring->read_to += header.size;
    }
}

/* Whether the largest sample had no room at that time, just after those that were visited. */
static bool was_full(const struct drain *drain, const struct ring *ring, uint64_t time)
{
    bool precedes_release =
        time < drain->released_by && ring->visited_to - ring->earlier_tail <= ring->size;
    uint64_t tail = precedes_release ? ring->earlier_tail : ring->control->data_tail;
    return ring->visited_to - tail > ring->size - LARGEST_RECORD;
}

static struct moment moment_at(const struct ring *ring, uint64_t position)
{
    struct moment moment;
    memcpy(&moment.time,
           ring_word_at(ring, position + offsetof(struct perfdata_sample_start, time)),
           sizeof moment.time);
    memcpy(&moment.tid, ring_word_at(ring, position + offsetof(struct perfdata_sample_start, tid)),
           sizeof moment.tid);
    return moment;
}

/* All zeros if there is none yet. */
static struct moment next_to_visit(const struct ring *ring)
{
    for (uint64_t at = ring->visited_to; at < ring_end(ring); at += header_at(ring, at).size)
        if (header_at(ring, at).type == PERFDATA_SAMPLE)
            return moment_at(ring, at);
    return (struct moment){0};
}

static bool are_twins(const struct drain *drain, struct moment earlier, struct moment later)
{
    return earlier.tid == later.tid &&
           later.time - earlier.time < drain->rings->samples.sample_period / 2;
}

/* The two timers may change places, and a short copy may fit in a ring that is full for others. */
static bool lacks_copy(const struct drain *drain, const struct ring *copies, struct moment spare)
{
    return was_full(drain, copies, spare.time) && !are_twins(drain, copies->last_visited, spare) &&
           !are_twins(drain, spare, next_to_visit(copies));
}

static void visit_if_it_counts(struct drain *drain, uint64_t place)
{
    struct ring *ring = &drain->rings->list.items[place >> 32];
    struct record record = ring_record_at(ring, (uint32_t)place, &drain->wrapped);
    bool is_spare = ring->kind == RING_SPARES && record.type == PERFDATA_SAMPLE;
    bool is_made_good = ring->holds_copies && record.type == PERFDATA_LOST;
    ring->visited_to += record.size;
    if (record.type == PERFDATA_SAMPLE)
        ring->last_visited = moment_at(ring, (uint32_t)place);
    if (is_spare ? !lacks_copy(drain, ring + 1, ring->last_visited) : is_made_good)
        return;
    if (is_spare)
        record =
            spares_widen(&drain->rings->spares, &drain->rings->samples, &record, &drain->widened);
    drain->take(drain->context, &record);
}

bool drain_turn(struct drain *drain)
{
    uint64_t since = drain->drained_to;
    bool is_whole = true;
    drain->drained_to = deadline_in(0).time;
    drain->by_time.count = 0;
    for (size_t i = 0; i < drain->rings->list.count; i++) {
        is_whole &= ring_take(&drain->rings->list.items[i]) <= since;
        list_records(drain, i);
    }
    sort_keyed(drain->by_time.items, drain->by_time.count);
    for (size_t i = 0; is_whole && i < drain->by_time.count; i++)
        visit_if_it_counts(drain, drain->by_time.items[i].value);
    ARRAY_FOR_EACH(ring, &drain->rings->list)
        ring_release(ring);
    drain->released_by = deadline_in(0).time;
    return is_whole;
}

void drain_free(struct drain *drain)
{
    free(drain->by_time.items);
    free(drain->wrapped.items);
    free(drain->widened.items);
}
