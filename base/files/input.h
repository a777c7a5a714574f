/* Opens files that someone else may have written, or named. */
#ifndef BASE_FILES_INPUT_H
#define BASE_FILES_INPUT_H

#include <sys/stat.h>

#include "base/error.h"

enum input_flag {
    INPUT_ANY_OWNER = 1 << 0, /* -f: accept a file that is neither ours nor root's */
    INPUT_NO_LINK = 1 << 1,   /* the user did not name it: refuse a symbolic link */
    INPUT_STREAM = 1 << 2,    /* the user named it: "-" and a pipe are spooled to disk */
    INPUT_OWN_LINK = 1 << 3,  /* follow a symbolic link only if it is ours or root's */
};

/* Always a regular file that is not empty. */
struct input {
    int fd;
    uint64_t size; /* when it was opened; what is appended later is not read */
    struct stat status;
};

/* Never blocks on a FIFO or opens a device, unless INPUT_STREAM allows the FIFO. */
bool input_open(struct input *input, const char *path, unsigned flags, struct error *error);
void input_close(struct input *input);

/* Reads exactly `size` bytes. */
bool input_read(int fd, const char *path, uint64_t offset, void *out, size_t size,
                struct error *error);
/* What that says when the file ends at `offset`, though it did not when it was opened. */
void input_describe_shrinking(const char *path, uint64_t offset, struct error *error);

/* Writes all of it to `fd`. The paths are for messages. */
bool input_copy(const struct input *input, const char *path, int fd, const char *copy_path,
                struct error *error);

/* "standard input" for "-". */
const char *input_display_name(const char *path);

#endif
