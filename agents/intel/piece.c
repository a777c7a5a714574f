#include "agents/intel/piece.h"

#include <stdlib.h>
#include <string.h>

/* Where one byte of code came from. */
struct origin {
    const struct report *report;
    uint32_t line;
};

struct report *report_copy(unsigned method, unsigned parent, const struct intel_code *code,
                           const char *file)
{
    uint32_t line_count = code->lines && file && *file ? code->line_count : 0;
    file = file ? file : "";
    size_t lines_size = line_count * sizeof *code->lines;
    struct report *report =
        malloc(sizeof *report + lines_size + strlen(code->name) + 1 + strlen(file) + 1);
    if (!report)
        return NULL;
    char *name = (char *)report->lines + lines_size;
    *report = (struct report){
        .method = method,
        .parent = parent,
        .start = (uintptr_t)code->address,
        .size = code->size,
        .name = name,
        .line_count = line_count,
    };
    if (line_count)
        memcpy(report->lines, code->lines, lines_size);
    char *file_copy = stpcpy(name, code->name) + 1;
    report->file = memcpy(file_copy, file, strlen(file) + 1);
    return report;
}

static bool holds(const struct report *outer, const struct report *inner)
{
    return inner->size <= outer->size && inner->start - outer->start <= outer->size - inner->size;
}

bool piece_adopt(struct piece *piece, struct report *call)
{
    const struct report *caller = NULL;
    for (const struct report *report = piece->own; report; report = report->next)
        if (report->method == call->parent && holds(report, call))
            caller = report;
    if (!caller)
        return false;
    call->caller = caller;
    call->site = piece->last->site + 1;
    call->next = NULL;
    piece->last = piece->last->next = call;
    return true;
}

static void paint(struct origin *origins, const struct report *report)
{
    uint32_t offset = 0;
    for (const struct intel_line *line = report->lines; line < report->lines + report->line_count;
         line++)
        for (; offset < line->end && offset < report->size; offset++)
            origins[offset] = (struct origin){report, line->line};
    for (; offset < report->size; offset++)
        origins[offset] = (struct origin){report, 0};
}

/* The API has no line for a call, but the caller's own table covers the inlined code. */
static void paint_all(const struct piece *piece, struct origin *origins,
                      struct jitwriter_inline_site *sites)
{
    for (const struct report *report = piece->own; report; report = report->next) {
        struct origin *first = &origins[report->start - piece->own->start];
        if (report->caller)
            sites[report->site - 1] = (struct jitwriter_inline_site){
                .parent = report->caller->site,
                .call_line = first->report == report->caller ? first->line : 0,
                .call_file = report->caller->file,
                .name = report->name,
            };
        paint(first, report);
    }
}

static void list_runs(const struct origin *origins, struct jitwriter_function *function,
                      struct jitwriter_line *lines, struct jitwriter_inline_range *ranges)
{
    for (uint32_t offset = 0; offset < function->size; offset++) {
        const struct origin *here = &origins[offset];
        bool is_other_call = !offset || here->report != here[-1].report;
        if (is_other_call || here->line != here[-1].line)
            lines[function->line_count++] =
                (struct jitwriter_line){offset, here->line, 0, here->report->file};
        if (!here->report->site)
            continue;
        if (is_other_call)
            ranges[function->inline_range_count++] =
                (struct jitwriter_inline_range){offset, 0, here->report->site};
        ranges[function->inline_range_count - 1].size++;
    }
    function->lines = lines;
    function->inline_ranges = ranges;
}

static bool log_with_origins(struct piece *piece, jitwriter *writer,
                             struct jitwriter_function function)
{
    size_t most_runs = 0;
    for (const struct report *report = piece->own; report; report = report->next)
        most_runs += (size_t)report->line_count + 2;
    struct origin *origins = calloc(function.size, sizeof *origins);
    struct jitwriter_inline_site *sites = calloc((size_t)piece->last->site + 1, sizeof *sites);
    struct jitwriter_line *lines = calloc(most_runs, sizeof *lines);
    struct jitwriter_inline_range *ranges = calloc(most_runs, sizeof *ranges);
    bool is_logged = origins && sites && lines && ranges;
    if (is_logged) {
        paint_all(piece, origins, sites);
        list_runs(origins, &function, lines, ranges);
        function.inline_sites = sites;
        function.inline_site_count = piece->last->site;
        is_logged = jitwriter_add_function(writer, &function, &piece->id) == 0;
    }
    free(origins);
    free(sites);
    free(lines);
    free(ranges);
    return is_logged;
}

bool piece_log(struct piece *piece, jitwriter *writer, uint64_t part_of, uint64_t time)
{
    struct jitwriter_function function = {
        .struct_size = sizeof function,
        .name = piece->own->name,
        .code = (const void *)piece->own->start,
        .size = piece->own->size,
        .timestamp = time,
        .part_of = piece->id ? 0 : part_of,
        .patches = piece->id,
    };
    bool has_origins = piece->own->line_count || piece->own->next;
    return (has_origins && log_with_origins(piece, writer, function)) ||
           jitwriter_add_function(writer, &function, &piece->id) == 0;
}

void piece_free_reports(struct piece *piece)
{
    for (struct report *report = piece->own, *next; report; report = next) {
        next = report->next;
        free(report);
    }
}
