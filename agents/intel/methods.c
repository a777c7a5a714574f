#include "agents/intel/methods.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#define FEW_CALLS 16u
#define MOST_ORPHANS 4096u

struct part {
    uintptr_t start, end;
    struct method *method;
    struct part *next;
    struct piece piece;
};

struct method {
    unsigned id;
    struct part *parts; /* the first that was reported comes first */
};

static void *by_id, *by_address; /* for tsearch() */

/* Inlined calls may come in any order, even before their method. The newest comes first. */
static struct report *orphans;

/* No event says that a call was the last, and logging again for each would be quadratic. */
static struct part *held_back;
static uint64_t held_back_time;

static int compare_ids(const void *left, const void *right)
{
    const struct method *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static int compare_places(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

static struct method *method_with(unsigned id)
{
    struct method **found = tfind(&(struct method){.id = id}, &by_id, compare_ids);
    return found ? *found : NULL;
}

static struct part *part_in(uintptr_t start, size_t size)
{
    struct part **found =
        tfind(&(struct part){.start = start, .end = start + size}, &by_address, compare_places);
    return found ? *found : NULL;
}

void methods_flush(jitwriter *writer)
{
    if (held_back)
        piece_log(&held_back->piece, writer, 0, held_back_time);
    held_back = NULL;
}

static void drop_method(jitwriter *writer, struct method *method)
{
    if (method->parts)
        jitwriter_remove(writer, method->parts->piece.id);
    for (struct part *part = method->parts, *next; part; part = next) {
        next = part->next;
        tdelete(part, &by_address, compare_places);
        piece_free_reports(&part->piece);
        free(part);
    }
    if (method_with(method->id) == method)
        tdelete(method, &by_id, compare_ids);
    free(method);
}

static void adopt_orphans(struct part *part)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (struct report **link = &orphans, *call; (call = *link);) {
            struct report *next = call->next;
            if (call->start >= part->start && call->start < part->end &&
                piece_adopt(&part->piece, call)) {
                *link = next;
                has_grown = true;
            } else {
                link = &call->next;
            }
        }
    }
}

static void add_orphan(struct report *call)
{
    call->next = orphans;
    orphans = call;
    for (unsigned count = 1; call->next && count < MOST_ORPHANS; count++)
        call = call->next;
    free(call->next);
    call->next = NULL;
}

static bool is_sound(const struct intel_code *code)
{
    return code->address && code->size && (uintptr_t)code->address <= UINTPTR_MAX - code->size;
}

static struct method *new_method(unsigned id)
{
    struct method *method = calloc(1, sizeof *method);
    if (!method)
        return NULL;
    method->id = id;
    tdelete(method, &by_id, compare_ids);
    tsearch(method, &by_id, compare_ids);
    return method;
}

static bool add_part(jitwriter *writer, struct method *method, struct report *report)
{
    struct part *part = report ? malloc(sizeof *part) : NULL;
    if (part)
        *part = (struct part){report->start, report->start + report->size, method, NULL,
                              .piece = {report, report, 0}};
    if (!part || !tsearch(part, &by_address, compare_places)) {
        free(part);
        free(report);
        return false;
    }
    uint64_t first = method->parts ? method->parts->piece.id : 0;
    struct part **link = method->parts ? &method->parts->next : &method->parts;
    part->next = *link;
    *link = part;
    adopt_orphans(part);
    return piece_log(&part->piece, writer, first, 0);
}

bool methods_load(jitwriter *writer, unsigned id, struct intel_code code, const char *file)
{
    if (!is_sound(&code))
        return false;
    methods_flush(writer);
    for (struct part *old; (old = part_in((uintptr_t)code.address, code.size));)
        drop_method(writer, old->method);
    struct method *method = method_with(id);
    const struct report *first = method ? method->parts->piece.own : NULL;
    /* Each library that links the API counts its own ids, so another name is another method. */
    if (first && (!code.name || strcmp(code.name, first->name) == 0)) {
        code.name = first->name;
        file = file ? file : first->file;
    } else if (!code.name || !(method = new_method(id))) {
        return false;
    }
    bool is_logged = add_part(writer, method, report_copy(id, 0, &code, file));
    if (!method->parts || !method->parts->piece.id)
        drop_method(writer, method);
    return is_logged;
}

bool methods_inline(jitwriter *writer, const struct intel_inline_load *load)
{
    struct report *call = is_sound(&load->code) && load->code.name
                              ? report_copy(load->method, load->parent, &load->code, load->file)
                              : NULL;
    if (!call)
        return false;
    struct part *part = part_in(call->start, 1);
    if (!part || !piece_adopt(&part->piece, call)) {
        add_orphan(call);
        return true;
    }
    adopt_orphans(part);
    if (held_back != part)
        methods_flush(writer);
    held_back = part;
    held_back_time = jitwriter_now(writer);
    uint32_t calls = part->piece.last->site;
    if (calls <= FEW_CALLS || !(calls & (calls - 1)))
        methods_flush(writer);
    return true;
}

bool methods_update(jitwriter *writer, const void *address)
{
    methods_flush(writer);
    struct part *part = part_in((uintptr_t)address, 1);
    return part && piece_log(&part->piece, writer, 0, 0);
}

bool methods_unload(jitwriter *writer, unsigned id)
{
    methods_flush(writer);
    struct method *method = method_with(id);
    if (!method)
        return false;
    drop_method(writer, method);
    return true;
}
