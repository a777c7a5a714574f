#include "report/page/ticks.h"

#include "report/page/digits.h"

#define SHORTEST_TICK 1000u
#define MOST_TICKS 65536u
#define FEWEST_TICKS 1024u
/* Above this, ticks grow longer with the number of samples, so that more samples share an entry. */
#define MANY_SAMPLES 500000u

struct tick_writer {
    const struct profile *profile;
    uint64_t period_unit, tick_length;
    struct cost *costs;     /* by stack, in the tick at hand */
    ARRAY(uint32_t) stacks; /* those that have any */
    struct cost last;
    uint64_t entry_count;
    struct buffer text;
    uint64_t long_wait_count, last_wait_time;
    struct buffer long_waits;
};

static uint64_t time_of(const struct timed_sample *sample)
{
    return sample->time > 0 ? (uint64_t)sample->time : 0;
}

/* A wait lasts from its sample's time, and any other sample is an instant. */
static uint64_t last_time_of(const struct profile *profile, const struct timed_sample *sample)
{
    bool is_wait = profile->has_waits && sample->period &&
                   profile->threads.items[profile->stacks.items[sample->stack].thread].is_waiting;
    return is_wait ? saturating_add(time_of(sample), sample->period - 1) : time_of(sample);
}

/* A power of ten, so that every stretch is one that --time can be given in a few digits. */
static uint64_t choose_tick_length(uint64_t duration, uint64_t sample_count)
{
    uint64_t most = (uint64_t)MOST_TICKS * MANY_SAMPLES / max_u64(sample_count, MANY_SAMPLES);
    uint64_t length = SHORTEST_TICK;
    while (duration / length >= max_u64(most, FEWEST_TICKS))
        length *= 10;
    return length;
}

/* One that goes on into another tick is kept whole, and the viewer cuts it. */
static void add_long_wait(struct tick_writer *writer, const struct timed_sample *sample)
{
    put_number(&writer->long_waits, time_of(sample) - writer->last_wait_time);
    put_number(&writer->long_waits, sample->stack);
    put_number(&writer->long_waits, sample->count);
    put_number(&writer->long_waits, sample->period / writer->period_unit);
    writer->last_wait_time = time_of(sample);
    writer->long_wait_count++;
}

static void add_sample(struct tick_writer *writer, const struct timed_sample *sample)
{
    if (last_time_of(writer->profile, sample) / writer->tick_length !=
        time_of(sample) / writer->tick_length) {
        add_long_wait(writer, sample);
        return;
    }
    struct cost *cost = &writer->costs[sample->stack];
    if (!cost->samples)
        *ARRAY_PUSH(&writer->stacks) = sample->stack;
    cost_add(cost, (struct cost){sample->count, sample->period});
}

/* An entry has a cost only if that differs from the one before. */
static void end_tick(struct tick_writer *writer)
{
    put_number(&writer->text, writer->stacks.count);
    ARRAY_FOR_EACH(stack, &writer->stacks) {
        struct cost cost = writer->costs[*stack];
        bool differs = cost.samples != writer->last.samples || cost.period != writer->last.period;
        put_number(&writer->text, (uint64_t)*stack * 2 + differs);
        if (differs) {
            put_number(&writer->text, cost.samples);
            put_number(&writer->text, cost.period / writer->period_unit);
        }
        writer->last = cost;
        writer->costs[*stack] = (struct cost){0};
    }
    writer->entry_count += writer->stacks.count;
    writer->stacks.count = 0;
}

uint64_t put_ticks(struct buffer *out, const struct profile *profile, uint64_t period_unit)
{
    const struct timed_sample *samples = profile->samples.items;
    size_t count = profile->samples.count;
    uint64_t first = count ? time_of(&samples[0]) : 0;
    uint64_t last = 0;
    for (size_t i = 0; i < count; i++)
        last = max_u64(last, last_time_of(profile, &samples[i]));
    uint64_t length = choose_tick_length(last - first, count);
    struct tick_writer writer = {
        .profile = profile,
        .period_unit = period_unit,
        .tick_length = length,
        .costs = memory_zeroed(profile->stacks.count + 1, sizeof(struct cost)),
    };
    size_t next = 0;
    for (uint64_t tick = first / length; tick <= last / length; tick++) {
        while (next < count && time_of(&samples[next]) / length == tick)
            add_sample(&writer, &samples[next++]);
        end_tick(&writer);
    }
    put_number(out, first / length);
    put_number(out, last / length + 1);
    put_number(out, writer.entry_count);
    buffer_bytes(out, writer.text.items, writer.text.count);
    put_number(out, writer.long_wait_count);
    buffer_bytes(out, writer.long_waits.items, writer.long_waits.count);
    free(writer.long_waits.items);
    free(writer.costs);
    free(writer.stacks.items);
    free(writer.text.items);
    return length;
}
