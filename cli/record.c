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
    KEY_DELAY,
    KEY_INSPECTOR,
};

static const struct command_option options[] = {
    {'o', "output", "FILE", "where to write the profile (perf.jit.data)"},
    {'p', "process", "PID", "record this running process, and no command; may be\nrepeated"},
    {'d', "duration", "SECONDS", "stop sampling after this long (at the end, or at Ctrl-C)"},
    {KEY_DELAY, "delay", "SECONDS", "start sampling after this long (0)"},
    {KEY_INSPECTOR, "inspector", NULL,
     "with -p, let Node open its inspector's local port for\na moment, which names its code"},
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

static void add_process(struct record_request *request, const struct arguments *arguments)
{
    pid_t pid = (pid_t)arguments_unsigned(arguments, 1, INT32_MAX);
    ARRAY_FOR_EACH(known, &request->pids)
        if (*known == pid)
            return;
    *ARRAY_PUSH(&request->pids) = pid;
}

static void take_option(struct record_request *request, struct inject_request *inject, int key,
                        const struct arguments *arguments)
{
    static const char *const call_graphs[] = {"fp", "dwarf", "none"};
    switch (key) {
    case 'o':
        inject->options.output = arguments->value;
        break;
    case 'p':
        add_process(request, arguments);
        break;
    case 'd':
        request->duration = arguments_milliseconds(arguments);
        if (!request->duration)
            usage_error(arguments, "--duration must be at least 0.001");
        break;
    case KEY_DELAY:
        request->delay = arguments_milliseconds(arguments);
        break;
    case KEY_INSPECTOR:
        request->may_open_inspector = true;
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
    inject->options.analysis.sources.source_maps = SOURCE_MAPS_KEEP;
    /* There may be no perf to view it with. */
    if (request->uses_sampler)
        inject->viewer = "jitdump report -i";
    bool written = session.has_recording && inject_and_summarise(inject) != STATUS_FAILED;
    if (session.has_recording)
        session_tell_costs(&session);
    session_close(&session);
    return session.status || (written && session.is_whole) ? session.status : STATUS_OWN_FAILURE;
}

static void check_usage(const struct record_request *request, const struct arguments *arguments)
{
    if (!arguments->count && !request->pids.count)
        usage_error(arguments, "expected a command to run, or -p and a running process");
    if (arguments->count && request->pids.count)
        usage_error(arguments, "-p takes the place of a command; -d says for how long to record");
    if (request->uses_sampler && request->pids.count)
        usage_error(arguments, "the sampler cannot enter a running process, so -p needs perf");
    if (request->uses_sampler && request->perf_options.count)
        usage_error(arguments, "the sampler cannot do -e or --perf-option");
    if (request->may_open_inspector && !request->pids.count)
        usage_error(arguments, "--inspector is only for -p");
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
    check_usage(&request, arguments);
    request.command = arguments->count ? arguments->words : NULL;
    request.output = inject.options.output;
    int status = record(&request, &inject);
    free(request.perf_options.items);
    free(request.pids.items);
    return status;
}

const struct command record_command = {
    .name = "record",
    .summary = "profile a command or a process, with names for its JIT code",
    .operands = "{[--] COMMAND [ARGUMENT]... | -p PID}",
    .details =
        "Records with perf or, where perf is missing or forbidden, with the built-in sampler.\n"
        "Then it injects the dumps and lists your hottest functions. The raw recording and\n"
        "the dumps are kept in OUTPUT.raw/. Ctrl-C ends the command and still gives a profile.\n"
        "After -d, a command runs on to its end.\n"
        "\n"
        "With -p, a running Java, .NET, Node or Python process is made to log its code while\n"
        "perf records it. Ctrl-C then ends only the recording.\n"
        "\n"
        "The exit status is the command's; 125 if it succeeded or never ran but there is no\n"
        "whole profile, 126 if it could not be run, and 127 if it was not found.",
    .example = "jitdump record -- node app.js",
    .options = options,
    .operands_are_a_command = true,
    .run = run,
};
