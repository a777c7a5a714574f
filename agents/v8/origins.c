#include "agents/v8/origins.h"

#include <stdlib.h>
#include <string.h>

struct source_script {
    const char *file;
    int32_t first_line, first_column;
    size_t line_count;
    int32_t line_ends[]; /* and then the file's name */
};

void origins_add(struct origins *origins, struct heap *heap, heap_object function, const char *name)
{
    struct heap_function found;
    const char *kind_end = strchr(name, ':');
    if (!kind_end || !heap_read_function(heap, function, &found))
        return;
    name = kind_end + 1 + (kind_end[1] == '~');
    char *kept = blocks_add(&origins->names, found.key, strlen(name) + 1);
    if (kept)
        memcpy(kept, name, strlen(name) + 1);
}

static const char *before_number(const char *name, const char *end)
{
    const char *start = end;
    while (start > name && start[-1] >= '0' && start[-1] <= '9')
        start--;
    return start < end && start > name && start[-1] == ':' ? start - 1 : NULL;
}

/* In "NAME FILE:LINE:COLUMN" either part may hold spaces, so the file's length must decide. */
static const char *file_in_name(const char *name, uint32_t units, size_t *length)
{
    const char *end = before_number(name, name + strlen(name));
    end = end ? before_number(name, end) : NULL;
    const char *start = end;
    int64_t left = units;
    while (end && left > 0 && start > name) {
        unsigned char byte = (unsigned char)*--start;
        left -= byte >= 0xf0 ? 2 : (byte & 0xc0) != 0x80;
    }
    if (!end || left || start == name || start[-1] != ' ')
        return NULL;
    *length = (size_t)(end - start);
    return start;
}

static const struct source_script *add_script(struct origins *origins, struct heap *heap,
                                              const struct heap_function *function,
                                              const char *name)
{
    struct heap_script read;
    size_t length, count;
    const char *file = heap_read_script(heap, function->script, &read)
                           ? file_in_name(name, read.name_length, &length)
                           : NULL;
    uint64_t *ends = file ? heap_copy_array(heap, read.line_ends, sizeof *ends, &count) : NULL;
    struct source_script *script =
        ends ? blocks_add(&origins->scripts, heap_script_id(function),
                          sizeof *script + count * sizeof *script->line_ends + length + 1)
             : NULL;
    if (script) {
        script->file = memcpy(script->line_ends + count, file, length);
        script->first_line = read.first_line;
        script->first_column = read.first_column;
        script->line_count = count;
        for (size_t i = 0; i < count; i++)
            script->line_ends[i] = heap_small_integer(ends[i]);
    }
    free(ends);
    return script;
}

bool origins_find(struct origins *origins, struct heap *heap, heap_object object,
                  struct source_function *function)
{
    struct heap_function found;
    if (!heap_read_function(heap, object, &found) ||
        !(function->name = blocks_find(&origins->names, found.key)))
        return false;
    function->script = blocks_find(&origins->scripts, heap_script_id(&found));
    if (!function->script)
        function->script = add_script(origins, heap, &found, function->name);
    return true;
}

struct jitwriter_line origins_locate(const struct source_function *function, int32_t offset)
{
    const struct source_script *script = function->script;
    if (!script || offset < 0 || offset > script->line_ends[script->line_count - 1])
        return (struct jitwriter_line){.file = script ? script->file : ""};
    size_t line = 0;
    for (size_t end = script->line_count - 1; line < end;) {
        size_t middle = (line + end) / 2;
        if (script->line_ends[middle] < offset)
            line = middle + 1;
        else
            end = middle;
    }
    int64_t number = (int64_t)line + 1 + script->first_line;
    int64_t column = line ? (int64_t)offset - script->line_ends[line - 1]
                          : (int64_t)offset + 1 + script->first_column;
    return (struct jitwriter_line){.line = number > 0 ? (uint32_t)number : 0,
                                   .column = column > 0 ? (uint32_t)column : 0,
                                   .file = script->file};
}

void origins_free(struct origins *origins)
{
    blocks_free(&origins->names);
    blocks_free(&origins->scripts);
}
