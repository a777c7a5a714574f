#include "libjitsampler/preload/session.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libjitsampler/posix/posix.h"
#include "libjitsampler/preload/capabilities.h"
#include "libjitsampler/preload/harm.h"
#include "libjitsampler/preload/lease.h"
#include "libjitsampler/preload/surroundings.h"
#include "libjitsampler/preload/watcher.h"
#include "libjitsampler/sigprof/handler.h"
#include "perfdata/layout.h"

static char path[PATH_MAX];
static char guests[PATH_MAX];             /* a folder for those who may not open `path`, or "" */
static struct jitsampler_options options; /* `path` is NULL unless the settings were valid */
static _Atomic(jitsampler *) sampler;
static atomic_uint sampler_users;
static pthread_mutex_t pauses_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned pauses = 1; /* the first ends as the session begins */
static pid_t owner;
static atomic_bool is_abandoned;
static atomic_bool awaits_thread;      /* it is paused until the program has a second one */
static atomic_uint workers_privileges; /* as own_privileges() would give them */

/* Our workers would keep a process alive whose own threads have all called pthread_exit(). */
static atomic_uint host_threads = 1;
static pthread_key_t exit_key;

bool session_is_ours(void)
{
    return !is_abandoned && owner == getpid();
}

bool session_is_wanted(void)
{
    return options.path && !is_abandoned;
}

bool session_takes_threads(void)
{
    return !is_abandoned && (!owner || owner == getpid());
}

void session_abandon(void)
{
    is_abandoned = true;
}

bool session_counts_wall_time(void)
{
    return session_is_wanted() && options.flags & JITSAMPLER_WALL_CLOCK;
}

bool session_copies_stacks(void)
{
    return options.flags & JITSAMPLER_COPY_STACKS;
}

int session_worker_count(void)
{
    return session_is_ours() && atomic_load(&sampler) ? 2 : 0; /* the ticker and the recorder */
}

