#include "agents/gdb/watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agents/collector/run.h"
#include "agents/gdb/interfaces.h"
#include "agents/gdb/reuse.h"

#define SHORTEST_REST 50000u
#define LONGEST_REST 10000000u

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Against our own calls of mmap(), and against a signal handler's. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_inside;
static _Atomic pid_t owner; /* 0 until there is executable memory; not a child of vfork() */

static struct {
    pthread_t thread;
    pid_t id;
    sem_t wake;
    atomic_uint reads;
    _Atomic enum {
        ABSENT,
        RUNNING,
        ENDING
    } state;
    bool must_stay; /* code can come and go with no call that we see */
    uint64_t last_news;
} watcher;

struct host_state {
    int error, cancellation;
};

/* The host may hold a lock that the holder of ours waits for, so the wait has an end. */
static bool enter(struct host_state *host)
{
    if (is_inside || !owner || owner != getpid())
        return false;
    is_inside = true;
    host->error = errno;
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 2;
    is_inside = pthread_mutex_timedlock(&lock, &limit) == 0;
    if (is_inside)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host->cancellation);
    return is_inside;
}

static void leave(const struct host_state *host)
{
    pthread_mutex_unlock(&lock);
    is_inside = false;
    pthread_setcancelstate(host->cancellation, NULL);
    errno = host->error;
}

/* Returns false if there is no list to read. */
static bool read_lists(bool thoroughly, struct news *news)
{
    bool has_list = false;
    struct interfaces all = interfaces_found();
    for (struct interface *one = all.items; one < all.items + all.count; one++) {
        if (one->is_wanted)
            list_read(&one->list, thoroughly, news);
        has_list |= one->is_wanted;
    }
    watcher.must_stay |= news->may_change_unseen;
    if (news->has_changed)
        watcher.last_news = nanoseconds_now();
    return has_list;
}

/* After pthread_exit() in the first thread, that one stays as a zombie. */
static bool is_last_thread(void)
{
    char text[1024];
    int fd = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *field = strrchr(text, ')');
    if (!field || strncmp(field, ") Z", 3) != 0)
        return false;
    for (int i = 0; field && i < 18; i++)
        field = strchr(field + 1, ' ');
    return field && strncmp(field, " 2 ", 3) == 0;
}

static void rest(uint64_t quiet)
{
    uint64_t length = SHORTEST_REST + quiet / 2;
    uint64_t longest = watcher.must_stay ? LONGEST_REST : SECOND / 4;
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += (long)(length < longest ? length : longest);
    end.tv_sec += end.tv_nsec / SECOND;
    end.tv_nsec %= SECOND;
    pthread_mutex_unlock(&lock);
    sem_timedwait(&watcher.wake, &end);
    pthread_mutex_lock(&lock);
}

