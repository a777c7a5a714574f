#include "sourcemap/store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/hash.h"
#include "base/number.h"

#define COPIES_FOLDER "scripts"

static char *copy_path(const struct store *store, const char *path)
{
    return string_format("%s/" COPIES_FOLDER "/%016" PRIx64 "-%.100s", store->folder,
                         hash_bytes(0, path, strlen(path)), path_base(path));
}

char *store_locate(const struct store *store, const char *path)
{
    char *copy = copy_path(store, path);
    if (access(copy, F_OK) == 0)
        return copy;
    free(copy);
    return string_copy(path);
}

bool store_has(const struct store *store, const char *path)
{
    char *place = store_locate(store, path);
    bool exists = access(place, F_OK) == 0;
    free(place);
    return exists;
}

bool store_read(const struct store *store, const char *path, struct whole_file *file,
                struct error *error)
{
    char *place = store_locate(store, path);
    unsigned flags = strcmp(place, path) == 0 ? INPUT_ANY_OWNER : store->input_flags;
    bool ok = whole_file_read(file, place, flags, STORE_MAX_SIZE, error);
    free(place);
    return ok;
}

/* Without the copy, the images still have the lines, and the file itself is tried. */
void store_keep(const struct store *store, const char *path, const struct whole_file *file)
{
    if (!store->keeps_copies)
        return;
    char *copy = copy_path(store, path), *folder = path_directory(copy);
    mkdir(folder, S_IRWXU);
    int fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct timespec time = {(time_t)(file->modified / SECOND), (long)(file->modified % SECOND)};
    if (fd >= 0) {
        bool is_whole = file_write(fd, file->text, file->size) &&
                        futimens(fd, (struct timespec[]){time, time}) == 0;
        if (close(fd) || !is_whole)
            unlink(copy);
    }
    free(folder);
    free(copy);
}
