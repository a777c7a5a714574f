/*
 * Uses the library while the $FAULT_NUMBER-th of its system calls and allocations fails, with EIO
 * or, if $FAULT is "EINTR", with that. It prints "failing CALL", and "PID STEP RESULT MESSAGE" for
 * each step, of its child's too.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/writer/host.h"

static int fault_code;
static const char *failed_call = "";

/* The first calls come before main(). */
static bool is_due(const char *call)
{
    static long *calls_left; /* shared with the child */
    if (!calls_left) {
        const char *number = getenv("FAULT_NUMBER"), *fault = getenv("FAULT");
        if (!number || !fault)
            abort();
        calls_left = map_new_file("calls-left", sizeof *calls_left);
        *calls_left = strtol(number, NULL, 10);
        fault_code = strcmp(fault, "EINTR") == 0 ? EINTR : EIO;
    }
    if (--*calls_left != 0)
        return false;
    dprintf(STDOUT_FILENO, "failing %s\n", call);
    failed_call = call;
    errno = fault_code;
    return true;
}

/* It fails as the real one does: half is written, and then the disk is full. */
static ssize_t write_half(int descriptor, const struct iovec *vectors, int count, off_t offset)
{
    static bool is_full;
    if (is_full || is_due("pwritev")) {
        is_full = !is_full && fault_code != EINTR;
        errno = fault_code;
        return is_full ? pwrite(descriptor, vectors->iov_base, vectors->iov_len / 2, offset) : -1;
    }
    return pwritev(descriptor, vectors, count, offset);
}

#define UNLESS_DUE(call, failure, ...) (is_due(#call) ? (failure) : call(__VA_ARGS__))
/* These let go of their resource even when they fail. */
#define THEN_FAIL(call, ...) (call(__VA_ARGS__) != 0 || is_due(#call) ? -1 : 0)

#undef strdup
#define calloc(...) UNLESS_DUE(calloc, NULL, __VA_ARGS__)
#define close(...) THEN_FAIL(close, __VA_ARGS__)
#define fcntl(...) UNLESS_DUE(fcntl, -1, __VA_ARGS__)
#define fstat(...) UNLESS_DUE(fstat, -1, __VA_ARGS__)
#define fstatfs(...) UNLESS_DUE(fstatfs, -1, __VA_ARGS__)
#define ftruncate(...) UNLESS_DUE(ftruncate, -1, __VA_ARGS__)
#define getrlimit(...) UNLESS_DUE(getrlimit, -1, __VA_ARGS__)
#define link(...) UNLESS_DUE(link, -1, __VA_ARGS__)
#define lseek(...) UNLESS_DUE(lseek, -1, __VA_ARGS__)
#define madvise(...) UNLESS_DUE(madvise, -1, __VA_ARGS__)
#define malloc(...) UNLESS_DUE(malloc, NULL, __VA_ARGS__)
#define mkdtemp(...) UNLESS_DUE(mkdtemp, NULL, __VA_ARGS__)
#define mmap(...) UNLESS_DUE(mmap, MAP_FAILED, __VA_ARGS__)
#define munmap(...) THEN_FAIL(munmap, __VA_ARGS__)
#define open(...) UNLESS_DUE(open, -1, __VA_ARGS__)
#define openat(...) UNLESS_DUE(openat, -1, __VA_ARGS__)
#define pipe2(...) UNLESS_DUE(pipe2, -1, __VA_ARGS__)
#define pread(...) UNLESS_DUE(pread, -1, __VA_ARGS__)
#define pthread_atfork(...) UNLESS_DUE(pthread_atfork, ENOMEM, __VA_ARGS__)
#define pthread_key_create(...) UNLESS_DUE(pthread_key_create, EAGAIN, __VA_ARGS__)
#define pthread_setspecific(...) UNLESS_DUE(pthread_setspecific, ENOMEM, __VA_ARGS__)
#define pwritev(...) write_half(__VA_ARGS__)
#define realloc(...) UNLESS_DUE(realloc, NULL, __VA_ARGS__)
#define realpath(...) UNLESS_DUE(realpath, NULL, __VA_ARGS__)
#define rmdir(...) UNLESS_DUE(rmdir, -1, __VA_ARGS__)
#define strdup(...) UNLESS_DUE(strdup, NULL, __VA_ARGS__)
#define unlink(...) UNLESS_DUE(unlink, -1, __VA_ARGS__)

#include "copy-in/jitwriter.c" // NOLINT(bugprone-suspicious-include): for the macros to apply

