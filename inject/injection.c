#include "inject/injection.h"

#include <unistd.h>

#include "base/files/file.h"
#include "base/files/unfinished.h"
#include "base/progress.h"
#include "inject/build_id_table.h"
#include "inject/inherited_join.h"
#include "inject/plan_build.h"
#include "inject/rewrite.h"
#include "inject/table_places.h"
#include "inject/warning_kinds.h"

static bool create_output(struct output *output, const struct analysis *analysis, const char *path,
                          struct error *error)
{
    if (!analysis_check_output(analysis, path, error) ||
        !output_create(output, path, analysis_output_mode(analysis), error))
        return false;
    output->keeps_old = true;
    char *old = output_old_path(path);
    bool spares_inputs =
        !output_replaces_a_file(output) || analysis_check_output(analysis, old, error);
    free(old);
    if (!spares_inputs)
        return false;
    return !isatty(output->fd) || FAIL(error, output->name, NO_OFFSET,
                                       "is a terminal; pipe it to perf, or name a file with -o");
}

static bool write_images(struct injection *injection, const struct injection_options *options,
                         struct error *error)
{
    struct analysis *analysis = &injection->analysis;
    struct uses *uses = &injection->selection.uses;
    const struct timeline *timeline = &analysis->timeline;
    uses_sort(uses, timeline);
    struct plan_options plan_options = {options->layout, options->all, options->class_bits};
    plan_build(&injection->plan, uses, timeline, &plan_options);
    if (injection->plan.lacks_copies)
        warnings_add(&analysis->warnings, &warning_moves_limited, analysis->scan.recording.name,
                     NO_OFFSET, "copies of moved code are past the limit of %u MiB",
                     MAX_COPIED_BYTES >> 20);
    if (analysis->scan.has_copied_stacks)
        table_places_choose(&injection->plan, uses, timeline, &analysis->warnings);
    if (!image_store_write(&injection->store, &injection->plan, analysis, error) ||
        !image_store_list_compilations(&injection->store, analysis, error))
        return false;
    if (analysis->scan.has_copied_stacks) {
        table_places_announce(&injection->plan, uses, timeline, &analysis->warnings);
        uses_sort(uses, timeline);
    }
    inherited_join(&injection->selection.inherited, uses, &injection->plan, timeline);
    return true;
}

static bool write_recording(struct injection *injection, const struct injection_options *options,
                            const struct output *output, struct error *error)
{
    struct analysis *analysis = &injection->analysis;
    struct recording *recording = &analysis->scan.recording;
    struct buffer build_ids = {.swap = recording->swap};
    if (options->build_ids != BUILD_IDS_UNCHANGED)
        build_id_table_add_files(
            &build_ids, &analysis->scan,
            options->build_ids == BUILD_IDS_ALL ? NULL : injection->selection.file_is_sampled);
    /* A table with the images alone would stop perf from listing the other files itself. */
    if (recording->features[PERFDATA_FEATURE_BUILD_ID] || options->build_ids != BUILD_IDS_UNCHANGED)
        build_id_table_add_images(&build_ids, &injection->plan, &injection->store);
    struct rewriter rewriter;
    rewriter_begin(&rewriter, recording, output, &build_ids, &analysis->warnings, error);
    free(build_ids.items);
    rewrite_records(&rewriter, &analysis->timeline, &injection->selection.uses, &injection->plan,
                    &injection->store);
    return rewriter_finish(&rewriter);
}

static bool commit(struct injection *injection, struct output *output, struct error *error)
{
    if (output_replaces_a_file(output)) {
        file_begin_sync(output->fd);
        if (!image_store_sync(&injection->store, error))
            return false;
    }
    /* A signal between the two steps would leave an output without its images. */
    sigset_t before = unfinished_hold_signals();
    bool ok = output_commit(output, error);
    if (ok)
        image_store_keep(&injection->store);
    unfinished_release_signals(&before);
    return ok;
}

/* Starts the analysis again, on an unwound recording. The first one's warnings go to `earlier`. */
static bool unwind_if_needed(struct injection *injection, const struct injection_options *options,
                             struct warnings *earlier, struct error *error)
{
    struct analysis *analysis = &injection->analysis;
    if (options->unwinds
            ? !recording_holds_memory(&analysis->scan.recording)
            : !analysis->scan.has_copied_stacks || !images_would_overlap(&analysis->timeline))
        return true;
    struct recording unwound;
    if (!unwind_recording(analysis, options->unwinds ? UNWIND_EVERY_SAMPLE : UNWIND_SOME_SAMPLES,
                          &unwound, &injection->stacks, error))
        return false;
    warnings_merge(earlier, &analysis->warnings);
    analysis_close(analysis);
    struct analysis_options again = options->analysis;
    again.opened = &unwound;
    return analysis_open(analysis, &again, error);
}

static void keep_warnings_not_repeated(struct warnings *warnings, struct warnings *earlier)
{
    ARRAY_FOR_EACH(warning, &earlier->by_kind)
        if (!warnings_count(warnings, warning->kind))
            warnings_merge(warnings, &(struct warnings){.by_kind = {.items = warning, .count = 1}});
    warnings_free(earlier);
}

bool injection_run(struct injection *injection, const struct injection_options *options,
                   struct error *error)
{
    *injection = (struct injection){0};
    struct analysis *analysis = &injection->analysis;
    struct output output = {0};
    bool ok = analysis_open(analysis, &options->analysis, error) &&
              create_output(&output, analysis, options->output, error);
    injection->wrote_stream = output.stream;
    image_store_begin(&injection->store, options->image_directory,
                      output.stream ? "-" : options->output);
    injection->store.will_sync = ok && output_replaces_a_file(&output);
    struct warnings earlier = {0};
    ok = ok && unwind_if_needed(injection, options, &earlier, error) &&
         selection_run(&injection->selection, analysis,
                       options->all || analysis->scan.has_hardware_trace, error) &&
         write_images(injection, options, error) && analysis_check_dumps(analysis, error) &&
         write_recording(injection, options, &output, error) && commit(injection, &output, error);
    keep_warnings_not_repeated(&analysis->warnings, &earlier);
    output_close(&output);
    progress_end();
    if (!ok)
        return false;
    if (options->fills_cache)
        image_store_fill_cache(&injection->store, &injection->plan, &analysis->warnings);
    if (!analysis->sources.list.count && !options->analysis.sources.given.count)
        warnings_add(&analysis->warnings, &warning_no_jit, analysis->scan.recording.name, NO_OFFSET,
                     "no process maps a jit-PID.dump");
    return true;
}

void injection_close(struct injection *injection)
{
    image_store_close(&injection->store);
    plan_free(&injection->plan);
    selection_free(&injection->selection);
    analysis_close(&injection->analysis);
}
