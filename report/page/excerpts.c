#include "report/page/excerpts.h"

#include "base/sort.h"

/* Lines on each side of a sampled one. viewer/lines.js shows as many. */
#define CONTEXT 3u
/* In bytes. A minified file may be one line. */
#define LONGEST_LINE 400u

/* The key of each is a file, and then a line. */
static struct keyed *sampled_lines(const struct profile *profile, size_t *count)
{
    bool *is_listed = memory_zeroed(profile->places.count, sizeof *is_listed);
    struct keyed *lines = memory_zeroed(profile->places.count, sizeof *lines);
    *count = 0;
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        uint32_t index = node_location(profile, node)->place;
        const struct place *place = &profile->places.items[index];
        if (place->line && !is_listed[index])
            lines[(*count)++].key = (uint64_t)place->file << 32 | place->line;
        is_listed[index] = true;
    }
    free(is_listed);
    sort_keyed(lines, *count);
    return lines;
}

static void write_line(struct json *json, const struct source_file *file, size_t line)
{
    const char *text = file->lines.items[line - 1];
    int length = (int)strnlen(text, LONGEST_LINE);
    while ((text[length] & 0xc0) == 0x80)
        length--;
    char number[sizeof "18446744073709551615"];
    snprintf(number, sizeof number, "%zu", line);
    char *shown = string_format("%.*s%s", length, text, text[length] ? "…" : "");
    json_string(json, number, shown);
    free(shown);
}

static void write_file(struct json *json, const struct source_shelf *shelf, const char *path,
                       const struct keyed *lines, size_t count)
{
    struct source_file file;
    struct error error;
    bool is_read = source_file_read(&file, shelf, path, &error);
    json_begin_object(json, NULL);
    json_string(json, "file", path);
    json_string(json, "problem", is_read ? NULL : error.message);
    json_bool(json, "isNewer", file.is_newer);
    json_begin_object(json, "lines");
    size_t next = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t line = (uint32_t)lines[i].key;
        next = (size_t)max_u64(next, line > CONTEXT ? line - CONTEXT : 1);
        for (; next <= min_u64(line + CONTEXT, file.lines.count); next++)
            write_line(json, &file, next);
    }
    json_end_object(json);
    json_end_object(json);
    source_file_free(&file);
}

void write_excerpts(struct json *json, const char *key, const struct profile *profile,
                    const struct source_shelf *shelf)
{
    size_t count;
    struct keyed *lines = sampled_lines(profile, &count);
    json_begin_array(json, key);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t file = (uint32_t)(lines[first].key >> 32);
        while (end < count && lines[end].key >> 32 == file)
            end++;
        write_file(json, shelf, profile_text(profile, file), lines + first, end - first);
    }
    json_end_array(json);
    free(lines);
}
