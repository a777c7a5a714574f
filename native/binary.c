#include "native/binary.h"

#include <elfutils/libdwelf.h>

#include "analysis/spellings/lookup.h"
#include "native/dwarf_paths.h"
#include "native/inflated_dwarf.h"

#define MOST_EXPORT_SCANS 32u

static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return elf_find_section(file->elf, name, &header);
}

static const struct elf_file *debug_file(struct binary *binary)
{
    if (!binary->has_sought_debug_file && !binary->is_image &&
        !(has_section(&binary->file, ".symtab") && has_section(&binary->file, ".debug_info")))
        file_search_debug(binary->search, &binary->file, binary->mapped->path, &binary->debug_file);
    binary->has_sought_debug_file = true;
    return &binary->debug_file;
}

void binary_read_symbols(struct binary *binary)
{
    struct symbols *symbols = &binary->symbols;
    if (binary->has_read_symbols)
        return;
    binary->has_read_symbols = true;
    if (!symbols_add_elf(symbols, debug_file(binary)->elf, SHT_SYMTAB))
        symbols_add_elf(symbols, binary->file.elf, SHT_SYMTAB);
    symbols_add_plt(symbols, binary->file.elf);
    symbols_finish(symbols);
}

struct binary *binary_open(const struct file_search *search, const struct mapped_file *mapped,
                           uint32_t pid)
{
    struct binary *binary = memory_zeroed(1, sizeof *binary);
    binary->search = search;
    binary->is_image = mapped->kind == MEMORY_IMAGE;
    binary->mapped = mapped;
    file_search_mapped(search, mapped, pid, &binary->file);
    return binary;
}

static Dwarf *begin_dwarf(const struct elf_file *file, struct elf_file *inflated)
{
    elf_file_close(inflated);
    return dwarf_begin_elf(inflated_dwarf_open(inflated, file->elf) ? inflated->elf : file->elf,
                           DWARF_C_READ, NULL);
}

/* Left to itself, libdw would open the shared file by its name, whatever is there. */
static bool attach_shared_dwarf(struct binary *binary, const struct elf_file *holder)
{
    const char *path;
    const void *bytes;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &path, &bytes);
    if (size <= 0)
        return true;
    struct build_id id = build_id_from(bytes, (size_t)size);
    if (file_search_shared_debug(binary->search, holder, &id, path, &binary->shared_debug_file))
        binary->shared_dwarf = begin_dwarf(&binary->shared_debug_file, &binary->inflated_shared);
    if (binary->shared_dwarf)
        dwarf_setalt(binary->dwarf, binary->shared_dwarf);
    return binary->shared_dwarf;
}

static Dwarf *open_dwarf(struct binary *binary)
{
    if (binary->has_opened_dwarf)
        return binary->dwarf;
    binary->has_opened_dwarf = true;
    const struct elf_file *holder = debug_file(binary);
    if (holder->elf)
        binary->dwarf = begin_dwarf(holder, &binary->inflated);
    if (!binary->dwarf) {
        holder = &binary->file;
        binary->dwarf = begin_dwarf(holder, &binary->inflated);
    }
    if (binary->dwarf && !attach_shared_dwarf(binary, holder)) {
        dwarf_end(binary->dwarf);
        binary->dwarf = NULL;
    }
    return binary->dwarf;
}

/* Beside a full table they seldom name anything, so they are sorted only once they might. */
static const struct symbol *export_at(struct binary *binary, uint64_t address)
{
    struct symbols *exports = &binary->exports;
    if (!exports->order) {
        if (!binary->export_scans++)
            symbols_add_elf(exports, binary->file.elf, SHT_DYNSYM);
        if (binary->export_scans <= MOST_EXPORT_SCANS && !symbols_may_hold(exports, address))
            return NULL;
        symbols_finish(exports);
    }
    return symbols_find(exports, address);
}

const struct symbol *binary_symbol_at(struct binary *binary, uint64_t address)
{
    binary_read_symbols(binary);
    const struct symbol *symbol = symbols_find(&binary->symbols, address);
    return symbol ? symbol : export_at(binary, address);
}

static void add_source(struct binary *binary, uint64_t address, struct source_frames *frames)
{
    debug_info_describe(binary->info, address, frames);
    ARRAY_FOR_EACH(frame, &frames->list)
        if (binary->is_image && frame->file)
            frame->file = source_path_from_image(frame->file, &binary->file_names);
}

/* Our own helpers have a function that stands for the program's. */
static bool is_skipped(const struct binary *binary)
{
    return binary->search->options->skips_native_names && !binary->is_image &&
           !strstr(binary->mapped->path, "/libjitdump-");
}

void binary_describe(struct binary *binary, uint64_t offset, bool with_source,
                     struct source_frames *frames)
{
    uint64_t address;
    bool is_code = !is_skipped(binary) && elf_file_address(&binary->file, offset, &address);
    const struct symbol *symbol = is_code ? binary_symbol_at(binary, address) : NULL;
    source_frames_begin(frames, symbol ? symbol->name : NULL);
    if (!is_code || !with_source || !open_dwarf(binary))
        return;
    if (!binary->info)
        binary->info = debug_info_create(binary->dwarf);
    if (symbol && spelling_needs_entry(symbol->name)) {
        add_source(binary, symbol->start, frames);
        struct entry_line entry = {frames->list.items->file, frames->list.items->line};
        source_frames_begin(frames, symbol->name);
        frames->list.items->entry = entry;
    }
    add_source(binary, address, frames);
}

Dwarf_Frame *binary_eh_frame_state(struct binary *binary, uint64_t offset)
{
    uint64_t address;
    if (!elf_file_address(&binary->file, offset, &address))
        return NULL;
    if (!binary->has_opened_eh_frame)
        binary->eh_frame = dwarf_getcfi_elf(binary->file.elf);
    binary->has_opened_eh_frame = true;
    Dwarf_Frame *state;
    return dwarf_cfi_addrframe(binary->eh_frame, address, &state) == 0 ? state : NULL;
}

Dwarf_Frame *binary_frame_state(struct binary *binary, uint64_t offset)
{
    uint64_t address;
    Dwarf_Frame *state = binary_eh_frame_state(binary, offset);
    if (state || !elf_file_address(&binary->file, offset, &address))
        return state;
    bool has_debug_frame = has_section(&binary->file, ".debug_frame") ||
                           has_section(debug_file(binary), ".debug_frame");
    return has_debug_frame &&
                   dwarf_cfi_addrframe(dwarf_getcfi(open_dwarf(binary)), address, &state) == 0
               ? state
               : NULL;
}

void binary_close_dwarf(struct binary *binary)
{
    debug_info_destroy(binary->info);
    dwarf_end(binary->dwarf);
    dwarf_end(binary->shared_dwarf);
    elf_file_close(&binary->inflated);
    elf_file_close(&binary->inflated_shared);
    binary->info = NULL;
    binary->dwarf = binary->shared_dwarf = NULL;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    binary_close_dwarf(binary);
    dwarf_cfi_end(binary->eh_frame);
    symbols_free(&binary->symbols);
    symbols_free(&binary->exports);
    string_set_free(&binary->file_names);
    elf_file_close(&binary->shared_debug_file);
    elf_file_close(&binary->debug_file);
    elf_file_close(&binary->file);
    free(binary);
}
