#include "perfdata/event_names.h"

#include <inttypes.h>

#define TYPE_HARDWARE 0u
#define TYPE_CACHE 3u
#define SOFTWARE_TASK_CLOCK 1u

static const char *described_name(const struct recording *recording, uint32_t event)
{
    struct cursor feature = recording_feature(recording, PERFDATA_FEATURE_EVENT_DESC);
    uint32_t count = cursor_u32(&feature);
    uint32_t attr_size = cursor_u32(&feature);
    for (uint32_t i = 0; i < count && !feature.overrun; i++) {
        cursor_take(&feature, attr_size);
        uint32_t id_count = cursor_u32(&feature);
        struct cursor name = cursor_slice(&feature, cursor_u32(&feature), 1);
        struct cursor ids = cursor_slice(&feature, id_count, sizeof(uint64_t));
        if ((ids.left ? events_find(&recording->events, cursor_u64(&ids)) : i) == event)
            return cursor_string(&name);
    }
    return "";
}

char *event_name(const struct recording *recording, uint32_t event)
{
    const struct event *attr = &recording->events.list.items[event];
    const char *name = described_name(recording, event);
    if (*name)
        return string_copy(name);
    if (event_is_clock(attr))
        return string_copy(attr->config == SOFTWARE_TASK_CLOCK ? "task-clock" : "cpu-clock");
    if (attr->type == TYPE_HARDWARE && attr->config <= 1)
        return string_copy(attr->config ? "instructions" : "cycles");
    return string_format("event-%" PRIu32 "-0x%" PRIx64, attr->type, attr->config);
}

bool event_is_clock(const struct event *event)
{
    return event->type == PERFDATA_TYPE_SOFTWARE &&
           (event->config == PERFDATA_SOFTWARE_CPU_CLOCK || event->config == SOFTWARE_TASK_CLOCK);
}

bool event_has_fixed_number(const struct event *event)
{
    return event->type == TYPE_HARDWARE || event->type == PERFDATA_TYPE_SOFTWARE ||
           event->type == TYPE_CACHE;
}

bool event_excludes_kernel(const struct event *event, bool swap)
{
    const size_t flag = PERFDATA_FLAG_EXCLUDE_KERNEL;
    return event->attr.items[offsetof(struct perfdata_attr, flags) + flag / 8] &
           PERFDATA_FLAG_MASK(flag, HOST_IS_BIG_ENDIAN != swap);
}

bool event_has_states(const struct event *event, bool swap)
{
    struct cursor attr = cursor_over(event->attr.items, event->attr.count, swap);
    cursor_take(&attr, offsetof(struct perfdata_attr, config1));
    return event->type == PERFDATA_TYPE_SOFTWARE && event->sample_type & PERFDATA_SAMPLE_CGROUP &&
           cursor_u64(&attr) == PERFDATA_SAMPLER_MAGIC;
}

bool event_counts_wall_time(const struct event *event, bool swap)
{
    struct cursor attr = cursor_over(event->attr.items, event->attr.count, swap);
    cursor_take(&attr, offsetof(struct perfdata_attr, wakeup_events));
    return event_has_states(event, swap) && cursor_u32(&attr) == PERFDATA_SAMPLER_WALL_CLOCK;
}

uint64_t event_samples_in(const struct event *event, uint64_t weight)
{
    uint64_t period = event->period;
    uint64_t samples = period ? saturating_add(weight, period / 2) / period : 1;
    return min_u64(max_u64(samples, 1), UINT32_MAX);
}
