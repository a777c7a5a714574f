#include "jitdump/object/dwarf.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/number_map.h"
#include "jitdump/object/relocation.h"

#define MAX_DEPTH 256u     /* libdw passes over an entry once for each entry around it */
#define STEPS_PER_BYTE 16u /* entries can share one list of ranges, or one string */
#define PADDING 4096u      /* of zeros: libdw reads past a string or a number that is cut short */

struct reader {
    const struct dump *dump;
    struct object_dwarf *result;
    uint64_t steps_left;
    struct number_map kept; /* by the addresses of a string and its folder */
    const char *folder;     /* of the unit */
    Dwarf_Files *files;
    size_t file_count;
    Dwarf_Off reached;
};

static bool fail(struct reader *reader, const char *fault)
{
    if (!reader->result->fault)
        reader->result->fault = fault;
    return false;
}

static bool spend(struct reader *reader, uint64_t steps)
{
    if (reader->result->fault || steps > reader->steps_left)
        return fail(reader, "it is past the limit of 16 rows, ranges and letters for each byte");
    reader->steps_left -= steps;
    return true;
}

static const char *keep(struct reader *reader, const char *folder, const char *text)
{
    uint64_t *kept = number_map_at(&reader->kept, (uintptr_t)text, (uintptr_t)folder);
    if (!*kept) {
        char *joined = folder ? string_format("%s/%s", folder, text) : string_copy(text);
        size_t length = strlen(joined);
        *kept = (uintptr_t)(spend(reader, length) ? dump_keep_string(reader->dump, joined, length)
                                                  : "");
        free(joined);
    }
    return (const char *)(uintptr_t)*kept;
}

/* libdw does not join a relative folder of the line table to the unit's. */
static const char *keep_path(struct reader *reader, const char *path)
{
    bool is_relative = *path != '/' && reader->folder && *reader->folder == '/';
    return keep(reader, is_relative ? reader->folder : NULL, path);
}

static void read_lines(struct reader *reader, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count = 0;
    if (dwarf_hasattr(unit, DW_AT_stmt_list) && dwarf_getsrclines(unit, &lines, &count) != 0) {
        fail(reader, "a line table is malformed");
        return;
    }
    for (size_t i = 0; i < count && spend(reader, 1); i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address = 0;
        int number = 0, column = 0;
        bool is_end = false;
        dwarf_lineaddr(line, &address);
        dwarf_lineno(line, &number);
        dwarf_linecol(line, &column);
        dwarf_lineendsequence(line, &is_end);
        const char *file = dwarf_linesrc(line, NULL, NULL);
        struct line_row row = {.file = ""};
        if (!is_end && number > 0 && file && *file)
            row = (struct line_row){0, (uint32_t)number, column > 0 ? (uint32_t)column : 0,
                                    keep_path(reader, file)};
        uint32_t order = is_end ? 0 : (uint32_t)reader->result->lines.count + 1;
        *ARRAY_PUSH(&reader->result->lines) = (struct object_line){address, order, row};
    }
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t add_call(struct reader *reader, Dwarf_Die *call, uint32_t parent)
{
    struct object_dwarf *result = reader->result;
    const char *name = string_of(call, DW_AT_linkage_name);
    name = name ? name : string_of(call, DW_AT_name);
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0, file = UINT64_MAX;
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file);
    const char *path =
        file < reader->file_count ? dwarf_filesrc(reader->files, (size_t)file, NULL, NULL) : NULL;
    struct inline_site site = {
        .parent = parent,
        .call_line = path && line <= INT32_MAX ? (uint32_t)line : 0,
        .name = name ? keep(reader, NULL, name) : "",
        .call_file = path ? keep_path(reader, path) : "",
        .depth = parent ? result->sites.items[parent - 1].depth + 1 : 1,
    };
    *ARRAY_PUSH(&result->sites) = site;
    uint32_t number = (uint32_t)result->sites.count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(call, next, &base, &start, &end)) > 0 && spend(reader, 1);)
        if (start < end)
            *ARRAY_PUSH(&result->spans) = (struct object_span){start, end, number};
    return number;
}

