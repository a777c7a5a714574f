#include "libjitsampler/recording.h"

#include <errno.h>
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/records.h"

#define EVENT_ID 1u
#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct feature_string {
    uint32_t size;
    char text[HOST_NAME_SIZE + 4];
};

struct features {
    struct feature_string host_name; /* how perf finds the bitmap's word size in a foreign file */
    struct feature_string arch;
    uint32_t cpu_counts[2]; /* present and online; without them, perf 7 warns */
    struct {
        uint32_t count;
        uint32_t attr_size;
        struct perfdata_attr attr;
        uint32_t id_count;
        uint32_t name_size;
        char name[16];
        uint64_t id;
    } events;
};

#define DATA_OFFSET (sizeof(struct jsmp_file_start) + sizeof(struct features))
#define SECTION_OF(type, member, base)                                                             \
    ((struct perfdata_section){(base) + offsetof(type, member), sizeof(((type *)0)->member)})
#define FEATURE_SECTION(member) SECTION_OF(struct features, member, sizeof(struct jsmp_file_start))

static struct perfdata_attr describe_event(const jitsampler *sampler)
{
    static const unsigned flags[] = {
        PERFDATA_FLAG_EXCLUDE_KERNEL, PERFDATA_FLAG_EXCLUDE_HYPERVISOR,
        PERFDATA_FLAG_MMAP,           PERFDATA_FLAG_COMM,
        PERFDATA_FLAG_TASK,           PERFDATA_FLAG_SAMPLE_ID_ALL,
        PERFDATA_FLAG_MMAP2,          PERFDATA_FLAG_USE_CLOCK_ID,
        PERFDATA_FLAG_CGROUP,
    };
    bool copies = sampler->flags & JITSAMPLER_COPY_STACKS;
    struct perfdata_attr attr = {
        .type = PERFDATA_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERFDATA_SOFTWARE_CPU_CLOCK,
        .sample_period = jsmp_nominal_period(sampler),
        .sample_type = SAMPLE_FIELDS |
                       (sampler->flags & JITSAMPLER_NO_STACKS ? 0 : PERFDATA_SAMPLE_CALLCHAIN) |
                       (copies ? PERFDATA_SAMPLE_STACK_USER : 0),
        .wakeup_events = sampler->flags & JITSAMPLER_WALL_CLOCK ? PERFDATA_SAMPLER_WALL_CLOCK : 0,
        .config1 = PERFDATA_SAMPLER_MAGIC,
        .config2 = PERFDATA_SAMPLER_VERSION,
        .sample_regs_user = stored_registers(copies),
        .sample_stack_user = copies ? LARGEST_RECORD : 0,
        .clock_id = PERFDATA_CLOCK_MONOTONIC,
    };
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        attr.flags[flags[i] / 8] |= (uint8_t)PERFDATA_FLAG_MASK(flags[i], IS_BIG_ENDIAN);
    return attr;
}

int jsmp_recording_open(struct jsmp_recording *recording, const jitsampler *sampler)
{
    recording->attr = describe_event(sampler);
    recording->process_id = sampler->process_id;
    return jsmp_file_open(&recording->file, sampler->path, sampler->flags & JITSAMPLER_APPEND);
}

void jsmp_recording_close(struct jsmp_recording *recording)
{
    if (recording->file)
        jsmp_file_close(recording->file);
}

static struct jsmp_file_start empty_start(const struct perfdata_attr *attr)
{
    return (struct jsmp_file_start){
        .header.magic = PERFDATA_MAGIC,
        .header.size = sizeof(struct perfdata_header),
        .header.attr_entry_size = sizeof *attr + sizeof(struct perfdata_section),
        .header.attrs.offset = offsetof(struct jsmp_file_start, attr),
        .header.attrs.size = sizeof *attr + sizeof(struct perfdata_section),
        .header.data.offset = DATA_OFFSET,
        .event_id = EVENT_ID,
        .attr = *attr,
        .ids = SECTION_OF(struct jsmp_file_start, event_id, 0),
        .feature_table = {FEATURE_SECTION(host_name), FEATURE_SECTION(arch),
                          FEATURE_SECTION(cpu_counts), FEATURE_SECTION(events)},
    };
}

static int write_start(struct jsmp_recording *recording)
{
    struct {
        struct jsmp_file_start start;
        struct features features;
    } all = {
        .start = recording->start = empty_start(&recording->attr),
        .features.host_name.size = sizeof all.features.host_name.text,
        .features.arch.size = sizeof all.features.arch.text,
        .features.events = {1, sizeof recording->attr, recording->attr, 1,
                            sizeof all.features.events.name, "", EVENT_ID},
    };
    all.features.cpu_counts[0] = all.features.cpu_counts[1] = jsmp_cpu_count();
    jsmp_host_name(all.features.host_name.text);
    jsmp_copy_name(all.features.arch.text, sizeof all.features.arch.text, cpu.name);
    jsmp_copy_name(all.features.events.name, sizeof all.features.events.name,
                   recording->attr.wakeup_events == PERFDATA_SAMPLER_WALL_CLOCK ? "wall-clock"
                                                                                : "cpu-clock");
    return jsmp_file_write(recording->file, 0, &all, sizeof all);
}

