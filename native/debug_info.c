/*
 * libdw's own searches do not serve: dwarf_addrdie() needs .debug_aranges, which clang leaves out,
 * and dwarf_getscopes() reads through the whole unit for each address.
 */
#include "native/debug_info.h"

#include <dwarf.h>

#include "base/number.h"
#include "base/number_map.h"
#include "base/sort.h"
#include "base/span_index.h"
#include "base/string_set.h"

struct scope {
    struct span span;
    Dwarf_Off entry;
};

/* What lies directly inside a file, a unit, a function or an inlined call, by address. */
struct scopes {
    ARRAY(struct scope) list;
    struct span_index index;
    uint64_t discarded_end; /* a linker moves the code that it discards to address 0 */
};

struct debug_info {
    Dwarf *dwarf;
    struct scopes units;
    ARRAY(struct scopes) inner;
    struct number_map inner_by_entry;
    ARRAY(Dwarf_Die) pending;
    struct string_set paths;
};

static void add_scope(struct scopes *scopes, Dwarf_Die *entry)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
        if (!start)
            scopes->discarded_end = max_u64(scopes->discarded_end, end);
        else if (start < end)
            *ARRAY_PUSH(&scopes->list) = (struct scope){{start, end, 0}, dwarf_dieoffset(entry)};
}

static void index_scopes(struct scopes *scopes)
{
    span_index_build(&scopes->index, SPAN_ARRAY(&scopes->list), 0, scopes->list.count, NULL);
}

static void free_scopes(struct scopes *scopes)
{
    span_index_free(&scopes->index);
    free(scopes->list.items);
}

static bool find_scope(struct debug_info *info, const struct scopes *scopes, uint64_t address,
                       Dwarf_Die *entry)
{
    struct span_bounds bounds = SPAN_UNBOUNDED;
    uint32_t found = span_find(&scopes->index, address, 0, &bounds);
    return found != NO_INDEX && dwarf_offdie(info->dwarf, scopes->list.items[found].entry, entry);
}

/* A function can be defined inside any of these, as a lambda is. */
static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block;
}

static bool may_hold_calls(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Entries are visited in the order of the file, so a damaged one cannot lead round in circles. */
static void list_inner(struct debug_info *info, Dwarf_Die *outer, bool is_unit,
                       struct scopes *scopes)
{
    Dwarf_Die entry;
    Dwarf_Off reached = dwarf_dieoffset(outer);
    if (dwarf_child(outer, &entry) == 0)
        *ARRAY_PUSH(&info->pending) = entry;
    while (info->pending.count) {
        entry = info->pending.items[--info->pending.count];
        if (dwarf_dieoffset(&entry) <= reached)
            continue;
        reached = dwarf_dieoffset(&entry);
        int tag = dwarf_tag(&entry);
        if (tag == (is_unit ? DW_TAG_subprogram : DW_TAG_inlined_subroutine))
            add_scope(scopes, &entry);
        Dwarf_Die next;
        if (dwarf_siblingof(&entry, &next) == 0)
            *ARRAY_PUSH(&info->pending) = next;
        if ((is_unit ? may_hold_functions : may_hold_calls)(tag) && dwarf_child(&entry, &next) == 0)
            *ARRAY_PUSH(&info->pending) = next;
    }
    index_scopes(scopes);
}

/* A unit's functions, or any other entry's inlined calls. Valid until the next call. */
static const struct scopes *inner_scopes(struct debug_info *info, Dwarf_Die *entry, bool is_unit)
{
    uint64_t *known = number_map_at(&info->inner_by_entry, dwarf_dieoffset(entry), 0);
    if (!*known) {
        *ARRAY_PUSH(&info->inner) = (struct scopes){0};
        list_inner(info, entry, is_unit, ARRAY_LAST(&info->inner));
        *known = info->inner.count;
    }
    return &info->inner.items[*known - 1];
}

/* Replaces a function or an inlined call with the call inlined into it at `address`. */
static bool step_inwards(struct debug_info *info, Dwarf_Die *entry, uint64_t address)
{
    return find_scope(info, inner_scopes(info, entry, false), address, entry);
}

static const char *name_of(Dwarf_Die *entry)
{
    static const unsigned choices[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    Dwarf_Attribute attribute;
    for (size_t i = 0; !name && i < LENGTH_OF(choices); i++)
        name = dwarf_formstring(dwarf_attr_integrate(entry, choices[i], &attribute));
    return name;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name, Dwarf_Word fallback)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value) == 0 ? value
                                                                                       : fallback;
}

