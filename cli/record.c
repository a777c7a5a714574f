#include <unistd.h>

#include "base/files/file.h"
#include "base/files/output.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/inject.h"
#include "cli/signals.h"
#include "native/keeping.h"
#include "record/child.h"
#include "record/collector.h"
#include "record/gather.h"
#include "record/perf.h"
#include "record/perf_maps.h"
#include "record/runtimes.h"
#include "record/sampler.h"

#define DEFAULT_FREQUENCY 999u
#define HOTTEST_SHOWN 10u
#define ALL_RUNTIMES ((1u << RUNTIME_COUNT) - 1)

enum {
    KEY_SAMPLER = FIRST_OWN_KEY,
    KEY_WALL_CLOCK,
    KEY_CALL_GRAPH,
    KEY_PERF_OPTION,
    KEY_RUNTIME,
};

static const struct command_option options[] = {
    {'o', "output", "FILE", "where to write the profile (perf.jit.data)"},
    {'F', "frequency", "HZ", "samples a second, up to 20000 (999)"},
    {KEY_CALL_GRAPH, "call-graph", "fp|dwarf|none",
     "how to find callers (fp; dwarf for python); dwarf\ncopies stacks, and needs perf"},
    {'e', "event", "EVENT", "what perf counts; may be repeated"},
    {KEY_PERF_OPTION, "perf-option", "WORD", "one more word for 'perf record'; may be repeated"},
    {KEY_SAMPLER, "sampler", NULL, "use the built-in sampler even if perf works"},
    {KEY_WALL_CLOCK, "wall-clock", NULL, "sample waiting threads too; implies --sampler"},
    {KEY_RUNTIME, "runtime", "NAME",
     "switch on dumps for node, python, dotnet, erlang,\njulia, java, php, jitwriter, all or none; "
     "may be\nrepeated (the one that COMMAND names, or else all)"},
    {'q', "quiet", NULL, "print no message but errors"},
    {'v', "verbose", NULL, "print more detail, and perf's command line and messages"},
    {0},
};

struct session {
    struct record_request request;
    struct inject_request inject;
    bool uses_sampler;
    bool chose_call_graph;
    bool chose_runtimes;
    unsigned runtimes; /* a bit for each */

    struct workspace workspace;
    struct environment for_runtimes;
    struct environment for_recorder;
    struct child child;
    struct perf_run perf;
    struct sampler_run sampler;
};

static void choose_runtime(struct session *session, const struct arguments *arguments)
{
    const char *choices[RUNTIME_COUNT + 2] = {[RUNTIME_COUNT] = "all", "none"};
    memcpy(choices, runtime_names, sizeof runtime_names);
    size_t choice = arguments_choice(arguments, choices, LENGTH_OF(choices));
    if (choice <= RUNTIME_COUNT)
        session->runtimes |= choice == RUNTIME_COUNT ? ALL_RUNTIMES : 1u << choice;
    session->chose_runtimes = true;
}

static void take_option(struct session *session, int key, const struct arguments *arguments)
{
    static const char *const call_graphs[] = {"fp", "dwarf", "none"};
    struct record_request *request = &session->request;
    switch (key) {
    case 'o':
        session->inject.options.output = arguments->value;
        break;
    case 'F':
        request->frequency = (unsigned)arguments_unsigned(arguments, 1, SAMPLER_MAX_FREQUENCY);
        break;
    case KEY_CALL_GRAPH:
        request->call_graph =
            (enum call_graph)arguments_choice(arguments, call_graphs, LENGTH_OF(call_graphs));
        session->chose_call_graph = true;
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
        session->uses_sampler = true;
        break;
    case KEY_RUNTIME:
        choose_runtime(session, arguments);
        break;
    default:
        outcome_options_take(&session->inject.outcome, key);
    }
}

static bool asks_for_perf(const struct session *session)
{
    return session->request.perf_options.count ||
           (session->chose_call_graph && session->request.call_graph == CALL_GRAPH_DWARF);
}

