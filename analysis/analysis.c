#include "analysis/analysis.h"

#include "analysis/sources/dump_search.h"
#include "analysis/sources/perf_map.h"
#include "analysis/sources/perf_map_search.h"
#include "analysis/timeline_build.h"
#include "analysis/warning_kinds.h"
#include "base/files/file.h"
#include "base/files/output.h"
#include "base/parallel.h"
#include "jitdump/lines.h"

static void add_perf_map(void *context, const struct found_map *found)
{
    struct analysis *analysis = context;
    struct sources *sources = &analysis->sources;
    struct error error;
    struct dump *map = found->input ? perf_map_read(found->input, found->path, &error) : NULL;
    const char *fault = found->input ? error.message : found->refusal;
    if (*fault)
        *ARRAY_PUSH(&sources->map_faults) = (struct map_fault){found->process, string_copy(fault)};
    if (!map)
        return;
    map->swap = analysis->scan.recording.swap;
    *ARRAY_PUSH(&sources->list) = (struct source){.state = SOURCE_PERF_MAP,
                                                  .process = found->process,
                                                  .path = map->path,
                                                  .dump = map,
                                                  .clock.kind = CLOCK_KIND_NONE};
}

struct opening {
    struct analysis *analysis;
    const struct analysis_options *options;
};

static bool read_dumps(struct analysis *analysis, const struct analysis_options *options,
                       struct error *error)
{
    analysis->sources.search = dump_search_create(&analysis->scan.recording, &options->sources);
    analysis->sources.maps = source_maps_create(
        options->sources.source_maps, options->sources.dump.input_flags, &analysis->warnings);
    if (!sources_find(&analysis->sources, &analysis->scan, &options->sources, &analysis->warnings,
                      error))
        return false;
    ARRAY_FOR_EACH(pid, &analysis->scan.processes.cut_off)
        warnings_add(&analysis->warnings, &warning_long_fork_chain, analysis->scan.recording.name,
                     NO_OFFSET, "process %u is past the limit of %u generations of forks",
                     (unsigned)*pid, MAX_GENERATIONS);
    perf_maps_search(&analysis->scan, &options->sources, add_perf_map, analysis);
    timeline_build(&analysis->timeline, &analysis->scan, &analysis->sources, &analysis->warnings);
    return true;
}

static bool run_job(void *context, size_t worker, size_t job, struct error *error)
{
    (void)worker;
    const struct opening *opening = context;
    if (!job)
        return read_dumps(opening->analysis, opening->options, error);
    opening->options->meanwhile.run(opening->options->meanwhile.context);
    return true;
}

bool analysis_open(struct analysis *analysis, const struct analysis_options *options,
                   struct error *error)
{
    *analysis = (struct analysis){0};
    struct scan_options scan_options = {options->input, options->sources.dump.input_flags,
                                        options->listener, options->opened};
    return scan_open(&analysis->scan, &scan_options, &analysis->warnings, error) &&
           parallel_run(run_job, &(struct opening){analysis, options},
                        options->meanwhile.run ? 2 : 1, error);
}

void analysis_close(struct analysis *analysis)
{
    timeline_free(&analysis->timeline);
    sources_free(&analysis->sources);
    scan_close(&analysis->scan);
    warnings_free(&analysis->warnings);
}

void analysis_prepare_lines(const struct analysis *analysis)
{
    const struct dump *largest = NULL;
    ARRAY_FOR_EACH(source, &analysis->sources.list)
        if (source->state == SOURCE_USED && (!largest || source->dump->size > largest->size))
            largest = source->dump;
    if (largest)
        dump_prepare_lines(largest);
}

bool analysis_check_output(const struct analysis *analysis, const char *path, struct error *error)
{
    const char *name = path_is_dash(path) ? "standard output" : path;
    ARRAY_FOR_EACH(file, &analysis->scan.recording.files)
        if (output_would_replace(path, file))
            return FAIL(error, name, NO_OFFSET,
                        "is the input, which is never changed; name another output");
    if (dump_search_has_seen(analysis->sources.search, path))
        return FAIL(error, name, NO_OFFSET,
                    "is one of the dumps, which are never changed; name another output");
    ARRAY_FOR_EACH(source, &analysis->sources.list)
        if (source->state == SOURCE_PERF_MAP && output_would_replace(path, &source->dump->status))
            return FAIL(error, name, NO_OFFSET,
                        "is one of the perf maps, which are never changed; name another output");
    return true;
}

bool analysis_check_dumps(const struct analysis *analysis, struct error *error)
{
    ARRAY_FOR_EACH(source, &analysis->sources.list)
        if (source->state == SOURCE_USED && !dump_check_unchanged(source->dump, error))
            return false;
    return true;
}

mode_t analysis_output_mode(const struct analysis *analysis)
{
    mode_t mode = ACCESSPERMS;
    ARRAY_FOR_EACH(file, &analysis->scan.recording.files)
        mode &= output_mode_for(file);
    ARRAY_FOR_EACH(source, &analysis->sources.list)
        if (source->dump)
            mode &= output_mode_for(&source->dump->status);
    return mode;
}
