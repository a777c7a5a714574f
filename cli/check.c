#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/dump_tool.h"
#include "cli/json_output.h"
#include "inspect/conformance.h"
#include "inspect/diagnosis.h"

enum {
    KEY_ALLOW = FIRST_OWN_KEY,
    KEY_MAX_UNNAMED,
};

static const struct command_option options[] = {
    {KEY_ALLOW, "allow", "NAME,...", "do not count these findings; may be repeated"},
    {KEY_MAX_UNNAMED, "max-unnamed", "PERCENT",
     "exit 1 if more of a recording's samples are unnamed"},
    INPUT_OPTIONS,
    OUTCOME_OPTIONS,
    {0},
};

struct check {
    struct dump_tool tool;
    struct string_set allowed;
    struct analysis_options recording;
    double max_unnamed; /* or negative */
    struct findings findings;
    uint64_t faults, quirks;
};

static void allow(struct check *check, const char *list)
{
    char *names = string_copy(list);
    for (char *rest = names; rest;)
        string_set_add(&check->allowed, strsep(&rest, ","));
    free(names);
}

static uint64_t count_cases(const struct warnings *warnings, bool quirks)
{
    uint64_t count = 0;
    ARRAY_FOR_EACH(warning, &warnings->by_kind)
        if ((warning->kind->severity == SEVERITY_QUIRK) == quirks)
            count += warning->count;
    return count;
}

/* `subject` is what was checked, for the last line. */
static int conclude(struct check *check, const char *subject)
{
    struct dump_tool *tool = &check->tool;
    findings_allow(&check->findings, &check->allowed);
    uint64_t faults = check->faults + count_cases(&check->findings.counted, false);
    uint64_t quirks = check->quirks + count_cases(&check->findings.counted, true);
    bool passed = !faults && !(tool->outcome.strict && quirks);
    if (tool->outcome.wants_json) {
        json_warnings(&tool->json, "allowed", &check->findings.allowed);
        json_end_output(&tool->json, &check->findings.counted, passed);
    } else if (tool->outcome.verbosity != VERBOSITY_QUIET || !passed) {
        findings_print(
            &check->findings,
            tool->outcome.verbosity == VERBOSITY_VERBOSE ? SIZE_MAX : WARNING_CASES_SHOWN, stdout);
        print_line(stdout, "%s: %s, with %" PRIu64 " fault%s and %" PRIu64 " quirk%s", subject,
                   passed ? "passed" : "failed", faults, plural(faults), quirks, plural(quirks));
    }
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}

static void report_diagnosis(struct check *check, const struct diagnosis *diagnosis)
{
    struct dump_tool *tool = &check->tool;
    double share = percent_of(diagnosis->unnamed_samples, diagnosis->samples);
    bool too_many = check->max_unnamed >= 0 && share > check->max_unnamed;
    check->faults = diagnosis_count(diagnosis, false, &check->allowed) + too_many;
    check->quirks = diagnosis_count(diagnosis, true, &check->allowed);
    dump_tool_begin_output(tool, "jitdump-check-recording");
    if (tool->outcome.wants_json) {
        diagnosis_json(diagnosis, &tool->json);
    } else if (tool->outcome.verbosity != VERBOSITY_QUIET || check->faults ||
               (tool->outcome.strict && check->quirks)) {
        diagnosis_print(diagnosis, stdout);
        if (too_many)
            printf("More than %g%% of the samples have unnamed frames.\n", check->max_unnamed);
    }
}

static int check_recording(struct check *check, const char *path)
{
    struct error error;
    struct analysis analysis;
    struct diagnosis diagnosis = {0};
    struct dump_options *dumps = &check->recording.sources.dump;
    check->recording.input = path;
    dumps->line_bias = check->tool.options.line_bias;
    int status;
    if (analysis_open(&analysis, &check->recording, &error) &&
        diagnose(&diagnosis, &analysis, dumps->input_flags, &error)) {
        report_diagnosis(check, &diagnosis);
        warnings_merge(&check->findings.counted, &analysis.warnings);
        status = conclude(check, input_display_name(path));
    } else {
        status = fail_with(&error);
    }
    free(diagnosis.processes.items);
    analysis_close(&analysis);
    return status;
}

static bool check_dump(struct check *check, const struct input *input, const char *path,
                       struct error *error)
{
    struct dump *dump =
        dump_open_input(input, input_display_name(path), check->tool.options.line_bias, error);
    if (!dump)
        return false;
    check_conformance(dump, &check->findings);
    dump_close(dump);
    return true;
}

/* A pipe is used up by looking at it, so the copy that was made becomes standard input. */
static const char *name_again(const struct input *input, const char *path)
{
    bool is_copy = input->status.st_nlink == 0;
    return is_copy && lseek(input->fd, 0, SEEK_SET) == 0 && dup2(input->fd, STDIN_FILENO) >= 0
               ? "-"
               : path;
}

static int check_operands(struct check *check, const struct arguments *arguments)
{
    struct stat status;
    if (arguments->count == 1 && stat(arguments->words[0], &status) == 0 && S_ISDIR(status.st_mode))
        return check_recording(check, arguments->words[0]);
    for (int i = 0; i < arguments->count; i++) {
        const char *path = arguments->words[i];
        struct error error;
        struct input input;
        if (!input_open(&input, path, check->tool.options.input_flags, &error))
            return fail_with(&error);
        bool is_recording = arguments->count == 1 && input_is_recording(&input);
        if (is_recording)
            path = name_again(&input, path);
        bool ok = is_recording || check_dump(check, &input, path, &error);
        input_close(&input);
        if (!ok)
            return fail_with(&error);
        if (is_recording)
            return check_recording(check, path);
    }
    const struct source_options *sources = &check->recording.sources;
    if (check->max_unnamed >= 0 || sources->directories.count || sources->given.count)
        usage_error(arguments, "--max-unnamed, --dump-dir and --dump need a recording, not a dump");
    char subject[32];
    snprintf(subject, sizeof subject, "%d dumps", arguments->count);
    dump_tool_begin_output(&check->tool, "jitdump-check");
    return conclude(check,
                    arguments->count == 1 ? input_display_name(arguments->words[0]) : subject);
}

static int run(struct arguments *arguments)
{
    struct check check = {
        .tool = dump_tool_defaults(), .recording = input_options_defaults(NULL), .max_unnamed = -1};
    for (int key; (key = dump_tool_next_option(&check.tool, arguments));)
        if (key == KEY_ALLOW)
            allow(&check, arguments->value);
        else if (key == KEY_MAX_UNNAMED)
            check.max_unnamed = arguments_percent(arguments);
        else
            input_options_take(&check.recording, arguments, key);
    if (!arguments->count)
        arguments_expect(arguments, 1);
    int status = check_operands(&check, arguments);
    findings_free(&check.findings);
    string_set_free(&check.allowed);
    input_options_free(&check.recording);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "test dumps for faults, or say why a recording's frames have no names",
    .operands = "DUMP... | RECORDING",
    .details =
        "Each finding says what it does to stock 'perf inject --jit', and what jitdump does\n"
        "about it. Damage exits 1; a quirk does so only with --strict.\n\n"
        "For a recording, injected or not, it lists each process that has unnamed frames\n"
        "in generated code, with their share, the cause and the remedy.",
    .example = "jitdump check --strict --allow line-bias jit-1234.dump\n"
               "  jitdump check perf.data",
    .options = options,
    .run = run,
};
