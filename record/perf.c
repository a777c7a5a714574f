#include "record/perf.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"
#include "record/ballast.h"
#include "record/child.h"
#include "record/perf_control.h"

#define MAX_MESSAGES (64 << 10)
#define FIRST_ANSWER_MS 5000 /* before 5.12, none comes */
#define CONTROL_FD 3
#define CONTROL_OPTION "--control=fd:3,3"
/* Copies of the stack fill a CPU's buffer at 64 MB a second, and perf may be kept waiting. */
#define LARGEST_BUFFER (16u << 20)
#define SMALLEST_BUFFER (128u << 10)
#define ROOM_FOR_BUFFERS (256u << 20)

/* perf starts its workload once it is recording, and stops when that ends. */
#define PLACEHOLDER "/bin/sh", "-c", "echo; read line; exit 0"

typedef ARRAY(const char *) word_list;

static bool is_option(const char *word, char letter, const char *name)
{
    if (word[0] == '-' && word[1] == letter)
        return true;
    return text_starts_with(word, name) && (!word[strlen(name)] || word[strlen(name)] == '=');
}

bool perf_option_is_reserved(const char *word)
{
    return is_option(word, 'o', "--output") || is_option(word, 'k', "--clockid") ||
           is_option(word, 'p', "--pid") || is_option(word, 't', "--tid") ||
           strcmp(word, "--") == 0;
}

static bool chooses_rate(const struct record_request *request)
{
    ARRAY_FOR_EACH(word, &request->perf_options)
        if (is_option(*word, 'c', "--count") || is_option(*word, 'F', "--freq"))
            return true;
    return false;
}

static void add_words(word_list *words, const char *const *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(words) = more[i];
}

#define ADD_WORDS(words, ...)                                                                      \
    add_words(words, (const char *[]){__VA_ARGS__}, LENGTH_OF(((const char *[]){__VA_ARGS__})))

/* In a process group of its own, so that Ctrl-C reaches only the command. */
static int spawn(struct perf_run *perf, const word_list *words, int far_end, int control)
{
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, far_end, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, far_end, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, perf->messages, STDERR_FILENO);
    if (control >= 0)
        posix_spawn_file_actions_adddup2(&streams, control, CONTROL_FD);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int code =
        posix_spawnp(&perf->pid, "perf", &streams, &attributes, (char **)words->items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&streams);
    return code;
}

static bool kernel_allows(pid_t pid, bool user_space_only)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .disabled = 1,
                                   .exclude_kernel = user_space_only};
    int fd = (int)syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0);
    return fd >= 0 && close(fd) == 0;
}

static bool kernel_refuses(bool user_space_only)
{
    return !kernel_allows(0, user_space_only);
}

bool perf_may_record(pid_t pid)
{
    return kernel_allows(pid, true);
}

bool perf_lacks_only_the_kernel(void)
{
    return kernel_refuses(false) && !kernel_refuses(true);
}

static bool launch(struct perf_run *perf, const word_list *words, int control, struct error *error)
{
    int ends[2];
    perf->messages = spool_create(error);
    if (perf->messages < 0)
        return false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_SYSTEM(error, "perf", "start it");
    int code = spawn(perf, words, ends[1], control);
    close(ends[1]);
    perf->channel = ends[0];
    if (code == ENOENT)
        return FAIL(error, NULL, NO_OFFSET, "perf is not installed");
    if (code)
        return FAIL(error, NULL, NO_OFFSET, "perf cannot be run (%s)", strerror(code));
    perf_await_start(perf->pid, perf->channel);
    /* With options such as --help, perf writes here itself. */
    char answer[2];
    if (read(perf->channel, answer, sizeof answer) == 1 && answer[0] == '\n')
        return true;
    perf_stop(perf);
    if (kernel_refuses(true))
        return FAIL(error, NULL, NO_OFFSET, "perf may not record here (perf_event_open: %s)",
                    strerror(errno));
    return FAIL(error, NULL, NO_OFFSET, "perf does not work here (-v shows what it said)");
}

/* The largest size that fits in perf's own limit on locked memory, or else the smallest. */
static size_t own_buffer_size(size_t size)
{
    struct rlimit limit;
    uint64_t room = ROOM_FOR_BUFFERS;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        room = min_u64(room, limit.rlim_cur);
    while (size > SMALLEST_BUFFER &&
           buffer_footprint(size) * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) > room)
        size /= 2;
    return size;
}

static void add_call_graph(word_list *words, const struct record_request *request)
{
    /* Copies shrink a hundredfold. To list build-ids, perf would expand them all in memory. */
    if (request_unwinds(request))
        ADD_WORDS(words, "-z", "--no-buildid");
    if (request->copies_when_needed)
        ADD_WORDS(words, "-e", CHAIN_EVENT, "-e", (COPY_EVENT));
    else
        ADD_WORDS(words, "--call-graph",
                  request->call_graph == CALL_GRAPH_FP ? "fp"
                  : request_unwinds(request)           ? "dwarf," COPIED_STACK_SIZE
                                                       : "dwarf");
    /* Newer kernels refuse call chains that ask for more than the user may see. */
    bool lacks_kernel = kernel_refuses(false);
    if (lacks_kernel)
        ADD_WORDS(words, "--user-callchains");
    /* Left to find that out, perf would rename the events, and both would stay on. */
    if (lacks_kernel && request->copies_when_needed)
        ADD_WORDS(words, "--all-user");
}

