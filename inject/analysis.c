#include "inject/analysis.h"

#include "base/output.h"
#include "inject/dump_search.h"

bool analysis_open(struct analysis *analysis, const struct analysis_options *options,
                   struct error *error)
{
    *analysis = (struct analysis){0};
    if (!scan_open(&analysis->scan, options->input, options->sources.dump.input_flags,
                   &analysis->warnings, error) ||
        !sources_find(&analysis->sources, &analysis->scan, &options->sources, &analysis->warnings,
                      error))
        return false;
    timeline_build(&analysis->timeline, &analysis->scan, &analysis->sources, &analysis->warnings);
    return true;
}

void analysis_close(struct analysis *analysis)
{
    timeline_free(&analysis->timeline);
    sources_free(&analysis->sources);
    scan_close(&analysis->scan);
    warnings_free(&analysis->warnings);
}

bool analysis_check_output(const struct analysis *analysis, const char *path, struct error *error)
{
    const char *name = strcmp(path, "-") == 0 ? "standard output" : path;
    ARRAY_FOR_EACH(file, &analysis->scan.recording.files)
        if (output_would_replace(path, file))
            return FAIL(error, name, NO_OFFSET,
                        "is the input, which is never changed; name another output");
    if (dump_search_has_seen(analysis->sources.search, path))
        return FAIL(error, name, NO_OFFSET,
                    "is one of the dumps, which are never changed; name another output");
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