static void *watch(void *unused)
{
    is_inside = true;
    pthread_setname_np(pthread_self(), "jitdump-gdb");
    pthread_mutex_lock(&lock);
    watcher.id = (pid_t)syscall(SYS_gettid);
    for (uint64_t checked = nanoseconds_now(); watcher.state == RUNNING;) {
        struct news news = {0};
        bool has_list = read_lists(false, &news);
        watcher.reads++;
        uint64_t now = nanoseconds_now();
        uint64_t quiet = now - watcher.last_news;
        bool has_work = watcher.must_stay || news.is_unfinished || news.awaits_code;
        bool is_done = !has_list || (quiet > SECOND && !has_work);
        if (now - checked > SECOND) {
            is_done |= is_last_thread();
            checked = now;
        }
        if (is_done) {
            watcher.state = ABSENT;
            pthread_detach(pthread_self());
        } else {
            rest(quiet);
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static __typeof__(pthread_create) *create_thread = pthread_create;

/*
 * The sampler is preloaded before us, and must not learn of our thread. It holds its locks during
 * fork(), and a thread that it knows could not end then.
 */
__attribute__((constructor)) static void bypass_sampler(void)
{
    void *address = dlsym(RTLD_NEXT, "pthread_create");
    if (address)
        memcpy(&create_thread, &address, sizeof create_thread);
}

static void rouse_watcher(void)
{
    watcher.last_news = nanoseconds_now();
    if (watcher.state != ABSENT) {
        sem_post(&watcher.wake);
        return;
    }
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    sem_init(&watcher.wake, 0, 0);
    if (create_thread(&watcher.thread, NULL, watch, NULL) == 0)
        watcher.state = RUNNING;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void end_watcher(void)
{
    if (watcher.state != RUNNING)
        return;
    watcher.state = ENDING;
    sem_post(&watcher.wake);
    pthread_mutex_unlock(&lock);
    pthread_join(watcher.thread, NULL);
    pthread_mutex_lock(&lock);
    watcher.state = ABSENT;
    /* The kernel counts a thread for a moment after it can be joined. */
    uint64_t limit = nanoseconds_now() + SECOND;
    while (syscall(SYS_tgkill, owner, watcher.id, 0) == 0 && nanoseconds_now() < limit)
        sched_yield();
}

/* It takes no lock and no memory, so it is safe in a signal handler. */
static void await_reads(unsigned count)
{
    int before = errno;
    unsigned start = watcher.reads;
    for (int i = 0; i < 2000 && watcher.state == RUNNING && watcher.reads - start < count; i++) {
        sem_post(&watcher.wake);
        syscall(SYS_ppoll, NULL, 0, &(struct timespec){0, SHORTEST_REST}, NULL, 0);
    }
    errno = before;
}

/* The first may have begun before the last change. */
void watch_catch_up(void)
{
    if (!is_inside && owner && owner == getpid())
        await_reads(2);
}

void watch_before_change(struct range range, bool is_unmapped)
{
    if (is_inside || !owner)
        return;
    struct region region;
    is_inside = true;
    bool has_code =
        regions_find(&executable_regions, range, &region) || (is_unmapped && reuse_knows(range));
    is_inside = false;
    struct host_state host;
    if (!has_code || !enter(&host))
        return;
    read_lists(false, &(struct news){0});
    struct interfaces all = interfaces_found();
    for (size_t i = 0; i < all.count; i++)
        list_drop_code(&all.items[i].list, range, is_unmapped);
    regions_remove(&executable_regions, range);
    if (is_unmapped)
        reuse_before_unmapping(range, nanoseconds_now());
    leave(&host);
}

void watch_after_executable(struct region region)
{
    if (!owner && *run_own_folder())
        owner = getpid();
    struct host_state host;
    if (!enter(&host))
        return;
    regions_add(&executable_regions, region);
    reuse_after_executable(region);
    interfaces_update();
    struct news news = {.asked = region.range};
    watcher.must_stay |=
        region.is_writable && region.range.end - region.range.start >= CODE_CACHE_SIZE;
    /* MCJIT has registered the code by now, and needs no thread. ORC is about to. */
    bool needs_thread =
        read_lists(false, &news) && (!news.names_asked || news.awaits_code || watcher.must_stay);
    bool is_new = needs_thread && watcher.state == ABSENT;
    if (needs_thread)
        rouse_watcher();
    leave(&host);
    /* On a busy machine, the code could come and go before a new thread first runs. */
    if (is_new)
        await_reads(1);
}

void watch_pause(void)
{
    struct host_state host;
    if (!enter(&host))
        return;
    end_watcher();
    read_lists(false, &(struct news){0});
    leave(&host);
}

void watch_resume(void)
{
    struct host_state host;
    if (!enter(&host))
        return;
    struct news news = {0};
    if (read_lists(false, &news) && (watcher.must_stay || news.awaits_code))
        rouse_watcher();
    leave(&host);
}

__attribute__((destructor)) static void read_at_exit(void)
{
    struct host_state host;
    if (!enter(&host))
        return;
    read_lists(true, &(struct news){0});
    leave(&host);
}

static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_locked_for_fork;

/* The thread ends first, since Python warns of a fork in a process that has threads. */
static void before_fork(void)
{
    watch_pause();
    is_locked_for_fork = !is_inside;
    if (!is_locked_for_fork)
        return;
    is_inside = true;
    pthread_mutex_lock(&lock);
    regions_lock();
}

static void unlock_after_fork(void)
{
    regions_unlock();
    pthread_mutex_unlock(&lock);
    is_inside = false;
}

static void after_fork_in_parent(void)
{
    if (!is_locked_for_fork)
        return;
    unlock_after_fork();
    watch_resume();
}

/* Most children go on to exec, so one gets a thread only when it makes memory executable. */
static void after_fork_in_child(void)
{
    if (!is_locked_for_fork)
        return;
    watcher.state = ABSENT;
    owner = owner ? getpid() : 0;
    unlock_after_fork();
}

/* After the writer's own handlers, so that fork() takes our lock before the writer's. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
