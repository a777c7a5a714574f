#include "libjitsampler/preload/lease.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libjitsampler/recorder.h"
#include "libjitsampler/system.h"

static char lease_path[PATH_MAX];
static atomic_bool has_ended;
static atomic_int exiting_process; /* not a flag, which a child would inherit */

/* The recorder's. It stays open, since the process may change its root directory. */
static int fd;
static struct stat opened;

/* Before Linux 5.9 the program shares our descriptors, and may have reused this one. */
static bool is_still_ours(void)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == opened.st_dev &&
           status.st_ino == opened.st_ino;
}

static bool is_held(void)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (is_still_ours() && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK)
        atomic_store(&has_ended, true);
    return !lease_has_ended();
}

static void say(enum saying saying, uint32_t number)
{
    char usual[THREAD_NAME_SIZE] = "";
    char name[THREAD_NAME_SIZE];
    snprintf(name, sizeof name, SAYING_START "%c%u", LEASE_TAG(opened), saying, (unsigned)number);
    prctl(PR_GET_NAME, usual);
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_NAME, usual);
}

static void claim_thread(uint32_t id)
{
    say(SAYS_THREAD, id);
}

static void note_storing(uint64_t age)
{
    const uint32_t most = 9999999; /* as many digits as a pid may have */
    say(SAYS_STORING, age / MICROSECOND < most ? (uint32_t)(age / MICROSECOND) : most);
}

static bool wants_more(void)
{
    if (atomic_exchange(&exiting_process, 0) == getpid())
        say(SAYS_STOPPED, (uint32_t)getpid());
    return is_held();
}

static bool open_lease(void)
{
    fd = open(lease_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &opened) != 0 || !is_held())
        return false;
    say(SAYS_SAMPLING, (uint32_t)getpid());
    return true;
}

static void touch_lease(void)
{
    if (is_still_ours())
        futimens(fd, NULL);
}

static void close_lease(void)
{
    say(SAYS_STOPPED, (uint32_t)getpid());
    if (is_still_ours())
        close(fd);
}

void lease_follow(const char *path)
{
    static const struct jsmp_supervisor lease = {open_lease,   wants_more,  claim_thread,
                                                 note_storing, touch_lease, close_lease};
    if (!path)
        return;
    snprintf(lease_path, sizeof lease_path, "%s", path);
    jsmp_supervisor = &lease;
}

void lease_show_absence(void)
{
    static _Atomic(void *) sign = MAP_FAILED;
    if (sign == MAP_FAILED)
        sign = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

bool lease_has_ended(void)
{
    return atomic_load(&has_ended);
}

void lease_note_exit(void)
{
    atomic_store(&exiting_process, getpid());
}