/* gcc may split a function, and inline the rest back as a call from the function's own name. */
static bool is_rest_of_function(Dwarf_Die *call, Dwarf_Die *caller)
{
    const char *name = name_of(call);
    return name && name == name_of(caller) &&
           number_of(call, DW_AT_call_line, 0) == number_of(call, DW_AT_decl_line, UINT64_MAX) &&
           number_of(call, DW_AT_call_column, 0) == number_of(call, DW_AT_decl_column, UINT64_MAX);
}

static void add_call(Dwarf_Die *unit, Dwarf_Die *call, struct source_frames *frames)
{
    Dwarf_Files *files;
    size_t count;
    Dwarf_Word file = number_of(call, DW_AT_call_file, UINT64_MAX);
    bool has_file = dwarf_getsrcfiles(unit, &files, &count) == 0 && file < count;
    source_frames_add_call(frames, name_of(call),
                           has_file ? dwarf_filesrc(files, (size_t)file, NULL, NULL) : NULL,
                           (uint32_t)number_of(call, DW_AT_call_line, 0));
}

/* A relative directory in a line table starts at the unit's, and libdw does not join the two. */
static void complete_paths(struct debug_info *info, Dwarf_Die *unit, struct source_frames *frames)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!directory || *directory != '/')
        return;
    ARRAY_FOR_EACH(frame, &frames->list) {
        if (!frame->file || *frame->file == '/')
            continue;
        char *path = string_format("%s/%s", directory, frame->file);
        frame->file = string_set_keep(&info->paths, path);
        free(path);
    }
}

void debug_info_describe(struct debug_info *info, uint64_t address, struct source_frames *frames)
{
    Dwarf_Die unit;
    if (!find_scope(info, &info->units, address, &unit))
        return;
    const struct scopes *functions = inner_scopes(info, &unit, true);
    /* libdw sorts the rows of discarded code in among the others, so no row there is sure. */
    bool has_sure_rows = address >= functions->discarded_end;
    Dwarf_Die entry;
    if (find_scope(info, functions, address, &entry)) {
        if (!frames->list.items->name)
            frames->list.items->name = name_of(&entry);
        for (Dwarf_Die caller = entry; step_inwards(info, &entry, address); caller = entry)
            if (!is_rest_of_function(&entry, &caller))
                add_call(&unit, &entry, frames);
    }
    Dwarf_Line *row = has_sure_rows ? dwarf_getsrc_die(&unit, address) : NULL;
    int line, column;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0 && dwarf_linecol(row, &column) == 0)
        source_frames_set_line(frames, dwarf_linesrc(row, NULL, NULL), (uint32_t)line,
                               (uint32_t)column);
    complete_paths(info, &unit, frames);
}

/* Reading a unit's own entry is slow, so it is left to those that .debug_aranges does not list. */
struct debug_info *debug_info_create(Dwarf *dwarf)
{
    struct debug_info *info = memory_zeroed(1, sizeof *info);
    info->dwarf = dwarf;
    struct number_map listed = {0};
    Dwarf_Aranges *ranges;
    size_t count;
    if (dwarf_getaranges(dwarf, &ranges, &count) != 0)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Word size;
        Dwarf_Off entry;
        if (dwarf_getarangeinfo(dwarf_onearange(ranges, i), &start, &size, &entry) != 0 || !start ||
            start >= start + size)
            continue;
        *ARRAY_PUSH(&info->units.list) = (struct scope){{start, start + size, 0}, entry};
        number_map_at(&listed, entry, 0);
    }
    size_t header_size;
    Dwarf_Die unit;
    for (Dwarf_Off offset = 0, next;
         dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL) == 0; offset = next)
        if (!number_map_find(&listed, offset + header_size, 0) &&
            dwarf_offdie(dwarf, offset + header_size, &unit))
            add_scope(&info->units, &unit);
    number_map_free(&listed);
    ARRAY_SORT_BY(&info->units.list, entry); /* of two that overlap, the later one counts */
    index_scopes(&info->units);
    return info;
}

void debug_info_destroy(struct debug_info *info)
{
    if (!info)
        return;
    free_scopes(&info->units);
    ARRAY_FOR_EACH(scopes, &info->inner)
        free_scopes(scopes);
    free(info->inner.items);
    free(info->pending.items);
    string_set_free(&info->paths);
    number_map_free(&info->inner_by_entry);
    free(info);
}
