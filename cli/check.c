#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/shared_options.h"
#include "inspect/conformance.h"
#include "inspect/diagnosis.h"
#include "inspect/dump_folder.h"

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
    struct outcome_options outcome;
    struct analysis_options recording;
    struct string_set allowed;
    double max_unnamed; /* or negative */
    struct findings findings;
    size_t dump_count;
};

struct score {
    uint64_t faults, quirks;
};

static void allow(struct check *check, const char *list)
{
    char *names = string_copy(list);
    for (char *rest = names, *name; (name = strsep(&rest, ","));)
        if (*name)
            string_set_add(&check->allowed, name);
    free(names);
}

/* No error, since a script may name a finding of a later release. */
static void warn_of_unknown_names(const struct check *check)
{
    ARRAY_FOR_EACH(name, &check->allowed.strings)
        if (!finding_exists(*name) && check->outcome.verbosity != VERBOSITY_QUIET)
            print_warning("--allow: no finding is named '%s'; check the spelling, or try a newer "
                          "jitdump",
                          *name);
}

static void score_add(struct score *score, enum severity severity, uint64_t count)
{
    *(severity == SEVERITY_QUIRK ? &score->quirks : &score->faults) += count;
}

static bool has_too_many_unnamed(const struct check *check, const struct diagnosis *diagnosis)
{
    return check->max_unnamed >= 0 &&
           percent_of(diagnosis->unnamed_samples, diagnosis->samples) > check->max_unnamed;
}

static struct score score_of(const struct check *check, const struct diagnosis *diagnosis)
{
    struct score score = {0};
    ARRAY_FOR_EACH(warning, &check->findings.counted.by_kind)
        score_add(&score, warning->kind->severity, warning->count);
    if (!diagnosis)
        return score;
    score.faults += has_too_many_unnamed(check, diagnosis);
    ARRAY_FOR_EACH(process, &diagnosis->processes)
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            if (process_has_cause(process, cause) &&
                string_set_find(&check->allowed, cause_kinds[cause].name) == NO_INDEX)
                score_add(&score, cause_kinds[cause].severity, 1);
    return score;
}

static void print_json(const struct check *check, const struct diagnosis *diagnosis, bool passed)
{
    struct json json = json_begin_output(diagnosis ? "jitdump-check-recording" : "jitdump-check");
    if (diagnosis)
        diagnosis_json(diagnosis, &json);
    json_warnings(&json, "allowed", &check->findings.allowed);
    json_end_output(&json, &check->findings.counted, passed);
}

static void print_findings(const struct check *check, const struct diagnosis *diagnosis)
{
    if (diagnosis)
        diagnosis_print(diagnosis, stdout);
    if (diagnosis && has_too_many_unnamed(check, diagnosis))
        printf("More than %g%% of the samples have unnamed frames.\n", check->max_unnamed);
    bool verbose = check->outcome.verbosity == VERBOSITY_VERBOSE;
    findings_print(&check->findings, verbose ? SIZE_MAX : WARNING_CASES_SHOWN, stdout);
}

/* `subject` is what was checked, for the last line. Only a recording has a diagnosis. */
static int conclude(struct check *check, const char *subject, const struct diagnosis *diagnosis)
{
    findings_allow(&check->findings, &check->allowed);
    struct score score = score_of(check, diagnosis);
    bool passed = !score.faults && !(check->outcome.strict && score.quirks);
    if (check->outcome.wants_json) {
        print_json(check, diagnosis, passed);
    } else if (check->outcome.verbosity != VERBOSITY_QUIET || !passed) {
        print_findings(check, diagnosis);
        print_line(stdout, "%s: %s, with %" PRIu64 " fault%s and %" PRIu64 " quirk%s", subject,
                   passed ? "passed" : "failed", score.faults, plural(score.faults), score.quirks,
                   plural(score.quirks));
    }
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}

/* `name` is what the user knows it by. */
static int check_recording(struct check *check, const char *path, const char *name)
{
    struct error error;
    struct analysis analysis;
    struct diagnosis diagnosis = {0};
    check->recording.input = path;
    int status;
    if (analysis_open(&analysis, &check->recording, &error) &&
        diagnose(&diagnosis, &analysis, &error)) {
        warnings_merge(&check->findings.counted, &analysis.warnings);
        status = conclude(check, name, &diagnosis);
    } else {
        status = fail_with(&error);
    }
    free(diagnosis.processes.items);
    analysis_close(&analysis);
    return status;
}

