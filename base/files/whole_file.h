/* A file that another file names, read whole. */
#ifndef BASE_FILES_WHOLE_FILE_H
#define BASE_FILES_WHOLE_FILE_H

#include "base/files/input.h"

struct whole_file {
    char *text; /* with a NUL after it; free it when done */
    size_t size;
    uint64_t modified;
};

/* Only a regular file of at most `limit` bytes. `flags` are as for input_open(). */
bool whole_file_read(struct whole_file *file, const char *path, unsigned flags, size_t limit,
                     struct error *error);

/* In nanoseconds since 1970. */
uint64_t file_modified(const struct stat *status);

#endif
