#include <inttypes.h>

#include "cli/commands.h"
#include "cli/dump_tool.h"
#include "inspect/conformance.h"
#include "inspect/describe.h"

#define CASES_SHOWN 3u

enum {
    KEY_ALLOW = FIRST_TOOL_KEY,
};

static const struct command_option options[] = {
    {KEY_ALLOW, "allow", "NAME,...", "do not count these findings; may be repeated"},
    DUMP_TOOL_OPTIONS,
    {0},
};

struct check {
    struct dump_tool tool;
    struct string_set allowed;
    struct findings findings;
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
    uint64_t faults = count_cases(&check->findings.counted, false);
    uint64_t quirks = count_cases(&check->findings.counted, true);
    bool passed = !faults && !(tool->strict && quirks);
    if (tool->wants_json) {
        json_warnings(&tool->json, "warnings", &check->findings.counted);
        json_warnings(&tool->json, "allowed", &check->findings.allowed);
        json_bool(&tool->json, "passed", passed);
        json_end_document(&tool->json);
    } else if (tool->verbosity != VERBOSITY_QUIET || !passed) {
        findings_print(&check->findings,
                       tool->verbosity == VERBOSITY_VERBOSE ? SIZE_MAX : CASES_SHOWN, stdout);
        print_line(stdout, "%s: %s, with %" PRIu64 " fault%s and %" PRIu64 " quirk%s", subject,
                   passed ? "passed" : "failed", faults, plural(faults), quirks, plural(quirks));
    }
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}

static int check_dumps(struct check *check, char *const *paths, int count)
{
    for (int i = 0; i < count; i++) {
        struct error error;
        struct dump *dump = dump_open(paths[i], &check->tool.options, &error);
        if (!dump)
            return fail_with(&error);
        check_conformance(dump, &check->findings);
        dump_close(dump);
    }
    char subject[32];
    snprintf(subject, sizeof subject, "%d dumps", count);
    dump_tool_begin_output(&check->tool, "jitdump-check");
    return conclude(check, count == 1 ? input_display_name(paths[0]) : subject);
}

static int run(struct arguments *arguments)
{
    struct check check = {.tool = dump_tool_defaults()};
    while (dump_tool_next_option(&check.tool, arguments, NULL))
        allow(&check, arguments->value);
    if (!arguments->count)
        arguments_expect(arguments, 1);
    int status = check_dumps(&check, arguments->words, arguments->count);
    findings_free(&check.findings);
    string_set_free(&check.allowed);
    return status;
}

const struct command check_command = {
    .name = "check",
    .summary = "test dumps for faults, or say why a recording's frames have no names",
    .operands = "DUMP... | RECORDING",
    .details =
        "Each finding says what it does to stock 'perf inject --jit', and what jitdump does\n"
        "about it. Damage exits 1; a quirk does so only with --strict.",
    .example = "jitdump check --strict --allow line-bias jit-1234.dump\n"
               "  jitdump check perf.data",
    .options = options,
    .run = run,
};
