/* Forks, limits, descriptors and the perf map, on Linux, for test_writer_processes.py. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/writer/host.h"

static jitwriter *writer;
static uint64_t inherited_id;
static atomic_bool stop;

/* Prints the child's pid, and waits for it. */
static const char *perf_map_path(void)
{
    static char path[40];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    return path;
}

static void in_child(void (*work)(void))
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        printf("%d\n", (int)getpid());
        unlink(perf_map_path());
        work();
        fflush(stdout);
        _exit(0);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void open_and_add(uint32_t flags)
{
    static const struct jitwriter_line line = {0, 5, 0, "parent.src"};
    static const struct jitwriter_inline_site site = {0, 1, "parent.src", "callee"};
    static const struct jitwriter_inline_range range = {0, 1, 1};
    writer = open_writer(OPTIONS(.flags = flags));
    CHECK_OK(jitwriter_add_function(writer,
                                    FUNCTION("inherited", AT(0x1000), 4, .read_from = "iiii",
                                             .lines = &line, .line_count = 1, .inline_sites = &site,
                                             .inline_site_count = 1, .inline_ranges = &range,
                                             .inline_range_count = 1),
                                    &inherited_id));
}

static void close_writer(void)
{
    CHECK_OK(jitwriter_close(writer));
}

static void do_nothing(void)
{
}

static void add_and_close(void)
{
    CHECK_OK(add_named(writer, "own", 0x3000, 16, NULL));
    close_writer();
}

static void move_then_fork(void)
{
    CHECK_OK(chdir("/"));
    CHECK_OK(jitwriter_move(writer, inherited_id, AT(0x2000)));
    in_child(add_and_close);
    close_writer();
}

static void fork_without_logging(void)
{
    in_child(add_and_close);
    close_writer();
}

static void family(void)
{
    open_and_add(0);
    CHECK_OK(jitwriter_add_entry_counts(writer, &(struct jitwriter_entry_count){1, 0, 1}, 1));
    in_child(move_then_fork);
    in_child(fork_without_logging);
    CHECK_OK(add_named(writer, "later", 0x4000, 16, NULL));
    close_writer();
}

static void dump_at_fork(void)
{
    open_and_add(JITWRITER_DUMP_AT_FORK);
    in_child(do_nothing);
    close_writer();
}

/* Several chunks of the copy, and a record that is larger than one. */
static void large_inheritance(void)
{
    open_and_add(0);
    for (int i = 0; i < 2000; i++) {
        CHECK_OK(add_named(writer, "small", 0x5000, 301, NULL));
        if (i == 1000)
            CHECK_OK(jitwriter_add(writer, "large", map_before_hole(1 << 20), 1 << 20));
    }
    in_child(add_and_close);
    close_writer();
}

static atomic_int moves_wanted; /* which keeps the dump small however slow a fork is */

static void keep_writing(unsigned number)
{
    for (unsigned i = 0; !stop;) {
        if (atomic_fetch_sub(&moves_wanted, 1) > 0)
            CHECK_OK(jitwriter_move(writer, inherited_id, AT(0x100000 * (number + 1) + i++ * 16)));
        else
            sleep_microseconds(100);
    }
}

static void fork_while_writing(void)
{
    open_and_add(0);
    start_threads(keep_writing, 3);
    for (int i = 0; i < 12; i++) {
        for (moves_wanted = 1000; moves_wanted > 990;)
            continue;
        in_child(add_and_close);
    }
    stop = true;
    join_threads();
    close_writer();
}

static pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_runtime_lock, is_forking;

static void lock_runtime(void)
{
    is_forking = true;
    pthread_mutex_lock(&runtime_lock);
}

static void unlock_runtime(void)
{
    pthread_mutex_unlock(&runtime_lock);
}

static void log_during_fork(unsigned number)
{
    (void)number;
    pthread_mutex_lock(&runtime_lock);
    has_runtime_lock = true;
    while (!is_forking)
        sleep_microseconds(100);
    CHECK_OK(add_named(writer, "during", 0x2000, 16, NULL));
    unlock_runtime();
}

/* The runtime has fork handlers of its own, for the lock under which it logs. */
static void runtimes_handlers(void)
{
    alarm(120);
    CHECK_OK(pthread_atfork(lock_runtime, unlock_runtime, unlock_runtime));
    open_and_add(0);
    start_threads(log_during_fork, 1);
    while (!has_runtime_lock)
        sleep_microseconds(100);
    in_child(add_and_close);
    join_threads();
    close_writer();
}

#define DESCRIPTORS 600 /* past any that the writer has */

static void close_descriptors(void)
{
    for (int descriptor = 3; descriptor < DESCRIPTORS + 8; descriptor++)
        close(descriptor);
}

/* As a daemon does. The writer's numbers then belong to a file of the host's. */
static void take_descriptors_for(const char *path)
{
    close_descriptors();
    for (int descriptor = 3; descriptor < DESCRIPTORS; descriptor++)
        CHECK(open(path, O_RDWR | O_CREAT, 0600) == descriptor);
}

static void take_descriptors(void)
{
    take_descriptors_for("hosts-file");
}