static bool check_dump(struct check *check, const struct input *input, const char *name,
                       struct error *error)
{
    struct dump *dump = dump_open_input(input, name, &check->recording.sources.dump, error);
    if (!dump)
        return false;
    check_conformance(dump, &check->findings);
    dump_close(dump);
    check->dump_count++;
    return true;
}

static bool check_folder(struct check *check, const char *folder, struct error *error)
{
    struct string_set paths = {0};
    bool ok = dump_folder_list(folder, &paths, error);
    for (size_t i = 0; ok && i < paths.strings.count; i++) {
        struct input input;
        if ((ok = input_open(&input, paths.strings.items[i], FOLDER_DUMP_FLAGS, error))) {
            ok = check_dump(check, &input, paths.strings.items[i], error);
            input_close(&input);
        }
    }
    string_set_free(&paths);
    return ok;
}

/* As `perf record --threads` makes one. */
static bool is_recording_folder(const char *path)
{
    char *header = string_format("%s/data", path);
    struct error ignored;
    struct input input;
    bool is_open = input_open(&input, header, INPUT_ANY_OWNER, &ignored);
    bool is_recording =
        is_open ? input_is_recording(&input) : !is_folder(header) && !access(header, F_OK);
    if (is_open)
        input_close(&input);
    free(header);
    return is_recording;
}

/* A pipe is used up by looking at it, so the copy that was made becomes standard input. */
static const char *name_again(const struct input *input, const char *path)
{
    bool is_copy = input->status.st_nlink == 0;
    return is_copy && lseek(input->fd, 0, SEEK_SET) == 0 && dup2(input->fd, STDIN_FILENO) >= 0
               ? "-"
               : path;
}

static int conclude_dumps(struct check *check, const struct arguments *arguments)
{
    const struct source_options *sources = &check->recording.sources;
    if (check->max_unnamed >= 0 || sources->directories.count || sources->given.count)
        usage_error(arguments, "--max-unnamed, --dump-dir and --dump need a recording, not a dump");
    if (arguments->count == 1 && check->dump_count == 1)
        return conclude(check, input_display_name(arguments->words[0]), NULL);
    char subject[32];
    snprintf(subject, sizeof subject, "%zu dumps", check->dump_count);
    return conclude(check, subject, NULL);
}

static int check_operands(struct check *check, const struct arguments *arguments)
{
    bool is_alone = arguments->count == 1;
    for (int i = 0; i < arguments->count; i++) {
        const char *path = arguments->words[i];
        const char *name = input_display_name(path);
        struct error error;
        if (is_folder(path)) {
            if (is_alone && is_recording_folder(path))
                return check_recording(check, path, name);
            if (!check_folder(check, path, &error))
                return fail_with(&error);
            continue;
        }
        struct input input;
        if (!input_open(&input, path, NAMED_DUMP_FLAGS, &error))
            return fail_with(&error);
        if (is_alone && input_is_recording(&input)) {
            path = name_again(&input, path);
            input_close(&input);
            return check_recording(check, path, name);
        }
        bool ok = check_dump(check, &input, name, &error);
        input_close(&input);
        if (!ok)
            return fail_with(&error);
    }
    return conclude_dumps(check, arguments);
}

static int run(struct arguments *arguments)
{
    struct check check = {.recording = input_options_defaults(NULL), .max_unnamed = -1};
    for (int key; (key = arguments_next(arguments));)
        if (key == KEY_ALLOW)
            allow(&check, arguments->value);
        else if (key == KEY_MAX_UNNAMED)
            check.max_unnamed = arguments_percent(arguments);
        else if (!outcome_options_take(&check.outcome, key))
            input_options_take(&check.recording, arguments, key);
    if (!arguments->count)
        usage_error(arguments, "expected a dump or a recording");
    warn_of_unknown_names(&check);
    int status = check_operands(&check, arguments);
    findings_free(&check.findings);
    string_set_free(&check.allowed);
    input_options_free(&check.recording);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "test dumps for faults, or say why a recording's frames have no names",
    .operands = "DUMP... | FOLDER... | RECORDING",
    .details =
        "Each finding says what it does to stock 'perf inject --jit', and what jitdump does\n"
        "about it. Damage exits 1; a quirk does so only with --strict. A folder stands for\n"
        "all the dumps below it.\n\n"
        "For a recording, injected or not, it lists each process that has unnamed frames\n"
        "in generated code, with their share, the cause and the remedy.",
    .example = "jitdump check --strict --allow line-bias jit-1234.dump\n"
               "  jitdump check perf.data",
    .options = options,
    .run = run,
};