static void with_sampler(int (*use)(jitsampler *))
{
    if (!session_is_ours())
        return;
    int saved_errno = errno;
    /* A handler that calls _exit() or exec() would otherwise come back in here. */
    sigset_t before = jsmp_block_signals();
    atomic_fetch_add(&sampler_users, 1);
    use(atomic_load(&sampler));
    atomic_fetch_sub(&sampler_users, 1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

void session_flush(void)
{
    with_sampler(jitsampler_flush);
}

/* Other threads may still run, so the sampler is not freed. */
static int finish(jitsampler *running)
{
    jitsampler_set_period(running, JITSAMPLER_ON_DEMAND);
    return jitsampler_flush(running);
}

void session_finish(void)
{
    with_sampler(finish);
}

static int finish_for_good(jitsampler *running)
{
    jitsampler_set_period(running, JITSAMPLER_ON_DEMAND);
    lease_note_exit();
    return jitsampler_flush(running);
}

__attribute__((destructor)) static void end(void)
{
    with_sampler(finish_for_good);
}

static int restore_period(jitsampler *running)
{
    return lease_has_ended() ? 0 : jitsampler_set_period(running, options.period);
}

void session_undo_finish(void)
{
    with_sampler(restore_period);
}

/* A handler that called fork() or exit() meanwhile would wait for our locks. */
static void change_pauses(void (*change)(void))
{
    int saved_errno = errno;
    sigset_t before = jsmp_block_signals();
    pthread_mutex_lock(&pauses_lock);
    change();
    pthread_mutex_unlock(&pauses_lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

static void begin_pause(void)
{
    pauses++;
    jitsampler *stopped = atomic_exchange(&sampler, NULL);
    while (atomic_load(&sampler_users))
        sched_yield();
    jitsampler_stop(stopped, NULL);
}

void session_pause(void)
{
    change_pauses(begin_pause);
}

/* What decides whether this thread may change its ids, and whether it may again after that. */
static unsigned own_privileges(void)
{
    const unsigned setgid_and_setuid = 3 << 6;
    struct capabilities own = own_capabilities();
    return (own.effective & setgid_and_setuid) | (own.permitted & setgid_and_setuid) << 2 |
           (unsigned)prctl(PR_GET_SECUREBITS, 0ul, 0ul, 0ul, 0ul) << 10;
}

static int start_as_guest(jitsampler **started)
{
    char own_path[sizeof guests + sizeof "/samples-4294967295"];
    snprintf(own_path, sizeof own_path, "%s/samples-%u", guests, (unsigned)geteuid());
    struct jitsampler_options as_guest = options;
    as_guest.path = own_path;
    return jitsampler_start(started, &as_guest);
}

static void end_pause(void)
{
    if (--pauses || !session_is_wanted() || lease_has_ended())
        return;
    atomic_store(&workers_privileges, own_privileges());
    jitsampler *started;
    if (jitsampler_start(&started, &options) == 0 || (*guests && start_as_guest(&started) == 0))
        atomic_store(&sampler, started);
}

void session_resume(void)
{
    change_pauses(end_pause);
}

static void stay_out(void)
{
    lease_show_absence();
    session_abandon();
}

void session_restart_after_fork(void)
{
    owner = getpid();
    atomic_store(&sampler_users, 0);
    atomic_store(&host_threads, 1);
    awaits_thread = false;
    pauses_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pauses = 0;
    session_pause();
    if (limits_are_tight())
        stay_out();
    session_resume();
}

bool session_pause_while_alone(void)
{
    if (!session_worker_count() || atomic_load(&host_threads) != 1)
        return false;
    session_pause();
    awaits_thread = true;
    return true;
}

/* New workers have the privileges of the thread that starts them. */
void session_before_changing_ids(void)
{
    int saved_errno = errno;
    if (session_is_ours() && atomic_load(&sampler) &&
        own_privileges() != atomic_load(&workers_privileges)) {
        session_pause();
        session_resume();
    }
    errno = saved_errno;
}

void session_after_changing_ids(void)
{
    int saved_errno = errno;
    if (session_is_ours())
        atomic_store(&workers_privileges, own_privileges());
    errno = saved_errno;
}

void session_expect_thread(void)
{
    atomic_fetch_add(&host_threads, 1);
    if (awaits_thread && session_is_ours() && atomic_exchange(&awaits_thread, false))
        session_resume();
}

void session_forget_thread(void)
{
    if (atomic_fetch_sub(&host_threads, 1) == 1 && session_is_ours())
        session_pause();
}

static void on_thread_exit(void *unused)
{
    (void)unused;
    session_forget_thread();
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, on_thread_exit);
}

void session_enter_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, &exit_key);
    /* A handler that called exit() or exec() would wait for the lock that registering takes. */
    sigset_t mask = jsmp_block_signals();
    jitsampler_thread *thread;
    jitsampler_register_thread(&thread, NULL);
    /* Many programs start their workers with every signal blocked. */
    sigdelset(&mask, SAMPLE_SIGNAL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : otherwise;
}

static bool read_sampling_settings(void)
{
    const char *mode = setting("JITSAMPLER_MODE", "cpu");
    char *end;
    unsigned long frequency = strtoul(setting("JITSAMPLER_FREQUENCY", "1000"), &end, 10);
    if (*end || !frequency || frequency > SECOND / JITSAMPLER_MIN_PERIOD)
        return false;
    options.struct_size = sizeof options;
    options.period = SECOND / frequency;
    options.flags = JITSAMPLER_APPEND;
    if (strcmp(mode, "wall") == 0)
        options.flags |= JITSAMPLER_WALL_CLOCK;
    const char *stacks = setting("JITSAMPLER_STACKS", "1");
    if (strcmp(stacks, "0") == 0)
        options.flags |= JITSAMPLER_NO_STACKS;
    if (strcmp(stacks, "copy") == 0)
        options.flags |= JITSAMPLER_COPY_STACKS;
    static const char *const state_names[] = {[PERFDATA_STATE_WAITING] = PERFDATA_WAITING};
    options.state_names = state_names;
    options.state_name_count = sizeof state_names / sizeof *state_names;
    return strcmp(mode, "wall") == 0 || strcmp(mode, "cpu") == 0;
}

static bool find_path(void)
{
    const char *given = setting("JITSAMPLER_OUTPUT", "perf.data");
    if (*given != '/' && !getcwd(path, sizeof path))
        return false;
    size_t used = strlen(path);
    int length = snprintf(path + used, sizeof path - used, "%s%s", used ? "/" : "", given);
    return length > 0 && (size_t)length < sizeof path - used;
}

/* The first process replaces the file, and has its descendants add to it wherever they run. */
static void become_first_process(void)
{
    struct stat status;
    if (lstat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        unlink(path);
    /* bash has a setenv() of its own, which is not ready before main(). */
    int (*set)(const char *, const char *, int) =
        __extension__(int (*)(const char *, const char *, int)) dlsym(RTLD_NEXT, "setenv");
    set("JITSAMPLER_OUTPUT", path, 1);
    set("JITSAMPLER_APPEND", "1", 1);
    struct surroundings own = own_surroundings();
    char noted[2 * sizeof "18446744073709551615"];
    snprintf(noted, sizeof noted, SURROUNDINGS_FORMAT, own.filters, own.tracer);
    set(SURROUNDINGS_VARIABLE, noted, 1);
}

__attribute__((constructor)) static void begin(void)
{
    int saved_errno = errno;
    bool has_settings = read_sampling_settings() && find_path();
    if (has_settings && strcmp(setting("JITSAMPLER_APPEND", "0"), "0") == 0)
        become_first_process();
    if (has_settings && would_harm_program(setting(SURROUNDINGS_VARIABLE, "")))
        stay_out();
    else if (has_settings) {
        snprintf(guests, sizeof guests, "%s", setting("JITSAMPLER_GUESTS", ""));
        lease_follow(setting("JITSAMPLER_LEASE", NULL));
        jsmp_not_before = strtoull(setting("JITSAMPLER_NOT_BEFORE", "0"), NULL, 10);
        if (options.flags & JITSAMPLER_WALL_CLOCK)
            jsmp_watcher = &watcher_of_proc;
        options.path = path;
        owner = getpid();
        session_enter_thread();
        session_resume();
        at_quick_exit(end);
    }
    errno = saved_errno;
}