static bool set_events(struct perf_run *perf, const struct record_request *request, bool is_delayed,
                       const struct workspace *workspace)
{
    if (!perf_ask(perf->control, "ping\n", FIRST_ANSWER_MS))
        return false;
    /* Only this brings in perf's own event, which follows mappings. The command still waits. */
    if (request->copies_when_needed && (!perf_ask(perf->control, "enable\n", -1) ||
                                        !perf_ask(perf->control, "disable copies\n", -1)))
        return false;
    if (is_delayed)
        return !request->copies_when_needed || perf_ask(perf->control, "disable chains\n", -1);
    return stack_watch_begin(&perf->watch, perf->control, workspace, false);
}

void perf_end_delay(struct perf_run *perf, const struct record_request *request,
                    const struct workspace *workspace)
{
    if (!perf_ask(perf->control, request->copies_when_needed ? "enable chains\n" : "enable\n", -1))
        return;
    if (request->copies_when_needed)
        stack_watch_begin(&perf->watch, perf->control, workspace, true);
    else
        perf_repeat_switch(perf->control, "enable\n");
}

static bool launch_controlled(struct perf_run *perf, const word_list *words, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_SYSTEM(error, "perf", "start it");
    perf->control = ends[0];
    bool launched = launch(perf, words, ends[1], error);
    close(ends[1]);
    return launched;
}

bool perf_start(struct perf_run *perf, const struct record_request *request,
                struct perf_target target, const struct workspace *workspace, struct error *error)
{
    *perf = PERF_NOT_RUN;
    bool is_controlled = request->copies_when_needed || target.is_delayed;
    char frequency[16];
    char buffer[16];
    size_t size = own_buffer_size(request_unwinds(request) ? LARGEST_BUFFER : USUAL_BUFFER);
    /* The user's options may need more memory, and root's command needs no allowance. */
    bool spares_allowance =
        !request->perf_options.count && geteuid() != 0 && ballast_helps(buffer_footprint(size));
    snprintf(buffer, sizeof buffer, "%uK", (unsigned)(size >> 10));
    snprintf(frequency, sizeof frequency, "%u", request->frequency);
    word_list words = {0};
    /* Watching for BPF programs makes some versions of perf take a second to stop. */
    ADD_WORDS(&words, "perf", "record", "-k", "mono", "--no-buildid-cache", "--no-bpf-event");
    if (!chooses_rate(request))
        ADD_WORDS(&words, "-F", frequency);
    if (request->call_graph != CALL_GRAPH_NONE)
        add_call_graph(&words, request);
    if (size > USUAL_BUFFER || (size < USUAL_BUFFER && spares_allowance))
        ADD_WORDS(&words, "-m", buffer);
    if (is_controlled)
        ADD_WORDS(&words, "--delay=-1", CONTROL_OPTION);
    /* In a container, a path does not tell which file it is. */
    if (request->pids.count)
        ADD_WORDS(&words, "--buildid-mmap", "--proc-map-timeout=5000");
    if (target.are_threads)
        ADD_WORDS(&words, "--inherit");
    add_words(&words, request->perf_options.items, request->perf_options.count);
    ADD_WORDS(&words, "-o", workspace->recording, target.are_threads ? "-t" : "-p", target.ids);
    perf->command_line = text_join(words.items, words.count, " ");
    ADD_WORDS(&words, "--", PLACEHOLDER, NULL);
    struct ballast ballast =
        spares_allowance ? ballast_take(buffer_footprint(size)) : (struct ballast){0};
    bool started =
        is_controlled ? launch_controlled(perf, &words, error) : launch(perf, &words, -1, error);
    ballast_drop(&ballast);
    free(words.items);
    if (started && is_controlled && !set_events(perf, request, target.is_delayed, workspace)) {
        perf_stop(perf);
        started = FAIL(error, NULL, NO_OFFSET, "perf does not answer");
    }
    if (!started)
        unlink(workspace->recording);
    return started;
}

bool perf_stop(struct perf_run *perf)
{
    close(perf->channel);
    perf->channel = -1;
    int status = wait_for_process(perf->pid);
    stack_watch_end(&perf->watch);
    /* If perf sees the command end first, it terminates the placeholder and dies the same way. */
    return status == 0 || status == STATUS_SIGNAL_BASE + SIGTERM;
}

char *perf_new_messages(struct perf_run *perf)
{
    char *text = memory_zeroed(MAX_MESSAGES + 1, 1);
    ssize_t length = pread(perf->messages, text, MAX_MESSAGES, perf->messages_read);
    perf->messages_read += length > 0 ? length : 0;
    return text;
}

void perf_close(struct perf_run *perf)
{
    if (perf->channel >= 0)
        close(perf->channel);
    if (perf->control >= 0)
        close(perf->control);
    if (perf->messages >= 0)
        close(perf->messages);
    free(perf->command_line);
}
