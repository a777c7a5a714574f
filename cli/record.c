#include "analysis/runtimes.h"
#include "cli/commands.h"
#include "cli/inject.h"
#include "cli/signals.h"
#include "record/session.h"

#define HOTTEST_SHOWN 10u

enum {
    KEY_SAMPLER = FIRST_OWN_KEY,
    KEY_WALL_CLOCK,
    KEY_CALL_GRAPH,
    KEY_PERF_OPTION,
    KEY_RUNTIME,
};

static const struct command_option options[] = {
    {'o', "output", "FILE", "where to write the profile (perf.jit.data)"},
    {'F', "frequency", "HZ",
     "samples a second, up to 20000 (999); of CPU time,\nthe sampler takes at most one for each "
     "kernel tick"},
    {KEY_CALL_GRAPH, "call-graph", "fp|dwarf|none",
     "how to find callers (as the command needs); dwarf\ncopies stacks, and leaves them in the "
     "profile"},
    {'e', "event", "EVENT", "what perf counts; may be repeated"},
    {KEY_PERF_OPTION, "perf-option", "WORD", "one more word for 'perf record'; may be repeated"},
    {KEY_SAMPLER, "sampler", NULL, "use the built-in sampler even if perf works"},
    {KEY_WALL_CLOCK, "wall-clock", NULL, "sample waiting threads too; implies --sampler"},
    {KEY_RUNTIME, "runtime", "NAME",
     "switch on dumps for node, python, java or another\nruntime, for all or for none; "
     "may be repeated (the\none that COMMAND names, or else all)"},
    {'q', "quiet", NULL, "print no message but errors"},
    {'v', "verbose", NULL, "print more detail, and perf's command line and messages"},
    {0},
};

static void choose_runtime(struct record_request *request, const struct arguments *arguments)
{
    const char *names[MOST_RUNTIMES + 2];
    uint32_t sets[MOST_RUNTIMES + 2] = {0};
    size_t count = 0;
    for (size_t i = 0; i < runtime_count; i++) {
        if (runtimes[i].switches[0].variable) {
            sets[count] = 1u << i;
            names[count++] = runtimes[i].name;
        }
    }
    sets[count] = ALL_RUNTIMES;
    names[count++] = "all";
    names[count++] = "none";
    request->runtimes |= sets[arguments_choice(arguments, names, count)];
    request->chose_runtimes = true;
}

static void take_option(struct record_request *request, struct inject_request *inject, int key,
                        const struct arguments *arguments)
{
    static const char *const call_graphs[] = {"fp", "dwarf", "none"};
    switch (key) {
    case 'o':
        inject->options.output = arguments->value;
        break;
    case 'F':
        request->frequency = (unsigned)arguments_unsigned(arguments, 1, SAMPLER_MAX_FREQUENCY);
        break;
    case KEY_CALL_GRAPH:
        request->call_graph =
            (enum call_graph)arguments_choice(arguments, call_graphs, LENGTH_OF(call_graphs));
        request->chose_call_graph = true;
        break;
    case 'e':
        *ARRAY_PUSH(&request->perf_options) = "-e";
        *ARRAY_PUSH(&request->perf_options) = arguments->value;
        break;
    case KEY_PERF_OPTION:
        if (perf_option_is_reserved(arguments->value))
            usage_error(arguments, "'%s' cannot be passed on: the output, clock and target are set",
                        arguments->value);
        *ARRAY_PUSH(&request->perf_options) = arguments->value;
        break;
    case KEY_WALL_CLOCK:
    case KEY_SAMPLER:
        request->wall_clock |= key == KEY_WALL_CLOCK;
        request->uses_sampler = true;
        break;
    case KEY_RUNTIME:
        choose_runtime(request, arguments);
        break;
    default:
        outcome_options_take(&inject->outcome, key);
    }
}

static void tell(const void *listener, enum news kind, const char *text)
{
    enum verbosity verbosity = *(const enum verbosity *)listener;
    if ((kind == NEWS_DETAIL || kind == NEWS_QUOTE_IN_DETAIL) && verbosity != VERBOSITY_VERBOSE)
        return;
    if (kind == NEWS_ERROR)
        print_error("%s", text);
    else if (kind == NEWS_WARNING)
        print_warning("%s", text);
    else if (kind == NEWS_DETAIL || kind == NEWS_NOTE)
        print_note(verbosity, "%s", text);
    else if (kind == NEWS_QUOTE_OF_ERROR || verbosity != VERBOSITY_QUIET)
        print_line(stderr, "%s", text);
}

static int record(struct record_request *request, struct inject_request *inject)
{
    struct session session;
    session_record(&session, request);
    inject->options.analysis.input = session.workspace.recording;
    /* There may be no perf to view it with. */
    if (request->uses_sampler)
        inject->viewer = "jitdump report -i";
    bool written = session.has_recording && inject_and_summarise(inject) != STATUS_FAILED;
    if (session.has_recording)
        session_tell_costs(&session);
    session_close(&session);
    return session.status || (written && session.is_whole) ? session.status : STATUS_OWN_FAILURE;
}

static int run(struct arguments *arguments)
{
    struct inject_request inject = inject_request_defaults();
    struct record_request request = {
        .frequency = DEFAULT_FREQUENCY, .tell = tell, .listener = &inject.outcome.verbosity};
    signals_set_failure_status(STATUS_OWN_FAILURE);
    signals_prepare_to_run_a_command();
    inject.hottest = HOTTEST_SHOWN;
    for (int key; (key = arguments_next(arguments));)
        take_option(&request, &inject, key, arguments);
    if (arguments->count == 0)
        usage_error(arguments, "expected a command to run");
    if (request.uses_sampler && request.perf_options.count)
        usage_error(arguments, "the sampler cannot do -e or --perf-option");
    request.command = arguments->words;
    request.output = inject.options.output;
    int status = record(&request, &inject);
    free(request.perf_options.items);
    return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "profile a command, with names for its JIT code",
    .operands = "[--] COMMAND [ARGUMENT]...",
    .details =
        "Records with perf or, where perf is missing or forbidden, with the built-in sampler.\n"
        "Then it injects the dumps and lists the hottest JIT functions. The raw recording and\n"
        "the dumps are kept in OUTPUT.raw/. Ctrl-C ends the command and still gives a profile.\n"
        "\n"
        "The exit status is the command's; 125 if it succeeded or never ran but there is no\n"
        "whole profile, 126 if it could not be run, and 127 if it was not found.",
    .example = "jitdump record -- node app.js",
    .options = options,
    .operands_are_a_command = true,
    .run = run,
};
