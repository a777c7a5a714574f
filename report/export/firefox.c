/* The Firefox Profiler's "processed" format. The profiler upgrades older versions as it loads. */
#include <inttypes.h>
#include <math.h>

#include "report/export/equal_samples.h"
#include "report/export/exports.h"
#include "report/export/firefox_tables.h"

#define PROCESSED_VERSION 70u
#define GECKO_VERSION 36u
#define MARKER_IS_INSTANT 0u
#define MARKER_TYPE "Compilation"

/* The profiler wants one grey category, as its default. */
static const char *const colours[ACTIVITY_COUNT] = {
    [ACTIVITY_OPTIMISED] = "green",   [ACTIVITY_BASELINE] = "yellow",
    [ACTIVITY_COMPILED] = "green",    [ACTIVITY_INTERPRETED] = "magenta",
    [ACTIVITY_RUNTIME] = "lightblue", [ACTIVITY_COLLECTING] = "orange",
    [ACTIVITY_COMPILING] = "purple",  [ACTIVITY_NATIVE] = "blue",
    [ACTIVITY_KERNEL] = "brown",      [ACTIVITY_UNKNOWN] = "grey",
};

/* A thread, under all its names and states. */
struct track {
    const struct thread *latest;
    timed_samples samples;
    ARRAY(struct compilation) compilations;
};

struct exporter {
    struct json json;
    const struct profile *profile;
    ARRAY(struct track) tracks;
    struct number_map track_index; /* by pid and tid */
    uint32_t *stack_rows;
    double mean_period;
    uint64_t piece_size; /* the profiler drops the weights when it merges threads */
    int64_t from, until;
};

static double milliseconds(const struct exporter *exporter, int64_t time)
{
    return ((double)time + (double)exporter->profile->first_sample) / MILLISECOND;
}

static const struct thread *thread_of(const struct profile *profile, uint32_t stack)
{
    return &profile->threads.items[profile->stacks.items[stack].thread];
}

static void add_sample(struct exporter *exporter, struct timed_sample sample)
{
    const struct thread *thread = thread_of(exporter->profile, sample.stack);
    uint64_t *known = number_map_at(&exporter->track_index, thread->pid, thread->tid);
    if (!*known) {
        *ARRAY_PUSH(&exporter->tracks) = (struct track){0};
        *known = exporter->tracks.count;
    }
    exporter->tracks.items[*known - 1].latest = thread;
    *ARRAY_PUSH(&exporter->tracks.items[*known - 1].samples) = sample;
}

/* What was not sampled has no time. It becomes one sample, so that the shares stay ours. */
static void add_samples(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    bool *is_timed = memory_zeroed(profile->stacks.count, sizeof *is_timed);
    if (profile->samples.count) {
        exporter->from = profile->samples.items->time;
        exporter->until = ARRAY_LAST(&profile->samples)->time;
    }
    ARRAY_FOR_EACH(sample, &profile->samples) {
        add_sample(exporter, *sample);
        is_timed[sample->stack] = true;
    }
    for (uint32_t stack = 0; stack < profile->stacks.count; stack++)
        if (!is_timed[stack])
            add_sample(exporter,
                       (struct timed_sample){.time = exporter->until,
                                             .period = profile->stacks.items[stack].cost.period,
                                             .stack = stack});
    free(is_timed);
}

/* They go on their process's main thread, or else on its first. */
static void add_compilations(struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    if (!exporter->tracks.count)
        return;
    struct number_map homes = {0};
    for (size_t i = 0; i < exporter->tracks.count; i++) {
        const struct thread *thread = exporter->tracks.items[i].latest;
        uint64_t *home = number_map_at(&homes, thread->pid, 0);
        if (!*home || thread->tid == thread->pid)
            *home = i + 1;
    }
    ARRAY_FOR_EACH(one, &profile->compilations) {
        const uint64_t *home = number_map_find(&homes, one->pid, 0);
        if (!home)
            continue;
        *ARRAY_PUSH(&exporter->tracks.items[*home - 1].compilations) = *one;
        /* What was compiled before the recording began must not stretch the timeline. */
        if (one->time < exporter->from && milliseconds(exporter, one->time) >= 0)
            exporter->from = one->time;
        if (one->time > exporter->until)
            exporter->until = one->time;
    }
    number_map_free(&homes);
}