static void read_arguments(struct session *session, struct arguments *arguments)
{
    for (int key; (key = arguments_next(arguments));)
        take_option(session, key, arguments);
    if (arguments->count == 0)
        usage_error(arguments, "expected a command to run");
    if (session->uses_sampler && asks_for_perf(session))
        usage_error(arguments, "the sampler cannot do -e, --perf-option or --call-graph dwarf");
    session->request.command = arguments->words;
    enum runtime named = runtime_of_program(arguments->words[0]);
    if (!session->chose_runtimes)
        session->runtimes =
            named == RUNTIME_COUNT ? ALL_RUNTIMES : 1u << named | 1u << RUNTIME_JITWRITER;
    /* Python's functions are only ever callers, and few builds of it keep frame pointers. */
    if (!session->chose_call_graph && named == RUNTIME_PYTHON)
        session->request.call_graph = CALL_GRAPH_DWARF;
}

static enum verbosity verbosity(const struct session *session)
{
    return session->inject.outcome.verbosity;
}

/* Lines that only tell of perf's progress are for -v. */
static void show_perf_messages(struct session *session, bool wanted)
{
    bool verbose = verbosity(session) == VERBOSITY_VERBOSE;
    char *text = perf_new_messages(&session->perf);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line && (verbose || (wanted && !text_starts_with(line, "[ perf record:"))))
            print_line(stderr, "perf: %s", line);
    free(text);
}

