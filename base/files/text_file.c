#include "base/files/text_file.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"

#define CHUNK (256u << 10)

bool text_file_read(int fd, const char *path, struct buffer *text, struct error *error)
{
    struct stat status; /* files in /proc have no size, so the count is checked too */
    uint64_t size = fstat(fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    for (ssize_t got = 1; got;) {
        if (max_u64(size, text->count) > TEXT_FILE_MAX_SIZE)
            return FAIL(error, path, NO_OFFSET, "is larger than the limit of 2 GiB");
        ARRAY_RESERVE(text, CHUNK);
        got = read(fd, text->items + text->count, CHUNK);
        if (got < 0 && !file_can_retry(fd, POLLIN))
            return FAIL_SYSTEM(error, path, "read");
        text->count += got > 0 ? (size_t)got : 0;
    }
    buffer_u8(text, 0);
    return true;
}

char *text_file_next_line(char **rest)
{
    char *line = *rest;
    char *end = strchr(line, '\n');
    if (!end)
        return NULL;
    *rest = end + 1;
    end -= end > line && end[-1] == '\r';
    *end = 0;
    return line;
}

bool text_file_hex(char **rest, uint64_t *value)
{
    if (!isxdigit((unsigned char)**rest))
        return false;
    char *end;
    *value = strtoull(*rest, &end, 16);
    *rest = end + strspn(end, " \t");
    return *rest != end;
}
