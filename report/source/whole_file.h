/* A file that a recording names, read whole, and the times that tell whether it is what ran. */
#ifndef REPORT_SOURCE_WHOLE_FILE_H
#define REPORT_SOURCE_WHOLE_FILE_H

#include "analysis/scan.h"

struct whole_file {
    char *text; /* with a NUL after it; free it when done */
    size_t size;
    uint64_t modified; /* in nanoseconds since 1970 */
};

/* Only a regular file of at most `limit` bytes. */
bool whole_file_read(struct whole_file *file, const char *path, size_t limit, struct error *error);

/* In nanoseconds since 1970. */
uint64_t recording_end_time(const struct scan *scan);

#endif