/* Entries must come in the order of the file, so a damaged one cannot lead round in circles. */
static void read_calls(struct reader *reader, Dwarf_Die *unit)
{
    struct level {
        Dwarf_Die entry;
        uint32_t caller;
    } levels[MAX_DEPTH];
    levels[0].caller = 0;
    size_t depth = dwarf_child(unit, &levels[0].entry) == 0;
    while (depth && spend(reader, 1)) {
        struct level *level = &levels[depth - 1];
        if (dwarf_dieoffset(&level->entry) <= reader->reached) {
            fail(reader, "its entries are out of order");
            return;
        }
        reader->reached = dwarf_dieoffset(&level->entry);
        int tag = dwarf_tag(&level->entry);
        uint32_t caller = tag == DW_TAG_subprogram ? 0 : level->caller;
        if (tag == DW_TAG_inlined_subroutine)
            caller = add_call(reader, &level->entry, caller);
        Dwarf_Die child;
        if (dwarf_child(&level->entry, &child) != 0) {
            while (depth && dwarf_siblingof(&levels[depth - 1].entry, &levels[depth - 1].entry))
                depth--;
        } else if (depth < MAX_DEPTH) {
            levels[depth++] = (struct level){child, caller};
        } else {
            fail(reader, "its entries are nested past the limit of 256");
        }
    }
}

static void read_units(struct reader *reader, Dwarf *dwarf)
{
    size_t header_size;
    int status = 0;
    for (Dwarf_Off offset = 0, next;
         spend(reader, 1) &&
         (status = dwarf_nextcu(dwarf, offset, &next, &header_size, NULL, NULL, NULL)) == 0;
         offset = next) {
        Dwarf_Die unit;
        if (!dwarf_offdie(dwarf, offset + header_size, &unit) ||
            dwarf_tag(&unit) != DW_TAG_compile_unit)
            continue;
        reader->folder = string_of(&unit, DW_AT_comp_dir);
        read_lines(reader, &unit);
        if (dwarf_getsrcfiles(&unit, &reader->files, &reader->file_count) != 0)
            reader->file_count = 0;
        spend(reader, reader->file_count);
        read_calls(reader, &unit);
    }
    if (status < 0)
        fail(reader, "a unit is malformed");
}

static int compare_lines(const void *left, const void *right)
{
    const struct object_line *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->order, b->order);
}

static int compare_spans(const void *left, const void *right)
{
    const struct object_span *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->site, b->site);
}

void object_dwarf_read(struct object_dwarf *dwarf, const struct dump *dump, struct cursor elf)
{
    size_t size = elf.left;
    char *copy = memory_zeroed(size + PADDING, 1);
    cursor_copy(&elf, copy, size);
    elf_version(EV_CURRENT);
    Elf *file = elf_memory(copy, size);
    bool has_dwarf;
    *dwarf = (struct object_dwarf){.fault = object_prepare_dwarf(file, size, &has_dwarf)};
    Dwarf *sections = has_dwarf && !dwarf->fault ? dwarf_begin_elf(file, DWARF_C_READ, NULL) : NULL;
    struct reader reader = {dump, dwarf, .steps_left = (uint64_t)size * STEPS_PER_BYTE};
    if (sections)
        read_units(&reader, sections);
    number_map_free(&reader.kept);
    dwarf_end(sections);
    elf_end(file);
    free(copy);
    if (dwarf->fault)
        dwarf->lines.count = dwarf->sites.count = dwarf->spans.count = 0;
    ARRAY_SORT(&dwarf->lines, compare_lines);
    ARRAY_SORT(&dwarf->spans, compare_spans);
}

void object_dwarf_free(struct object_dwarf *dwarf)
{
    free(dwarf->lines.items);
    free(dwarf->sites.items);
    free(dwarf->spans.items);
}