static void check_hosts_descriptors(void)
{
    for (int descriptor = 3; descriptor < DESCRIPTORS; descriptor++)
        CHECK(lseek(descriptor, 0, SEEK_CUR) == 0);
}

static void check_hosts_file(void)
{
    check_hosts_descriptors();
    CHECK(lseek(3, 0, SEEK_END) == 0);
}

static void reuse_descriptors(void)
{
    take_descriptors();
    add_and_close();
    check_hosts_file();
}

static void daemonize(void)
{
    open_and_add(0);
    in_child(reuse_descriptors);
    close_writer();
}

static char parents_dump[4096];

static void lose_parents_dump(void)
{
    close_descriptors();
    CHECK_OK(unlink(parents_dump));
    CHECK_OK(add_named(writer, "own", 0x3000, 16, NULL));
    CHECK_FAILS(jitwriter_move(writer, inherited_id, AT(0x2000)), ENOENT, "add it again");
    CHECK_FAILS(jitwriter_close(writer), ENOENT, "parent's dump");
}

static void orphan(void)
{
    open_and_add(0);
    snprintf(parents_dump, sizeof parents_dump, "%s", jitwriter_path(writer));
    in_child(lose_parents_dump);
    close_writer();
}

static void limit_file_size(rlim_t size)
{
    struct rlimit limit;
    CHECK_OK(getrlimit(RLIMIT_FSIZE, &limit));
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    CHECK_OK(setrlimit(RLIMIT_FSIZE, &limit));
}

/* Adds until that fails with this code, and returns how many it added. */
static int fill(int code, const char *words)
{
    int error, count = 0;
    while ((error = add_named(writer, "filling", 0x1000, 300, NULL)) == 0)
        count++;
    for (int i = 0; i < 3; i++, error = add_named(writer, "filling", 0x1000, 300, NULL))
        CHECK_FAILS(error, code, words);
    return count;
}

/* SIGXFSZ would end this program. */
static void file_size_limit(void)
{
    limit_file_size(0);
    CHECK_FAILS(jitwriter_open(&writer, NULL), EFBIG, "ulimit -f");
    limit_file_size(RLIM_INFINITY);
    open_and_add(0);
    limit_file_size(1);
    int count = fill(EFBIG, "ulimit -f");
    for (rlim_t size = 200000; size < 3000000; size += 700001) {
        limit_file_size(RLIM_INFINITY);
        CHECK_OK(add_named(writer, "filling", 0x1000, 300, NULL));
        limit_file_size(size);
        count += 1 + fill(EFBIG, "ulimit -f");
    }
    limit_file_size(RLIM_INFINITY);
    CHECK_OK(add_named(writer, "filling", 0x1000, 300, NULL));
    limit_file_size(1);
    count += 1 + fill(EFBIG, "ulimit -f");
    limit_file_size(RLIM_INFINITY);
    add_and_close();
    printf("%d\n", count);
}

/* JITDUMPDIR is a small file system, on which "ballast" takes some of the space. */
static void full_disk(void)
{
    open_and_add(0);
    int count = fill(ENOSPC, "free some space");
    jitwriter *second;
    CHECK_FAILS(jitwriter_open(&second, NULL), ENOSPC, "free some space");
    CHECK_OK(unlink("ballast"));
    add_and_close();
    printf("%d\n", count);
}

static void descriptors(void)
{
    CHECK_OK(close(STDIN_FILENO));
    umask(0);
    bool was_open[DESCRIPTORS];
    for (int i = 0; i < DESCRIPTORS; i++)
        was_open[i] = fcntl(i, F_GETFD) >= 0;
    open_and_add(0);
    int opened = 0;
    for (int i = 0; i < DESCRIPTORS; i++) {
        bool is_new = !was_open[i] && fcntl(i, F_GETFD) >= 0;
        CHECK(!is_new || (i > STDERR_FILENO && fcntl(i, F_GETFD) == FD_CLOEXEC));
        opened += is_new;
    }
    CHECK(opened > 0);
    close_writer();
    for (int i = 0; i < DESCRIPTORS; i++)
        CHECK(was_open[i] == (fcntl(i, F_GETFD) >= 0));
}

/* A host's new file takes the lowest free number, so the writer's must never be one of those. */
static void few_descriptors(void)
{
    CHECK_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, 256}));
    close_descriptors();
    open_and_add(0);
    for (int descriptor = 3; descriptor < 200; descriptor++)
        CHECK(fcntl(descriptor, F_GETFD) < 0);
    close_writer();
}

static void use_writer_while_cancelled(unsigned number)
{
    (void)number;
    CHECK_OK(pthread_cancel(pthread_self()));
    open_and_add(0);
    add_and_close();
    stop = true;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &(int){0});
}

static void cancelled(void)
{
    start_threads(use_writer_while_cancelled, 1);
    join_threads();
    CHECK(stop);
}

static void put_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void print_and_remove_perf_map(void)
{
    FILE *file = fopen(perf_map_path(), "r");
    CHECK(file && unlink(perf_map_path()) == 0);
    for (int byte; (byte = getc(file)) != EOF;)
        putchar(byte);
    fclose(file);
}

