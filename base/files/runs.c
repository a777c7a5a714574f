#include "base/files/runs.h"

#include <dirent.h>
#include <ftw.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"

#define BLOCK_BYTES 512u
#define MOST_OPEN_DIRECTORIES 8

static uint64_t room; /* nftw() passes no context */

static int add_room(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)path;
    (void)place;
    if (kind != FTW_NS)
        room += (uint64_t)status->st_blocks * BLOCK_BYTES;
    return 0;
}

uint64_t runs_room(const char *parent)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return 0;
    room = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!text_starts_with(entry->d_name, RUN_PREFIX))
            continue;
        char *path = string_format("%s/%s", parent, entry->d_name);
        nftw(path, add_room, MOST_OPEN_DIRECTORIES, FTW_PHYS);
        free(path);
    }
    closedir(listing);
    return room;
}