static void write_category(struct json *json, const char *name, const char *colour)
{
    json_begin_object(json, NULL);
    json_string(json, "name", name);
    json_string(json, "color", colour);
    FIREFOX_COLUMN(json, "subcategories", 1, json_string(json, NULL, "Other"));
    json_end_object(json);
}

static void write_marker_schema(struct json *json)
{
    static const char *const displays[] = {"marker-chart", "marker-table", "timeline-overview"};
    static const char *const fields[][3] = {{"function", "Function", "unique-string"},
                                            {"file", "File", "unique-string"},
                                            {"line", "Line", "integer"},
                                            {"size", "Size", "bytes"}};
    json_begin_object(json, NULL);
    json_string(json, "name", MARKER_TYPE);
    json_string(json, "tooltipLabel", "{marker.data.function} ({marker.name})");
    json_string(json, "tableLabel", "{marker.data.function}");
    json_string(json, "description", "The runtime logged new code for this function.");
    FIREFOX_COLUMN(json, "display", LENGTH_OF(displays), json_string(json, NULL, displays[i]));
    json_begin_array(json, "fields");
    for (size_t i = 0; i < LENGTH_OF(fields); i++) {
        json_begin_object(json, NULL);
        json_string(json, "key", fields[i][0]);
        json_string(json, "label", fields[i][1]);
        json_string(json, "format", fields[i][2]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static double interval_of(const struct exporter *exporter)
{
    const struct profile *profile = exporter->profile;
    double nanoseconds = profile->period_is_time
                             ? exporter->mean_period
                             : (double)profile->duration / (double)profile->total.samples;
    return fmax(nanoseconds, 1) / MILLISECOND;
}

static void write_meta(struct exporter *exporter)
{
    struct json *json = &exporter->json;
    const struct profile *profile = exporter->profile;
    json_begin_object(json, "meta");
    json_unsigned(json, "version", GECKO_VERSION);
    json_unsigned(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_string(json, "product", profile_text(profile, profile->title));
    json_string(json, "importedFrom", "jitdump");
    json_real(json, "interval", interval_of(exporter));
    json_unsigned(json, "startTime", profile->start_time / MILLISECOND);
    json_real(json, "profilingStartTime", milliseconds(exporter, exporter->from));
    json_real(json, "profilingEndTime",
              milliseconds(exporter, exporter->until) + interval_of(exporter));
    json_unsigned(json, "processType", 0);
    json_unsigned(json, "stackwalk", 1);
    /* Without these, the profiler would ask Mozilla's servers about the program. */
    json_bool(json, "symbolicated", true);
    json_bool(json, "symbolicationNotSupported", true);
    json_bool(json, "sourceCodeIsNotOnSearchfox", true);
    json_begin_object(json, "sampleUnits");
    json_string(json, "time", "ms");
    json_string(json, "eventDelay", "ms");
    json_string(json, "threadCPUDelta", "ns");
    json_end_object(json);
    json_begin_array(json, "categories");
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        write_category(json, activity_names[activity], colours[activity]);
    write_category(json, "Idle", "transparent");
    json_end_array(json);
    FIREFOX_COLUMN(json, "markerSchema", 1, write_marker_schema(json));
    json_end_object(json);
}

static uint64_t cpu_time(const struct profile *profile, const struct timed_sample *sample)
{
    return thread_of(profile, sample->stack)->is_waiting ? 0 : sample->period;
}

/* Our shares are of periods, so a sample weighs its period, in units of the mean. */
static void write_samples(struct exporter *exporter, const struct track *track)
{
    struct json *json = &exporter->json;
    timed_samples pieces = {0};
    equal_samples_cut(&track->samples, exporter->piece_size, exporter->until, &pieces);
    const struct timed_sample *samples = pieces.items;
    size_t count = pieces.count;
    firefox_begin_table(json, "samples", count);
    json_string(json, "weightType", "samples");
    FIREFOX_COLUMN(json, "stack", count,
                   json_unsigned(json, NULL, exporter->stack_rows[samples[i].stack]));
    FIREFOX_COLUMN(json, "time", count,
                   json_real(json, NULL, milliseconds(exporter, samples[i].time)));
    FIREFOX_COLUMN(json, "weight", count,
                   json_real(json, NULL, (double)samples[i].period / exporter->mean_period));
    if (exporter->profile->period_is_time)
        FIREFOX_COLUMN(json, "threadCPUDelta", count,
                       json_unsigned(json, NULL, cpu_time(exporter->profile, &samples[i])));
    json_end_object(json);
    free(pieces.items);
}

static void write_marker_data(struct json *json, const struct profile *profile,
                              const struct compilation *compilation)
{
    const struct definition *definition = function_definition(profile, compilation->function);
    const struct place *place = &profile->places.items[definition->place];
    json_begin_object(json, NULL);
    json_string(json, "type", MARKER_TYPE);
    json_unsigned(json, "function", definition->name);
    if (place->file)
        json_unsigned(json, "file", place->file);
    if (place->line)
        json_unsigned(json, "line", place->line);
    json_unsigned(json, "size", compilation->size);
    json_end_object(json);
}

static void write_markers(struct exporter *exporter, const struct track *track)
{
    struct json *json = &exporter->json;
    const struct profile *profile = exporter->profile;
    const struct compilation *rows = track->compilations.items;
    size_t count = track->compilations.count;
    firefox_begin_table(json, "markers", count);
    FIREFOX_COLUMN(json, "name", count,
                   json_unsigned(json, NULL, firefox_tier_string(profile, rows[i].function)));
    FIREFOX_COLUMN(json, "data", count, write_marker_data(json, profile, &rows[i]));
    FIREFOX_COLUMN(json, "startTime", count,
                   json_real(json, NULL, milliseconds(exporter, rows[i].time)));
    FIREFOX_COLUMN(json, "endTime", count, json_string(json, NULL, NULL));
    FIREFOX_COLUMN(json, "phase", count, json_unsigned(json, NULL, MARKER_IS_INSTANT));
    FIREFOX_COLUMN(json, "category", count, json_unsigned(json, NULL, ACTIVITY_COMPILING));
    json_end_object(json);
}

static void write_track(struct exporter *exporter, const struct track *track)
{
    struct json *json = &exporter->json;
    const struct thread *thread = track->latest;
    char *pid = string_format("%" PRIu32, thread->pid);
    json_begin_object(json, NULL);
    json_string(json, "name", profile_text(exporter->profile, thread->name));
    json_string(json, "processName", profile_text(exporter->profile, thread->command));
    json_string(json, "pid", pid);
    json_unsigned(json, "tid", thread->tid);
    json_bool(json, "isMainThread", thread->tid == thread->pid);
    json_bool(json, "showMarkersInTimeline", track->compilations.count);
    json_string(json, "processType", "default");
    json_unsigned(json, "processStartupTime", 0);
    json_string(json, "processShutdownTime", NULL);
    json_unsigned(json, "registerTime", 0);
    json_string(json, "unregisterTime", NULL);
    json_begin_array(json, "pausedRanges");
    json_end_array(json);
    write_samples(exporter, track);
    write_markers(exporter, track);
    json_end_object(json);
    free(pid);
}

void export_firefox(const struct profile *profile, const struct export_style *style, FILE *out)
{
    struct exporter exporter = {
        .json = {.out = out},
        .profile = profile,
        .mean_period = (double)max_u64(profile->total.period, 1) / (double)profile->total.samples,
    };
    struct json *json = &exporter.json;
    add_samples(&exporter);
    exporter.piece_size = exporter.tracks.count > 1 ? equal_samples_size(profile) : UINT64_MAX;
    add_compilations(&exporter);
    json_begin_object(json, NULL);
    write_meta(&exporter);
    json_begin_array(json, "libs");
    json_end_array(json);
    exporter.stack_rows = firefox_write_shared(json, profile, style->sources);
    FIREFOX_COLUMN(json, "threads", exporter.tracks.count,
                   write_track(&exporter, &exporter.tracks.items[i]));
    json_end_document(json);

    ARRAY_FOR_EACH(track, &exporter.tracks) {
        free(track->samples.items);
        free(track->compilations.items);
    }
    free(exporter.tracks.items);
    number_map_free(&exporter.track_index);
    free(exporter.stack_rows);
}