/* Below, a call's name is in brackets to keep it from the macros. */

static int report(const char *step, int result)
{
    dprintf(STDOUT_FILENO, "%d %s %d %s\n", (int)getpid(), step, result,
            result ? jitwriter_error() : "");
    return result;
}

static int count_descriptors(void)
{
    int count = 0;
    for (int i = 0; i < 1024; i++)
        count += (fcntl)(i, F_GETFD) >= 0;
    return count;
}

/* Left from an earlier process, so that it has to be emptied. */
static void leave_perf_map(bool wanted)
{
    char path[40];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    (unlink)(path);
    FILE *file = wanted ? fopen(path, "wx") : NULL;
    const struct timespec long_ago[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    CHECK(!wanted || (file && fputs("stale\n", file) >= 0 && fclose(file) == 0 &&
                      utimensat(AT_FDCWD, path, long_ago, 0) == 0));
}

/* With enough of everything to need memory from the heap. */
static int add_elaborate(jitwriter *writer, uint64_t *id)
{
    static char code[600], name[2000] = "elaborate";
    static struct jitwriter_line lines[600];
    static struct jitwriter_inline_site sites[600];
    static struct jitwriter_unwind_step steps[600];
    static const struct jitwriter_inline_range range = {0, 1, 1};
    for (uint32_t i = 0; i < 600; i++) {
        lines[i] = (struct jitwriter_line){i, i + 1, 0, "file"};
        sites[i] = (struct jitwriter_inline_site){i, 1, "file", "callee"};
        steps[i] = (struct jitwriter_unwind_step){i / 4 * 4, JITWRITER_STEP_GROW, 0, 16};
    }
    memset(name + 9, ' ', sizeof name - 10);
    return jitwriter_add_function(
        writer,
        FUNCTION(name, code, sizeof code, .lines = lines, .line_count = 600, .inline_sites = sites,
                 .inline_site_count = 600, .inline_ranges = &range, .inline_range_count = 1,
                 .unwind_steps = steps, .unwind_step_count = 600),
        id);
}

static void use_writer(jitwriter *writer)
{
    static char code[100000];
    uint64_t id;
    report("first", add_named(writer, "first", 0x1000, 16, NULL));
    report("elaborate", add_elaborate(writer, &id));
    report("large", jitwriter_add(writer, "large", code, sizeof code));
    CHECK_OK(jitwriter_pause(writer));
    int error = jitwriter_move(writer, id, AT(0x2000)), resumed = jitwriter_resume(writer);
    if (id)
        report("move", error ? error : resumed);
    report("counts",
           jitwriter_add_entry_counts(writer, &(struct jitwriter_entry_count){1, 0, 1}, 1));
    static const struct jitwriter_object zeros = {
        .struct_size = sizeof zeros, .bytes = code, .size = sizeof code};
    error = jitwriter_add_object(writer, &zeros, NULL);
    report("object", error == -ENOEXEC ? 0 : error);

    pid_t child = fork();
    int status = 0;
    CHECK(child >= 0 && (child == 0 || waitpid(child, &status, 0) == child) && status == 0);
    if (child == 0) /* another user's process may have had this id */
        leave_perf_map(false);
    report("next", add_named(writer, "next", 0x3000, 16, NULL));
    report("last", add_named(writer, "last", 0x4000, 16, NULL));
    report("close", jitwriter_close(writer));
}

int main(void)
{
    leave_perf_map(true);
    (close)(STDIN_FILENO);
    int descriptors = count_descriptors();

    /* An open that fails for another reason, so that there is something to clean up. */
    jitwriter *writer;
    struct rlimit limit, none;
    CHECK_OK((getrlimit)(RLIMIT_NOFILE, &limit));
    none = (struct rlimit){0, limit.rlim_max};
    CHECK(setrlimit(RLIMIT_NOFILE, &none) == 0 && jitwriter_open(&writer, NULL) != 0);
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0 && *jitwriter_error());

    if (report("open", jitwriter_open(&writer, OPTIONS(.flags = JITWRITER_PERF_MAP))) == 0)
        use_writer(writer);
    leave_perf_map(false);
    /* The writer leaves open a descriptor that it cannot identify: it might be the host's. */
    bool is_unidentified = strcmp(failed_call, "fstat") == 0 || strcmp(failed_call, "lseek") == 0;
    CHECK(count_descriptors() <= descriptors + is_unidentified);
    return 0;
}
