#include "cli/profile_options.h"

#include <math.h>

/* An injected recording that is older than the raw one is of an earlier run. */
static const char *default_input(void)
{
    struct stat injected;
    struct stat raw;
    if (stat("perf.data", &raw))
        return "perf.jit.data";
    if (stat("perf.jit.data", &injected))
        return "perf.data";
    int order = COMPARE(injected.st_mtim.tv_sec, raw.st_mtim.tv_sec);
    order = order ? order : COMPARE(injected.st_mtim.tv_nsec, raw.st_mtim.tv_nsec);
    return order < 0 ? "perf.data" : "perf.jit.data";
}

/* Reads seconds up to `end`. Nothing there gives `fallback`, and what is no number gives -1. */
static int64_t parse_seconds(const char *text, const char *end, int64_t fallback)
{
    if (text == end)
        return fallback;
    char *rest;
    double nanoseconds = round(strtod(text, &rest) * 1e9);
    if (rest != end || text + strspn(text, "0123456789.") != end)
        return -1;
    return nanoseconds < 0x1p63 ? (int64_t)nanoseconds : INT64_MAX;
}

static void take_time(struct sample_choice *choice, const struct arguments *arguments)
{
    const char *text = arguments->value;
    const char *comma = strchr(text, ',');
    choice->has_time = true;
    choice->from = comma ? parse_seconds(text, comma, 0) : -1;
    choice->until = comma ? parse_seconds(comma + 1, strchr(comma, 0), INT64_MAX) : -1;
    if (choice->from < 0 || choice->until < 0)
        usage_error(arguments, "--time takes FROM,TO in seconds, such as '1.5,4' or '2,', not '%s'",
                    text);
    if (choice->from >= choice->until)
        usage_error(arguments, "--time %s must end after it begins", text);
}

static bool take_selection_option(struct report_options *chosen, const struct arguments *arguments,
                                  int key)
{
    const char *value = arguments->value;
    if (key == 'i')
        chosen->analysis.input = value;
    else if (key == 'e')
        chosen->choice.event = value;
    else if (key == 'p')
        *ARRAY_PUSH(&chosen->choice.processes.list) = value;
    else if (key == 't')
        *ARRAY_PUSH(&chosen->choice.threads.list) = value;
    else if (key == KEY_STATE)
        *ARRAY_PUSH(&chosen->choice.states.list) = value;
    else if (key == KEY_JIT_ONLY)
        chosen->keeps_only_own = true;
    else if (key == KEY_TIME)
        take_time(&chosen->choice, arguments);
    else
        return input_options_take(&chosen->analysis, arguments, key);
    return true;
}

static bool take_naming_option(struct naming_options *naming, const struct arguments *arguments,
                               int key)
{
    if (key == KEY_NO_INLINE)
        naming->shows_inlined = false;
    else if (key == KEY_NO_DEMANGLE)
        naming->demangles = false;
    else if (key == KEY_SYMFS)
        naming->root = arguments_directory(arguments);
    else if (key == KEY_DEBUG_DIR)
        *ARRAY_PUSH(&naming->debug_directories.list) = arguments_directory(arguments);
    else if (key == KEY_KALLSYMS)
        naming->kallsyms = arguments->value;
    else
        return false;
    return true;
}

struct report_options profile_options_defaults(void)
{
    return (struct report_options){.analysis = input_options_defaults(default_input()),
                                   .naming = {.demangles = true, .shows_inlined = true}};
}

bool profile_options_take(struct report_options *options, const struct arguments *arguments,
                          int key)
{
    return take_selection_option(options, arguments, key) ||
           take_naming_option(&options->naming, arguments, key);
}

void profile_options_free(struct report_options *options)
{
    input_options_free(&options->analysis);
    free(options->choice.processes.list.items);
    free(options->choice.threads.list.items);
    free(options->choice.states.list.items);
    free(options->naming.debug_directories.list.items);
}
