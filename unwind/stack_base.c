#include "unwind/stack_base.h"

#include <dwarf.h>

#include "base/files/file.h"
#include "base/text.h"

#define ENTRY_CODE_SIZE 128u
#define MOST_ROWS 256u

static bool is_entry_code(const struct binary *binary, uint64_t address)
{
    GElf_Ehdr header;
    return gelf_getehdr(binary->file.elf, &header) && header.e_entry &&
           address - header.e_entry < ENTRY_CODE_SIZE;
}

static bool is_c_library(const struct binary *binary)
{
    static const char *const names[] = {"libc.so", "libc-2.", "libpthread", "ld-musl"};
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        if (text_starts_with(path_base(binary->mapped->path), names[i]))
            return true;
    return false;
}

/* From the table in .eh_frame_hdr, in the one encoding that linkers write. */
static struct span function_around(const struct binary *binary, uint64_t address)
{
    GElf_Shdr header;
    struct span function = {0};
    if (!elf_find_section(binary->file.elf, ".eh_frame_hdr", &header))
        return function;
    struct cursor table = elf_section_bytes(binary->file.elf, ".eh_frame_hdr");
    const uint8_t *start = cursor_take(&table, 3 * sizeof(uint32_t));
    if (!start || start[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return function;
    while (table.left && function.end <= address) {
        function.start = function.end;
        function.end = header.sh_addr + (uint64_t)(int32_t)cursor_u32(&table);
        cursor_u32(&table);
    }
    return function;
}

/* Whether the function makes a frame, and has no epilogue that takes it down. */
static bool never_returns(struct binary *binary, struct span function)
{
    Dwarf_Op at_entry = {0};
    bool has_frame = false;
    bool returns = false;
    Dwarf_Addr row = function.start;
    Dwarf_Frame *state;
    for (unsigned rows = 0; rows < MOST_ROWS && !returns && row < function.end &&
                            dwarf_cfi_addrframe(binary->eh_frame, row, &state) == 0;
         rows++) {
        Dwarf_Op *rule;
        size_t count;
        if (dwarf_frame_cfa(state, &rule, &count) == 0 && count) {
            at_entry = rows ? at_entry : *rule;
            bool is_bare = rule->number == at_entry.number && rule->number2 == at_entry.number2;
            returns = has_frame && is_bare;
            has_frame |= !is_bare;
        }
        dwarf_frame_info(state, NULL, &row, NULL);
        free(state);
    }
    return has_frame && !returns;
}

static bool is_named_one_of(struct binary *binary, uint64_t offset, const char *const *names)
{
    struct source_frames frames = {0};
    binary_describe(binary, offset, false, &frames);
    const char *name = frames.list.items->name;
    free(frames.list.items);
    for (; name && *names; names++)
        if (strcmp(name, *names) == 0)
            return true;
    return false;
}

/* What runs the atexit() handlers does not return either. glibc has it just before exit(). */
static bool is_c_librarys_base(struct binary *binary, uint64_t offset, uint64_t address)
{
    static const char *const exits[] = {"exit", "__GI_exit", NULL};
    struct span function = function_around(binary, address);
    return never_returns(binary, function) && !is_named_one_of(binary, offset, exits) &&
           !is_named_one_of(binary, offset + (function.end - address), exits);
}

/*
 * A C library without frame pointers ends every chain in the function that called main() or the
 * thread's. Stripped, that has no name; but unlike qsort() and its kind, it never returns.
 */
bool is_stack_base(struct binary *binary, uint64_t offset)
{
    static const char *const bases[] = {
        "main", "_start", "__libc_start_main", "__libc_start_call_main", "start_thread", NULL};
    uint64_t address;
    if (binary->is_image || !elf_file_address(&binary->file, offset, &address))
        return false;
    Dwarf_Frame *state = binary_frame_state(binary, offset);
    bool has_tables = state;
    free(state);
    if (!has_tables && is_entry_code(binary, address))
        return true;
    if (is_c_library(binary) && (!has_tables || is_c_librarys_base(binary, offset, address)))
        return true;
    return is_named_one_of(binary, offset, bases);
}
