#include "record/attach/way_in.h"

#include <string.h>

#include "record/attach/reach.h"

#define LONGEST_LOGGING_MS 60000u

enum entry refuse_entry(const struct running *process, struct error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *cause = string_vformat(format, values);
    va_end(values);
    error_describe(error, process->label, NO_OFFSET, "%s", cause);
    free(cause);
    return running_check(process, error) ? ENTRY_REFUSED : ENTRY_FAILED;
}

bool maps_a_dump(const struct running *process)
{
    char *maps = running_read(process, "maps", NULL);
    char *name = string_format("/jit-%d.dump\n", (int)process->inner_pid);
    bool is_mapped = maps && strstr(maps, name);
    free(name);
    free(maps);
    return is_mapped;
}

ssize_t await_logging(const struct running *process, int socket, void *answer, size_t room,
                      struct error *error)
{
    struct deadline last = deadline_in(LONGEST_LOGGING_MS);
    size_t size = 0;
    for (ssize_t count = 1; count && size < room;) {
        struct deadline next = deadline_in(PATIENCE_MS);
        count = reach_receive(process, socket, (char *)answer + size, room - size, next, error);
        if (count >= 0)
            size += (size_t)count;
        else if (deadline_milliseconds_left(next) || !deadline_milliseconds_left(last) ||
                 !running_check(process, error) || !maps_a_dump(process))
            return -1;
    }
    return (ssize_t)size;
}
