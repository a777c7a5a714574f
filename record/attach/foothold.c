#include "record/attach/foothold.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/input.h"
#include "record/attach/foreign_files.h"
#include "record/attach/reach.h"
#include "record/guests.h"
#include "record/helpers.h"

struct new_file {
    int folder;
    const char *name;
};

static int make_folder(const void *context)
{
    const struct new_file *file = context;
    umask(0);
    return mkdirat(file->folder, file->name, S_IRWXU) == 0
               ? openat(file->folder, file->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW)
               : -1;
}

static int make_file(const void *context)
{
    const struct new_file *file = context;
    umask(0);
    return openat(file->folder, file->name, O_RDWR | O_CREAT | O_EXCL, S_IRWXU);
}

static int make(const struct running *process, reach_job *job, int folder, const char *name)
{
    return reach_as(process, job, &(struct new_file){folder, name}, deadline_in(PATIENCE_MS));
}

static bool settle_in(struct foothold *foothold, const struct running *process, const char *place)
{
    int parent = running_open_path(process, place, O_RDONLY | O_DIRECTORY);
    if (parent < 0)
        return false;
    struct statvfs system;
    char *start = string_format("jitdump-%d-", (int)process->pid);
    char *path = path_with_random_end(place, start);
    free(start);
    errno = EACCES;
    int fd = fstatvfs(parent, &system) == 0 && !(system.f_flag & ST_NOEXEC)
                 ? make(process, make_folder, parent, path_base(path))
                 : -1;
    if (fd < 0) {
        free(path);
        close(parent);
        return false;
    }
    *foothold = (struct foothold){.path = path, .fd = fd, .parent = parent, .lease = -1};
    return true;
}

bool foothold_create(struct foothold *foothold, const struct running *process, struct error *error)
{
    const char *places[] = {process->temp_folder, "/tmp", "/var/tmp", "/dev/shm", "/run"};
    *foothold = (struct foothold){0};
    for (size_t i = 0; !foothold->path && i < LENGTH_OF(places); i++)
        settle_in(foothold, process, places[i]);
    if (!foothold->path)
        return running_check(process, error) &&
               FAIL(error, process->label, NO_OFFSET,
                    "no folder can be made for it to load code from; it needs a /tmp that it may "
                    "write, mounted without noexec, and jitdump must be root or its own user");
    foothold->lease = make(process, make_file, foothold->fd, "lease");
    return (foothold->lease >= 0 && flock(foothold->lease, LOCK_EX | LOCK_NB) == 0) ||
           FAIL_SYSTEM(error, foothold->path, "lock a file in it");
}

char *foothold_add(const struct foothold *foothold, const struct running *process, const char *name,
                   const void *bytes, size_t size, struct error *error)
{
    int fd = make(process, make_file, foothold->fd, name);
    bool written = (fd >= 0 && file_write(fd, bytes, size)) ||
                   FAIL_SYSTEM(error, foothold->path, "write in it");
    if (fd >= 0)
        close(fd);
    return written ? string_format("%s/%s", foothold->path, name) : NULL;
}

char *foothold_add_helper(const struct foothold *foothold, const struct running *process,
                          const char *name, struct error *error)
{
    char *helper = find_helper(name);
    char *path = NULL;
    struct input file;
    if (!helper) {
        error_describe(error, name, NO_OFFSET, "is not installed; install jitdump again");
    } else if (input_open(&file, helper, INPUT_ANY_OWNER, error)) {
        void *bytes = memory_zeroed((size_t)file.size, 1);
        if (input_read(file.fd, helper, 0, bytes, (size_t)file.size, error))
            path = foothold_add(foothold, process, name, bytes, (size_t)file.size, error);
        /* The copy is gone by the time that its samples are named. */
        keep_file(helper, helper);
        free(bytes);
        input_close(&file);
    }
    free(helper);
    return path;
}

void foothold_end_lease(const struct foothold *foothold)
{
    if (foothold->path)
        flock(foothold->lease, LOCK_UN);
}

void foothold_remove(struct foothold *foothold,
                     void (*keep)(int fd, const char *name, const void *context),
                     const void *context)
{
    if (!foothold->path)
        return;
    guests_remove_folder(foothold->parent, path_base(foothold->path), keep, context);
    if (foothold->lease >= 0)
        close(foothold->lease);
    close(foothold->fd);
    close(foothold->parent);
    free(foothold->path);
    *foothold = (struct foothold){0};
}
