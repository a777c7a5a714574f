#include "agents/collector/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/collector/settings.h"

#define ROOM_FOR_OTHERS (256u << 10) /* who may add to a note meanwhile */
#define SMALLEST_MAPPED_NOTE 512u
#define STANDBY_ATTEMPTS 1000 /* a millisecond apart, and once in a run */

static char own_folder[PATH_MAX];
static char guests_folder[PATH_MAX];
static bool standby_waits;

static void copy_variable(char *copy, const char *name)
{
    const char *value = getenv(name);
    if (value && strlen(value) < PATH_MAX)
        memcpy(copy, value, strlen(value) + 1);
}

static bool join(char *path, const char *folder, const char *name)
{
    return folder && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

/* Programs clear their environment, write their title over it, or forbid system calls later. */
__attribute__((constructor(101))) static void remember_folders(void)
{
    copy_variable(own_folder, COLLECTOR_FOLDER);
    copy_variable(guests_folder, COLLECTOR_GUESTS);
    int before = errno;
    char note[PATH_MAX];
    standby_waits =
        *own_folder && join(note, own_folder, NOTE_STANDBY_WAITS) && access(note, F_OK) == 0;
    errno = before;
}

const char *run_own_folder(void)
{
    return own_folder;
}

static bool is_writable(const char *folder)
{
    return faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
}

const char *run_folder(void)
{
    return is_writable(own_folder) ? own_folder : is_writable(guests_folder) ? guests_folder : NULL;
}

static int create_in(const char *folder, const char *name, int flags)
{
    char path[PATH_MAX];
    errno = ENOENT;
    return join(path, folder, name)
               ? openat(AT_FDCWD, path, flags | O_RDWR | O_CREAT | O_EXCL, 0600)
               : -1;
}

int run_create_file(const char *name, int flags)
{
    const char *folder = run_folder();
    int fd = create_in(folder, name, flags);
    char again[PATH_MAX];
    if (fd < 0 && errno == EEXIST && join(again, folder, SAME_NAME_FOLDER))
        fd = create_in(mkdtemp(again), name, flags);
    return fd;
}

void run_vouch_for(const char *path, int fd)
{
    int before = errno;
    struct stat status;
    char second_name[PATH_MAX];
    if (*guests_folder && fstat(fd, &status) == 0 && status.st_uid && status.st_uid == geteuid() &&
        join(second_name, guests_folder, strrchr(path, '/') + 1)) {
        unlink(second_name);
        linkat(AT_FDCWD, path, AT_FDCWD, second_name, 0);
    }
    errno = before;
}

void run_leave_note(const char *name)
{
    char path[PATH_MAX];
    int fd = create_in(run_folder(), name, O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    else if ((errno == EMFILE || errno == ENFILE) && join(path, run_folder(), name))
        mknod(path, S_IFREG | 0600, 0);
}

bool run_standby_waits(void)
{
    return standby_waits;
}

void run_call_standby(void)
{
    int folder = openat(AT_FDCWD, own_folder, O_PATH | O_CLOEXEC);
    if (folder < 0)
        return;
    if (faccessat(folder, NOTE_STANDBY_WAITS, F_OK, 0) == 0)
        mknodat(folder, NOTE_STANDBY_WANTED, S_IFREG | 0600, 0);
    for (int attempt = 0;
         faccessat(folder, NOTE_STANDBY_WAITS, F_OK, 0) == 0 && attempt < STANDBY_ATTEMPTS;
         attempt++)
        usleep(1000);
    /* If `record` has been killed, later programs need not wait. */
    unlinkat(folder, NOTE_STANDBY_WAITS, 0);
    close(folder);
}

/* Past its limit, a write would end the process. */
static rlim_t largest_file(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

static int open_note(const char *name, int flags)
{
    char path[PATH_MAX];
    flags |= O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    return join(path, run_folder(), name) ? openat(AT_FDCWD, path, flags, 0600) : -1;
}

bool run_add_to_note(const char *name, const void *entry, size_t size)
{
    int fd = open_note(name, O_WRONLY | O_APPEND);
    if (fd < 0)
        return false;
    struct stat status;
    bool is_added = fstat(fd, &status) == 0 &&
                    (rlim_t)status.st_size + size + ROOM_FOR_OTHERS <= largest_file() &&
                    write(fd, entry, size) == (ssize_t)size;
    close(fd);
    return is_added;
}

void *run_map_note(const char *name, size_t *size)
{
    rlim_t most = largest_file();
    *size = most < *size ? (size_t)most : *size;
    int fd = *size >= SMALLEST_MAPPED_NOTE ? open_note(name, O_RDWR) : -1;
    if (fd < 0)
        return NULL;
    /* Without its blocks, a full disk would end the process at a store. */
    void *note = fallocate(fd, 0, 0, (off_t)*size) == 0
                     ? mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                     : MAP_FAILED;
    close(fd);
    return note == MAP_FAILED ? NULL : note;
}
