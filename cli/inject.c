#include "cli/inject.h"

#include "base/files/file.h"
#include "base/files/runs.h"
#include "cli/commands.h"
#include "cli/inject_summary.h"
#include "cli/progress_line.h"

#define GIGABYTE 1e9

enum {
    KEY_IMAGE_DIR = FIRST_OWN_KEY,
    KEY_IMAGES,
    KEY_ALL,
    KEY_UNWIND,
    KEY_BUILDID_ALL,
    KEY_BUILDID_CACHE,
};

static const struct command_option options[] = {
    {'i', "input", "FILE", "the recording, or - (perf.data)"},
    {'o', "output", "FILE", "the new recording, or - (perf.jit.data)"},
    INPUT_OPTIONS,
    {KEY_UNWIND, "unwind", NULL, "replace copied stacks and registers with call chains"},
    {KEY_IMAGE_DIR, "image-dir", "DIR", "where the images go (OUTPUT.images)"},
    {KEY_IMAGES, "images", "grouped|function", "many functions to an image, or one (grouped)"},
    {KEY_ALL, "all", NULL, "write every function, sampled or not"},
    {KEY_CLASS, "class", "32|64", "the images' ELF class (the recorded machine's)"},
    {'b', "build-ids", NULL, "add build-ids for the files that were sampled"},
    {KEY_BUILDID_ALL, "buildid-all", NULL, "add build-ids for all mapped files"},
    {KEY_BUILDID_CACHE, "buildid-cache", NULL,
     "put the images in perf's cache, for 'perf archive'"},
    {'j', "jit", NULL, "accepted, as by perf inject; always on"},
    OUTCOME_OPTIONS,
    {0},
};

struct inject_request inject_request_defaults(void)
{
    return (struct inject_request){
        .options = {.analysis = input_options_defaults("perf.data"), .output = "perf.jit.data"},
        .viewer = "perf report -i",
    };
}

/* Nobody can tell which runs a renamed or copied profile needs, so the user must choose. */
static void mention_room(const struct injection *injection, const struct inject_request *request)
{
    if (request->outcome.verbosity == VERBOSITY_QUIET)
        return;
    char *raw = string_format("%s.raw", request->options.output);
    const char *images = injection->store.parent;
    double raw_room = (double)runs_room(raw);
    double images_room = (double)runs_room(images);
    if (raw_room + images_room > GIGABYTE) {
        print_note(request->outcome.verbosity,
                   "the runs so far take %.1f GB; to free it, delete the " RUN_PREFIX
                   "* folders that you no longer need in",
                   (raw_room + images_room) / GIGABYTE);
        if (raw_room > 0)
            print_line(stderr,
                       "    %s (%.1f GB), which 'inject' and 'check' need to read a run again", raw,
                       raw_room / GIGABYTE);
        if (images_room > 0)
            print_line(stderr, "    %s (%.1f GB), which give each profile its JIT names", images,
                       images_room / GIGABYTE);
    }
    free(raw);
}

int inject_and_summarise(const struct inject_request *request)
{
    if (request->outcome.verbosity != VERBOSITY_QUIET)
        progress_line_enable();
    struct injection injection;
    struct error error;
    int status = STATUS_FAILED;
    if (injection_run(&injection, &request->options, &error)) {
        const struct warnings *warnings = &injection.analysis.warnings;
        status = outcome_passes(&request->outcome, warnings) ? STATUS_DONE : STATUS_PROBLEM;
        outcome_print_warnings(&request->outcome, warnings);
        mention_room(&injection, request);
        if (request->outcome.wants_json)
            inject_summary_json(&injection, request);
        else if (request->outcome.verbosity != VERBOSITY_QUIET)
            inject_summary_print(&injection, request);
    } else {
        fail_with(&error);
    }
    injection_close(&injection);
    return status;
}

static void take_image_option(struct injection_options *chosen, const struct arguments *arguments,
                              int key)
{
    static const char *const layouts[] = {
        [LAYOUT_GROUPED] = "grouped", [LAYOUT_FUNCTION] = "function"};
    if (key == KEY_IMAGE_DIR)
        chosen->image_directory = arguments->value;
    if (key == KEY_IMAGES)
        chosen->layout =
            (enum image_layout)arguments_choice(arguments, layouts, LENGTH_OF(layouts));
    if (key == KEY_CLASS)
        chosen->class_bits = arguments_class_bits(arguments);
    if (key == KEY_BUILDID_ALL)
        chosen->build_ids = BUILD_IDS_ALL;
    /* perf archive takes its list of files from the table. */
    if ((key == 'b' || key == KEY_BUILDID_CACHE) && chosen->build_ids == BUILD_IDS_UNCHANGED)
        chosen->build_ids = BUILD_IDS_SAMPLED;
    chosen->fills_cache |= key == KEY_BUILDID_CACHE;
    chosen->all |= key == KEY_ALL;
}

static void refuse_perfs_option(const struct arguments *arguments, const char *word)
{
    static const char unwinding[] = " --convert-callchain --unwind-style ";
    static const char others[] =
        " -B -k -s --aslr --guest-data --guestmount --ignore-vmlinux --itrace --kallsyms "
        "--known-build-ids --mmap2-buildid-all --mmap2-buildids --sched-stat --strip "
        "--vm-time-correlation --vmlinux ";
    int length = (int)strcspn(word, "= ");
    char key[32];
    snprintf(key, sizeof key, " %.*s ", length, word);
    if (strstr(unwinding, key))
        usage_error(arguments,
                    "'%.*s' is an option of perf inject: pass --unwind, or run 'perf inject %s' on "
                    "the output",
                    length, word, word);
    if (strstr(others, key))
        usage_error(arguments,
                    "'%.*s' is an option of perf inject: leave it out here, and then run 'perf "
                    "inject %s' on the output",
                    length, word, word);
}

static int run(struct arguments *arguments)
{
    struct inject_request request = inject_request_defaults();
    for (int key; (key = arguments_next(arguments));) {
        if (key == 'i')
            request.options.analysis.input = arguments->value;
        else if (key == 'o')
            request.options.output = arguments->value;
        else if (key == KEY_UNWIND)
            request.options.unwinds = true;
        else if (!outcome_options_take(&request.outcome, key) &&
                 !input_options_take(&request.options.analysis, arguments, key))
            take_image_option(&request.options, arguments, key);
    }
    arguments_expect_only_options(arguments);
    if (request.outcome.wants_json && path_is_dash(request.options.output))
        usage_error(arguments, "--json and -o - both need standard output");
    int status = inject_and_summarise(&request);
    input_options_free(&request.options.analysis);
    return status;
}

const struct command inject_command = {
    .name = "inject",
    .summary = "merge JIT dumps into a perf recording",
    .operands = "",
    .details =
        "Writes a new recording, and ELF images of the sampled functions, so that perf report,\n"
        "script and annotate show their names, lines and stacks. Dumps are found where they were\n"
        "written, beside the recording, or below it. Exits 1 if one is missing or refused.",
    .example = "perf record -k mono -g node --perf-prof app.js && jitdump inject &&\n"
               "  perf report -i perf.jit.data",
    .options = options,
    .refuse = refuse_perfs_option,
    .run = run,
};
