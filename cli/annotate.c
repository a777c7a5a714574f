#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/profile_options.h"
#include "cli/progress_line.h"
#include "report/annotate/annotation.h"

#define CANDIDATES_SHOWN 20u

enum {
    KEY_ASSEMBLY = FIRST_VIEW_KEY,
    KEY_SYNTAX,
    KEY_CONTEXT,
    KEY_SOURCE_DIR,
};

static const struct command_option options[] = {
    RECORDING_OPTION,
    {KEY_ASSEMBLY, "assembly", NULL, "add the instructions of each compilation that was sampled"},
    {KEY_SYNTAX, "syntax", "att|intel", "the same, with x86 code in this syntax (att)"},
    {KEY_CONTEXT, "context", "COUNT", "lines and instructions to show around those with samples"},
    {KEY_SOURCE_DIR, "source-dir", "DIR", "look for source files here first; may be repeated"},
    PROFILE_OPTIONS,
    OUTCOME_OPTIONS,
    {0},
};

struct request {
    struct report_options options;
    struct outcome_options outcome;
    struct words source_folders;
    const char *function;
    size_t context;
    bool uses_intel_syntax;
};

static void take_option(struct request *request, const struct arguments *arguments, int key)
{
    static const char *const syntaxes[] = {"att", "intel"};
    if (key == KEY_SYNTAX)
        request->uses_intel_syntax = arguments_choice(arguments, syntaxes, LENGTH_OF(syntaxes));
    if (key == KEY_CONTEXT)
        request->context = (size_t)arguments_unsigned(arguments, 0, INT32_MAX);
    if (key == KEY_SOURCE_DIR)
        *ARRAY_PUSH(&request->source_folders.list) = arguments_directory(arguments);
    outcome_options_take(&request->outcome, key);
    request->options.needs.needs_code |= key == KEY_ASSEMBLY || key == KEY_SYNTAX;
}

/* As a shell takes it. */
static void print_quoted(const char *words)
{
    fputc('\'', stderr);
    for (; *words; words++)
        if (*words == '\'')
            fputs("'\\''", stderr);
        else
            fputc(*words, stderr);
    fputs("'\n", stderr);
}

static int refuse_name(const struct request *request, const struct report *report,
                       const struct candidates *candidates)
{
    const char *recording = report->analysis.scan.recording.name;
    size_t count = candidates->list.count;
    if (!count)
        print_error("%s: no sampled function has '%s' in its name; 'jitdump report --top 0' lists "
                    "them all",
                    recording, request->function);
    else
        print_error("%s: '%s' fits %zu functions; name one of them:", recording, request->function,
                    count);
    for (size_t i = 0; i < count && i < CANDIDATES_SHOWN; i++) {
        const struct candidate *candidate = &candidates->list.items[i];
        char *words = spell_candidate(&report->profile, candidates, candidate->definition);
        fprintf(stderr, "%9.2f%%  ",
                percent_of(candidate->total.period, report->profile.total.period));
        print_quoted(words);
        free(words);
    }
    if (count > CANDIDATES_SHOWN)
        fprintf(stderr, "    (and %zu more)\n", count - CANDIDATES_SHOWN);
    return STATUS_FAILED;
}

static int show(const struct request *request, const struct report *report,
                const struct annotation *annotation)
{
    const struct warnings *warnings = &report->analysis.warnings;
    bool passed = outcome_passes(&request->outcome, warnings);
    ARRAY_FOR_EACH(file, &annotation->files)
        passed &= !request->outcome.strict || !(file->text.is_newer || file->lack);
    if (request->outcome.wants_json) {
        struct json json = json_begin_output("jitdump-annotate");
        json_string(&json, "input", report->analysis.scan.recording.name);
        annotation_json(annotation, &json);
        json_end_output(&json, warnings, passed);
    } else {
        annotation_print(annotation, request->context, use_colour(stdout));
    }
    return passed ? STATUS_DONE : STATUS_PROBLEM;
}

static int annotate(const struct request *request, const struct report *report,
                    struct disassembler *disassembler)
{
    struct candidates candidates = find_candidates(&report->profile, request->function);
    int status;
    if (!candidates.list.count || are_several_functions(&report->profile, &candidates)) {
        status = refuse_name(request, report, &candidates);
    } else {
        struct annotation annotation;
        annotation_make(&annotation, report, &candidates, &request->source_folders, disassembler);
        status = show(request, report, &annotation);
        annotation_free(&annotation);
    }
    free(candidates.list.items);
    return status;
}

static int read_and_annotate(const struct request *request)
{
    struct error error;
    struct disassembler *disassembler = NULL;
    if (request->options.needs.needs_code &&
        !(disassembler = disassembler_create(request->uses_intel_syntax, &error)))
        return fail_with(&error);
    if (request->outcome.verbosity != VERBOSITY_QUIET)
        progress_line_enable();
    struct report report;
    bool ok = report_open(&report, &request->options, &error);
    outcome_print_warnings(&request->outcome, &report.analysis.warnings);
    int status = ok ? annotate(request, &report, disassembler) : fail_with(&error);
    report_close(&report);
    disassembler_destroy(disassembler);
    return status;
}

static int run(struct arguments *arguments)
{
    struct request request = {.options = profile_options_defaults(), .context = USUAL_CONTEXT};
    for (int key; (key = arguments_next(arguments));)
        if (!profile_options_take(&request.options, arguments, key))
            take_option(&request, arguments, key);
    arguments_expect(arguments, 1);
    request.function = arguments->words[0];
    if (!*request.function)
        usage_error(arguments, "the function's name is empty");
    request.options.naming.needs_lines = true;
    int status = read_and_annotate(&request);
    profile_options_free(&request.options);
    free(request.source_folders.list.items);
    return status;
}

const struct command annotate_command = {
    .name = "annotate",
    .summary = "show a function's source, and its instructions, with the share of each line",
    .operands = "FUNCTION",
    .details =
        "FUNCTION is a name or a part of one. Among functions of one name, 'NAME FILE:LINE'\n"
        "chooses; FILE:LINE will do alone. Reads an injected recording, or a raw one with its\n"
        "dumps. Exits 1 if a dump or an image is missing or refused.",
    .example = "jitdump annotate --assembly parse",
    .options = options,
    .run = run,
};
