#include "perfdata/recording.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files/file.h"

#include "base/search.h"

static void close_parts(struct recording *recording)
{
    ARRAY_FOR_EACH(part, &recording->parts) {
        close(part->fd);
        free(part->name);
    }
    recording->parts.count = 0;
}

void recording_replace_records(struct recording *recording, int fd, uint64_t size)
{
    close_parts(recording);
    *ARRAY_PUSH(&recording->parts) = (struct recording_part){
        .name = string_copy(recording->name), .fd = fd, .expanded = true, .size = size};
    recording->end = recording->slices.count = recording->trace_positions.count = 0;
    /* In this format, the records describe the events. */
    if (recording->is_pipe_format) {
        events_free(&recording->events);
        recording->events = (struct events){0};
    }
}

void recording_close(struct recording *recording)
{
    close_parts(recording);
    for (size_t number = 0; number < PERFDATA_FEATURE_COUNT; number++)
        recording_drop_feature(recording, number);
    events_free(&recording->events);
    free(recording->parts.items);
    free(recording->files.items);
    free(recording->trace_positions.items);
    free(recording->slices.items);
    free(recording->name);
    *recording = (struct recording){0};
}

void recording_drop_feature(struct recording *recording, size_t number)
{
    free(recording->features[number] ? recording->features[number]->items : NULL);
    free(recording->features[number]);
    recording->features[number] = NULL;
}

struct buffer *recording_reset_feature(struct recording *recording, size_t number)
{
    if (!recording->features[number])
        recording->features[number] = memory_zeroed(1, sizeof(struct buffer));
    recording->features[number]->count = 0;
    recording->features[number]->swap = recording->swap;
    return recording->features[number];
}

struct cursor recording_feature(const struct recording *recording, size_t number)
{
    const struct buffer *feature = recording->features[number];
    return feature ? cursor_over(feature->items, feature->count, recording->swap)
                   : cursor_over("", 0, recording->swap);
}

const char *recording_feature_text(const struct recording *recording, size_t number)
{
    struct cursor feature = recording_feature(recording, number);
    cursor_u32(&feature);
    return cursor_string(&feature);
}

const char *recording_architecture(const struct recording *recording)
{
    return recording_feature_text(recording, PERFDATA_FEATURE_ARCH);
}

bool recording_has_times(const struct recording *recording)
{
    const struct event *first = recording->events.list.items;
    return recording->events.list.count && first->has_trailers &&
           first->sample_type & PERFDATA_SAMPLE_TIME;
}

size_t recording_part_at(const struct recording *recording, uint64_t position)
{
    size_t started =
        COUNT_PASSING(recording->parts.count, i, recording->parts.items[i].position <= position);
    return started ? started - 1 : 0;
}

void recording_describe(const struct recording *recording, uint64_t position, const char *cause,
                        struct error *error)
{
    const struct recording_part *found =
        &recording->parts.items[recording_part_at(recording, position)];
    uint64_t offset = found->offset + (position - found->position);
    /* A cut within a page raises no signal: the mapping just shows zeros. */
    struct stat now;
    if (fstat(found->fd, &now) == 0 && (uint64_t)now.st_size < found->offset + found->size)
        input_describe_shrinking(found->name, (uint64_t)now.st_size, error);
    else if (found->expanded)
        error_describe(error, found->name, NO_OFFSET,
                       "at byte %" PRIu64 " of the decompressed records: %s; " RECORD_AGAIN, offset,
                       cause);
    else
        error_describe(error, found->name, offset, "%s; " RECORD_AGAIN, cause);
}

uint64_t recorded_wall_time(const struct recording *recording, uint64_t time)
{
    struct cursor feature = recording_feature(recording, PERFDATA_FEATURE_CLOCK_DATA);
    uint32_t version = cursor_u32(&feature);
    cursor_u32(&feature); /* the clock's id */
    uint64_t wall = cursor_u64(&feature);
    uint64_t clock = cursor_u64(&feature);
    return version == 1 && !feature.overrun && recording_has_times(recording) ? wall + time - clock
                                                                              : 0;
}

bool recorded_under_this_kernel(const struct recording *recording)
{
    struct utsname host;
    return uname(&host) == 0 &&
           !strcmp(recording_feature_text(recording, PERFDATA_FEATURE_HOSTNAME), host.nodename) &&
           !strcmp(recording_feature_text(recording, PERFDATA_FEATURE_OS_RELEASE), host.release);
}

char *recording_home(const struct recording *recording)
{
    return recording->is_directory ? string_format("%s/..", recording->name)
                                   : path_directory(recording->name);
}
