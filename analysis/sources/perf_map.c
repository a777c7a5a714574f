#include "analysis/sources/perf_map.h"

#include "analysis/sources/perf_map_quirks.h"
#include "base/files/text_file.h"
#include "base/text.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns why the line is left out, or NULL. */
static const char *take_line(struct dump *map, char *line)
{
    line += strspn(line, BLANKS);
    for (char *end = line + strlen(line); end > line && strchr(BLANKS, end[-1]);)
        *--end = 0;
    uint64_t start;
    uint64_t size;
    if (!*line)
        return NULL;
    if (!text_file_hex(&line, &start) || !text_file_hex(&line, &size) || start + size < start)
        return "this line is not START SIZE NAME, with the numbers in hexadecimal";
    if (size > JITDUMP_MAX_RECORD_SIZE)
        return "this entry is past the limit of 1 GiB of code";
    if (size)
        *ARRAY_PUSH(&map->loads) = (struct dump_load){
            .offset = (uint64_t)(line - map->names), .address = start, .size = (uint32_t)size};
    return NULL;
}

struct dump *perf_map_read(const struct input *input, const char *path, struct error *error)
{
    struct buffer text = {0};
    if (!text_file_read(input->fd, path, &text, error)) {
        free(text.items);
        return NULL;
    }
    struct dump *map = memory_zeroed(1, sizeof *map);
    char *rest = (char *)text.items;
    *map = (struct dump){.path = string_copy(path), .status = input->status, .names = rest};
    *error->message = 0;
    if (text_starts_with(rest, BYTE_ORDER_MARK))
        rest += strlen(BYTE_ORDER_MARK);
    for (char *end; (end = strpbrk(rest, "\r\n"));) {
        char *line = rest;
        *end = 0;
        rest = end + 1;
        const char *fault = take_line(map, line);
        if (fault && !*error->message)
            error_describe(error, path, (uint64_t)(line - map->names), "%s", fault);
    }
    size_t read = (size_t)(rest - map->names);
    if (!*error->message && read + strspn(rest, BLANKS) + 1 < text.count)
        error_describe(error, path, read, "%s",
                       read + strlen(rest) + 1 < text.count
                           ? "from here on it is not UTF-8 text, since it has a zero byte"
                           : "the last line has no newline, so it may be half written");
    perf_map_mend(map, text.count, !*error->message);
    return map;
}

void perf_map_close(struct dump *map)
{
    free(map->loads.items);
    free(map->names);
    free(map->path);
    free(map);
}