/* Before the command runs, so that a long run does not end in a path that cannot be written. */
static bool check_output(const char *path, struct error *error)
{
    struct stat status;
    if (path_is_dash(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return FAIL(error, path, NO_OFFSET, "is not a file; name one, as the dumps go beside it");
    struct output output;
    bool writable = output_create(&output, path, S_IRUSR | S_IWUSR, error);
    output_close(&output);
    return writable;
}

static void switch_on_runtimes(struct session *session)
{
    for (unsigned runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        struct error error;
        if (session->runtimes >> runtime & 1 &&
            !runtime_switch_on((enum runtime)runtime, &session->workspace, &session->for_runtimes,
                               &error) &&
            (session->runtimes != ALL_RUNTIMES || verbosity(session) == VERBOSITY_VERBOSE))
            print_note(verbosity(session), "%s code will have no names: %s", runtime_names[runtime],
                       error.message);
    }
    struct error error;
    if ((session->runtimes || session->uses_sampler) &&
        !collector_switch_on(&session->workspace, &session->for_runtimes, &session->for_recorder,
                             &error))
        print_note(verbosity(session), "dumps are gathered afterwards: %s", error.message);
}

static void say_what_is_set(const struct session *session)
{
    if (verbosity(session) == VERBOSITY_QUIET || !session->for_runtimes.variables.count)
        return;
    print_note(verbosity(session), "to get dumps of JIT code, preloading a collector and setting");
    ARRAY_FOR_EACH(variable, &session->for_runtimes.variables) {
        char *text = variable_describe(variable);
        print_line(stderr, "    %s", text);
        free(text);
    }
}

/* A failure that may be our doing is said even under -q. */
static void say_what_python_cost(const struct session *session, int status)
{
    struct collector_notes notes = collector_take_notes(&session->workspace);
    if (notes.python_kept_jit)
        print_note(verbosity(session), "Python cannot log its functions while its own JIT is on, "
                                       "so they have no names; PYTHON_JIT=0 gives them");
    bool was_stopped =
        status == STATUS_SIGNAL_BASE + SIGINT || status == STATUS_SIGNAL_BASE + SIGTERM;
    if (notes.python_switched_on && status && !was_stopped)
        print_warning("the command failed. If it works alone: with PYTHON_PERF_JIT_SUPPORT=1 each "
                      "Python call takes C stack, so deep recursion can fail; set it to 0, or pass "
                      "--runtime none, to record without Python's names");
}

static bool prepare_child(struct session *session, struct error *error)
{
    return child_prepare(&session->child, session->request.command, &session->for_runtimes,
                         &session->for_recorder, error);
}

static bool perf_works_without_options(const struct session *session)
{
    struct record_request plain = {.frequency = DEFAULT_FREQUENCY};
    struct perf_run trial;
    struct error ignored;
    bool works =
        perf_start(&trial, &plain, session->child.pid, session->workspace.recording, &ignored);
    if (works)
        perf_stop(&trial);
    perf_close(&trial);
    return works;
}

/* Where perf cannot record at all, this chooses the sampler, which is no failure. */
static bool attach_perf(struct session *session, struct error *error)
{
    if (!prepare_child(session, error))
        return false;
    bool attached = perf_start(&session->perf, &session->request, session->child.pid,
                               session->workspace.recording, error);
    if (verbosity(session) == VERBOSITY_VERBOSE)
        print_note(verbosity(session), "%s", session->perf.command_line);
    bool options_refused =
        !attached && asks_for_perf(session) && perf_works_without_options(session);
    show_perf_messages(session, options_refused);
    if (attached)
        return true;
    child_cancel(&session->child);
    if (options_refused)
        return FAIL(error, NULL, NO_OFFSET, "perf refused the options; see 'man perf-record'");
    print_note(verbosity(session), "%s; using the built-in sampler", error->message);
    if (asks_for_perf(session))
        print_note(
            verbosity(session),
            "it counts CPU time and follows frame pointers: the options for perf are unused");
    session->uses_sampler = true;
    return true;
}

static bool prepare(struct session *session, struct error *error)
{
    const char *output = session->inject.options.output;
    if (!check_output(output, error) || !workspace_create(&session->workspace, output, error))
        return false;
    switch_on_runtimes(session);
    if (!session->uses_sampler && !attach_perf(session, error))
        return false;
    if (!session->uses_sampler)
        return true;
    if (runtime_of_program(session->request.command[0]) == RUNTIME_PYTHON)
        print_note(verbosity(session),
                   "the sampler sees Python's functions only if Python keeps frame pointers");
    return sampler_switch_on(&session->sampler, &session->request, &session->workspace,
                             &session->for_recorder, error) &&
           prepare_child(session, error);
}

static bool finish_perf(struct session *session)
{
    bool succeeded = perf_stop(&session->perf);
    show_perf_messages(session, !succeeded || verbosity(session) != VERBOSITY_QUIET);
    if (!succeeded)
        print_error("perf failed while it recorded; the profile may end early");
    return succeeded;
}

static void finish_sampler(struct session *session)
{
    struct error error;
    if (!sampler_finish(&session->sampler, &session->workspace, &error))
        print_warning("%s", error.message);
}

static bool inject(struct session *session)
{
    struct workspace *workspace = &session->workspace;
    int hold = sampler_hold_recording(workspace);
    if (hold < 0) {
        if (session->uses_sampler)
            print_error("%s: nothing was sampled; the sampler cannot enter a static or set-user-id "
                        "program, or one built for another C library, so these need perf",
                        session->request.command[0]);
        return false;
    }
    output_directory_keep(&workspace->directory);
    gather_dumps(workspace);
    copy_perf_maps(workspace);
    print_note(verbosity(session), "the raw recording and its dumps are in %s.raw/%s",
               session->inject.options.output, path_base(workspace->directory.path));
    struct error error;
    if (!keep_native_files(workspace->recording, !session->uses_sampler, &error))
        print_note(verbosity(session),
                   "a rebuild will take native names from this profile, unless PERF_BUILDID_DIR "
                   "names a cache that can be written: %s",
                   error.message);
    session->inject.options.analysis.input = workspace->recording;
    /* There may be no perf to view it with. */
    if (session->uses_sampler)
        session->inject.viewer = "jitdump report -i";
    bool written = inject_and_summarise(&session->inject) != STATUS_FAILED;
    close(hold);
    return written;
}

static int record(struct session *session)
{
    struct error error;
    if (!prepare(session, &error)) {
        print_error("%s", error.message);
        return STATUS_OWN_FAILURE;
    }
    say_what_is_set(session);
    int refusal = child_start(&session->child, session->request.command[0], &error);
    int status = refusal ? refusal : child_wait(&session->child);
    finish_sampler(session);
    bool recorded = session->uses_sampler || finish_perf(session);
    child_finish(&session->child);
    if (refusal)
        print_error("%s", error.message);
    else
        recorded &= inject(session);
    say_what_python_cost(session, status);
    return status || recorded ? status : STATUS_OWN_FAILURE;
}

static int run(struct arguments *arguments)
{
    struct session session = {
        .request.frequency = DEFAULT_FREQUENCY,
        .inject = inject_request_defaults(),
        .perf = {.channel = -1, .messages = -1},
    };
    signals_set_failure_status(STATUS_OWN_FAILURE);
    signals_prepare_to_run_a_command();
    session.inject.hottest = HOTTEST_SHOWN;
    read_arguments(&session, arguments);
    int status = record(&session);
    perf_close(&session.perf);
    finish_sampler(&session);
    environment_free(&session.for_runtimes);
    environment_free(&session.for_recorder);
    workspace_close(&session.workspace);
    free(session.request.perf_options.items);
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
