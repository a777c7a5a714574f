#include "record/frameless_code.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "native/elf_file.h"
#include "perfdata/layout.h"
#include "perfdata/sideband.h"
#include "unwind/unwind.h"

/* The C library's code that starts a thread skips nobody, and one stray address may follow it. */
#define FRAMES_AT_THE_BASE 2u

/* It is read when the first sample lies in it. */
struct code_file {
    char *path;
    uint32_t pid; /* of the last process to map it */
    bool was_read;
    struct elf_file contents;
    Dwarf_CFI *frames;
};

static bool is_c_library(const char *name)
{
    static const char *const starts[] = {"libc.so", "libc-2.", "libm.so", "libm-2.", "ld-musl-"};
    for (size_t i = 0; i < LENGTH_OF(starts); i++)
        if (text_starts_with(name, starts[i]))
            return true;
    return false;
}

static void add_mapping(struct frameless_code *code, const struct record *record)
{
    struct mmap_event event;
    if (!mmap_event_parse(record, &event) || !(event.protection & PERFDATA_PROT_EXEC) ||
        event.path[0] != '/' || event.path[1] == '/')
        return;
    uint64_t *number = number_map_at(
        &code->file_numbers, hash_bytes(event.identity.inode, event.path, strlen(event.path)),
        hash_bytes(0, event.identity.build_id, event.identity.build_id_size));
    if (!*number) {
        struct code_file *file = memory_zeroed(1, sizeof *file);
        file->path = string_copy(event.path);
        *ARRAY_PUSH(&code->files) = file;
        *number = code->files.count;
    }
    code->files.items[*number - 1]->pid = event.pid;
    code->mappings[code->mappings_seen++ % KEPT_MAPPINGS] =
        (struct file_mapping){event.start, event.size, event.file_offset, (size_t)*number - 1};
}

/* The process may be in a container, or may have ended. */
static void read_frames(struct code_file *file)
{
    char *as_it_sees = string_format("/proc/%u/root%s", (unsigned)file->pid, file->path);
    file->frames = elf_file_open_frames(&file->contents, as_it_sees);
    if (!file->contents.elf)
        file->frames = elf_file_open_frames(&file->contents, file->path);
    file->was_read = true;
    free(as_it_sees);
}

static bool is_frameless_at(struct code_file *file, uint64_t offset, bool is_leaf)
{
    if (!file->was_read)
        read_frames(file);
    uint64_t address;
    Dwarf_Frame *state;
    GElf_Ehdr header;
    if (!elf_file_address(&file->contents, offset, &address) ||
        !gelf_getehdr(file->contents.elf, &header) ||
        dwarf_cfi_addrframe(file->frames, address, &state) != 0)
        return is_leaf && is_c_library(path_base(file->path)); /* musl has no tables */
    struct unwind_rule *rule = unwind_rule_create(state);
    bool skips = unwind_rule_skips_caller(
        rule, cpu_find(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64));
    free(rule);
    free(state);
    return skips;
}

static bool look_up(const struct frameless_code *code, uint64_t address, bool is_leaf)
{
    for (size_t age = 1; age <= min_u64(code->mappings_seen, KEPT_MAPPINGS); age++) {
        const struct file_mapping *mapping =
            &code->mappings[(code->mappings_seen - age) % KEPT_MAPPINGS];
        if (address - mapping->start < mapping->size)
            return is_frameless_at(code->files.items[mapping->file],
                                   address - mapping->start + mapping->file_offset, is_leaf);
    }
    return false;
}

static bool returns_to_frameless(struct frameless_code *code, uint64_t address)
{
    struct known_caller *known = &code->callers[address % CALL_SITES];
    if (known->address != address || known->mappings_seen != code->mappings_seen)
        *known =
            (struct known_caller){address, code->mappings_seen, look_up(code, address - 1, false)};
    return known->is_frameless;
}

void frameless_code_count(struct frameless_code *code, const struct record *record)
{
    struct cursor chain = record->body;
    if (record->type == PERFDATA_MMAP2)
        add_mapping(code, record);
    if (record->type != PERFDATA_SAMPLE)
        return;
    while (!chain.overrun && cursor_u64(&chain) != PERFDATA_CONTEXT_USER)
        continue;
    bool skips = look_up(code, cursor_u64(&chain), true);
    while (!skips && chain.left > FRAMES_AT_THE_BASE * sizeof(uint64_t))
        skips = returns_to_frameless(code, cursor_u64(&chain));
    code->samples += skips;
    uint64_t site = cursor_u64(&chain);
    if (skips && site && ++code->by_site[site % CALL_SITES] > code->most_at_one_site)
        code->most_at_one_site++;
}

void frameless_code_free(struct frameless_code *code)
{
    ARRAY_FOR_EACH(file, &code->files) {
        dwarf_cfi_end((*file)->frames);
        elf_file_close(&(*file)->contents);
        free((*file)->path);
        free(*file);
    }
    free(code->files.items);
    number_map_free(&code->file_numbers);
}