static void add_to_childs_map(void)
{
    put_text(perf_map_path(), "1 1 from an earlier process\n");
    const struct timespec long_ago[2] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    CHECK_OK(utimensat(AT_FDCWD, perf_map_path(), long_ago, 0));
    add_and_close();
    print_and_remove_perf_map();
}

static void perf_map(void)
{
    put_text(perf_map_path(), "10 1 from another library\n");
    open_and_add(JITWRITER_PERF_MAP);
    CHECK_OK(jitwriter_move(writer, inherited_id, AT(0x2000)));
    CHECK_OK(add_named(writer, "two\nlines", 0xabc0, 26, NULL));
    in_child(add_to_childs_map);
    close_writer();
    puts("parent");
    print_and_remove_perf_map();
}

/* Early, in the midst of a burst, before a fork, and before the close. */
static void descriptors_taken(void)
{
    open_and_add(JITWRITER_PERF_MAP);
    for (int round = 0; round < 2; round++) {
        take_descriptors();
        for (int i = 0; i < 1100; i++)
            CHECK_OK(add_named(writer, "filling", 0x1000, 300, NULL));
        check_hosts_file();
    }
    take_descriptors();
    in_child(check_hosts_file);
    close_writer();
    check_hosts_file();
    print_and_remove_perf_map();
}

/* The host's descriptors are for the very files that the writer had under those numbers. */
static void same_files_opened(void)
{
    open_and_add(JITWRITER_PERF_MAP);
    const char *paths[] = {perf_map_path(), jitwriter_path(writer)};
    for (size_t i = 0; i < COUNT(paths); i++) {
        take_descriptors_for(paths[i]);
        CHECK_OK(add_named(writer, "own", 0x3000, 16, NULL));
        check_hosts_descriptors();
    }
    take_descriptors_for(paths[0]);
    close_writer();
    check_hosts_descriptors();
    print_and_remove_perf_map();
}

static void keep_changing_the_limit(unsigned number)
{
    (void)number;
    while (!stop) {
        limit_file_size(1);
        limit_file_size(RLIM_INFINITY);
    }
}

static void limit_changes_meanwhile(void)
{
    open_and_add(JITWRITER_PERF_MAP);
    start_threads(keep_changing_the_limit, 1);
    int count = 0;
    for (int i = 0; i < 20000; i++)
        count += add_named(writer, "filling", 0x1000, 16, NULL) == 0;
    stop = true;
    join_threads();
    int error = jitwriter_close(writer);
    CHECK(unlink(perf_map_path()) == 0 && (error == 0 || error == -EFBIG));
    printf("%d\n", count);
}

/* A host that blocks SIGXFSZ finds its own signal waiting, and never one of the writer's. */
static void size_signal_blocked(void)
{
    sigset_t size_signal, found;
    sigemptyset(&size_signal);
    sigaddset(&size_signal, SIGXFSZ);
    CHECK_OK(pthread_sigmask(SIG_BLOCK, &size_signal, NULL));
    open_and_add(0);
    limit_file_size(1);
    for (int has_own = 0; has_own < 2; has_own++) {
        fill(EFBIG, "ulimit -f");
        CHECK(sigpending(&found) == 0 && sigismember(&found, SIGXFSZ) == has_own);
        CHECK_OK(raise(SIGXFSZ));
    }
    limit_file_size(RLIM_INFINITY);
    close_writer();
}

static void refuse_perf_map(void)
{
    int error = jitwriter_open(&writer, OPTIONS(.flags = JITWRITER_PERF_MAP));
    CHECK(unlink(perf_map_path()) == 0 && error && strstr(jitwriter_error(), perf_map_path()));
}

static void planted_perf_map(void)
{
    char victim[4096];
    put_text("victim", "untouched");
    CHECK(realpath("victim", victim) != NULL);
    unlink(perf_map_path());
    CHECK_OK(symlink(victim, perf_map_path()));
    refuse_perf_map();
    CHECK_OK(mkfifo(perf_map_path(), 0600));
    refuse_perf_map();
    if (link(victim, perf_map_path()) == 0) /* which needs both on one file system */
        refuse_perf_map();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"family", family},
        {"dump-at-fork", dump_at_fork},
        {"large-inheritance", large_inheritance},
        {"fork-while-writing", fork_while_writing},
        {"runtimes-handlers", runtimes_handlers},
        {"daemonize", daemonize},
        {"descriptors-taken", descriptors_taken},
        {"same-files-opened", same_files_opened},
        {"limit-changes-meanwhile", limit_changes_meanwhile},
        {"size-signal-blocked", size_signal_blocked},
        {"orphan", orphan},
        {"file-size-limit", file_size_limit},
        {"full-disk", full_disk},
        {"descriptors", descriptors},
        {"few-descriptors", few_descriptors},
        {"cancelled", cancelled},
        {"perf-map", perf_map},
        {"planted-perf-map", planted_perf_map},
    };
    unlink(perf_map_path()); /* another user's process may have had this id */
    return run_scenario(scenarios, COUNT(scenarios), argc == 2 ? argv[1] : NULL);
}