/* Only the period and the totals may differ from what we would have written. */
static int read_start(struct jsmp_recording *recording, uint64_t file_size)
{
    struct jsmp_file_start *found = &recording->start;
    if (file_size < DATA_OFFSET)
        return -EINVAL;
    int result = jsmp_file_read(recording->file, 0, found, sizeof *found);
    if (result)
        return result;
    memset(found->header.features, 0, sizeof found->header.features);
    struct jsmp_file_start expected = empty_start(&recording->attr);
    expected.attr.sample_period = found->attr.sample_period;
    expected.own_cpu_time = found->own_cpu_time;
    expected.header.data.size = found->header.data.size;
    bool same = memcmp(found, &expected, sizeof expected) == 0;
    return same && found->header.data.size <= file_size - DATA_OFFSET ? 0 : -EINVAL;
}

int jsmp_recording_begin(struct jsmp_recording *recording)
{
    uint64_t size;
    int result = jsmp_file_claim(recording->file, &size);
    if (result)
        return result;
    bool first = size == 0 && !recording->start.header.magic;
    result = first ? write_start(recording) : read_start(recording, size);
    if (result)
        jsmp_file_release(recording->file);
    recording->error = 0;
    recording->written = 0;
    recording->buffered = 0;
    return result;
}

bool jsmp_recording_is_empty(const struct jsmp_recording *recording)
{
    return recording->start.header.data.size == 0;
}

static int write_header(struct jsmp_recording *recording, bool with_features)
{
    struct jsmp_file_start start = recording->start;
    /* perf reads the bitmap in the machine's own words. */
    uintptr_t bits = 1u << PERFDATA_FEATURE_HOSTNAME | 1u << PERFDATA_FEATURE_ARCH |
                     1u << PERFDATA_FEATURE_CPU_COUNTS | 1u << PERFDATA_FEATURE_EVENT_DESC;
    if (with_features)
        memcpy(start.header.features, &bits, sizeof bits);
    return jsmp_file_write(recording->file, 0, &start, offsetof(struct jsmp_file_start, event_id));
}

static uint64_t data_end(const struct jsmp_recording *recording)
{
    return DATA_OFFSET + recording->start.header.data.size;
}

static void write_buffer(struct jsmp_recording *recording)
{
    if (!recording->error && !recording->written)
        recording->error = write_header(recording, false);
    if (!recording->error)
        recording->error =
            jsmp_file_write(recording->file, data_end(recording) + recording->written,
                            recording->buffer, recording->buffered);
    recording->written += recording->buffered;
    recording->buffered = 0;
}

void jsmp_recording_add(struct jsmp_recording *recording, const void *bytes, size_t size)
{
    if (size > sizeof recording->buffer - recording->buffered)
        write_buffer(recording);
    memcpy(recording->buffer + recording->buffered, bytes, size);
    recording->buffered += size;
}

uint64_t jsmp_recording_position(const struct jsmp_recording *recording)
{
    return data_end(recording) + recording->written + recording->buffered;
}

/*
 * The old table's place is allocated already, so even on a full disk it can be put back. Beyond
 * this process's limit on file size it cannot, but there it was never overwritten.
 */
static bool restore_table(struct jsmp_recording *recording)
{
    const struct perfdata_section *table = recording->start.feature_table;
    uint8_t found[sizeof recording->start.feature_table];
    return !jsmp_file_write(recording->file, data_end(recording), table, sizeof found) ||
           (!jsmp_file_read(recording->file, data_end(recording), found, sizeof found) &&
            memcmp(found, table, sizeof found) == 0);
}

static int complete_batch(struct jsmp_recording *recording)
{
    struct jsmp_file_start *start = &recording->start;
    jsmp_recording_add(recording, start->feature_table, sizeof start->feature_table);
    write_buffer(recording);
    if (!recording->error) {
        start->header.data.size += recording->written - sizeof start->feature_table;
        return write_header(recording, true);
    }
    if (restore_table(recording))
        write_header(recording, true);
    return recording->error;
}

static void count_own_cpu_time(struct jsmp_recording *recording)
{
    uint64_t cpu_time = jsmp_workers_cpu_time();
    if (cpu_time <= recording->told_cpu_time)
        return;
    recording->start.own_cpu_time += cpu_time - recording->told_cpu_time;
    recording->told_cpu_time = cpu_time;
}

int jsmp_recording_commit(struct jsmp_recording *recording)
{
    count_own_cpu_time(recording);
    int result = complete_batch(recording);
    jsmp_file_release(recording->file);
    return result;
}
