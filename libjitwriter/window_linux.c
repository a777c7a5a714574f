/* The part of the dump that mapped mode stores into. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* since Linux 5.14 */
#endif

/* Elsewhere (copy-on-write, a network), a store to a page can fail long after it was written. */
static bool overwrites_in_place(int descriptor)
{
    enum {
        EXT4 = 0xef53,
        XFS = 0x58465342,
        TMPFS = 0x01021994,
        OVERLAYFS = 0x794c7630
    };
    struct statfs status;
    if (fstatfs(descriptor, &status) != 0)
        return false;
    return status.f_type == EXT4 || status.f_type == XFS || status.f_type == TMPFS ||
           status.f_type == OVERLAYFS;
}

/*
 * When it records data mappings, perf takes every mapping of jit-PID.dump for a marker, and
 * injects the dump once for each. So windows are mapped under a second, short-lived name.
 */
bool jitw_file_prepare_window(struct jitw_file *file)
{
    if (jitw_holds_file(file->window_handle, file))
        return true;
    file->window_handle = JITW_NO_HANDLE;
    size_t capacity = strlen(file->path) + sizeof ".window";
    char *alias = overwrites_in_place((int)file->handle) ? malloc(capacity) : NULL;
    if (!alias)
        return false;
    snprintf(alias, capacity, "%.*s/window", (int)(strrchr(file->path, '/') - file->path),
             file->path);
    if (link(file->path, alias) == 0) {
        file->window_handle = jitw_file_reopen(file, alias, O_RDWR);
        if (file->window_handle < 0)
            file->window_handle = JITW_NO_HANDLE;
        unlink(alias);
    }
    free(alias);
    return file->window_handle != JITW_NO_HANDLE;
}

void *jitw_file_map_window(const struct jitw_file *file, uint64_t offset, size_t size)
{
    void *window = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, (int)file->window_handle,
                        (off_t)offset);
    if (window == MAP_FAILED)
        return NULL;
    /* One call in place of a fault for each page, and an error in place of SIGBUS. */
    if (madvise(window, size, MADV_POPULATE_WRITE) != 0 && errno != EINVAL) {
        munmap(window, size);
        return NULL;
    }
    return window;
}
