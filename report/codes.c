#include "report/codes.h"

static uint64_t add_code(struct codes *codes, struct code code, const void *bytes)
{
    code.bytes = bytes && code.size ? memory_copy(bytes, code.size) : NULL;
    *ARRAY_PUSH(&codes->profile->codes) = code;
    return codes->profile->codes.count;
}

uint32_t codes_find_logged(struct codes *codes, const struct placement *placement, uint64_t address,
                           uint32_t *offset)
{
    const struct scan *scan = codes->timeline->scan;
    const struct source *source = placement_source(codes->timeline, placement);
    const struct dump_load *load = placement_load(codes->timeline, placement);
    uint64_t *known = number_map_at(&codes->index, (uintptr_t)load, 0);
    if (!*known) {
        bool is_map = dump_is_perf_map(source->dump);
        struct code code = {
            .pid = scan->processes.list.items[source->process].pid,
            .time = is_map ? 0 : scan_elapsed(scan, clock_convert(&source->clock, load->time)),
            .address = load->address,
            .size = load->size,
            .machine = (uint16_t)source->dump->header.elf_machine,
        };
        *known = add_code(codes, code, is_map ? NULL : dump_load_code(source->dump, load));
    }
    *offset = (uint32_t)(address - placement->span.start);
    return (uint32_t)*known - 1;
}

static const void *bytes_in_file(const struct binary *binary, uint64_t start, uint32_t size)
{
    size_t file_size;
    const char *bytes = elf_rawfile(binary->file.elf, &file_size);
    return bytes && start <= file_size && size <= file_size - start ? bytes + start : NULL;
}

uint32_t codes_find_mapped(struct codes *codes, struct binary *binary,
                           const struct mapping *mapping, uint64_t address, uint32_t *offset)
{
    const struct scan *scan = codes->timeline->scan;
    uint64_t file_offset = address - mapping->span.start + mapping->file_offset;
    uint64_t in_file;
    GElf_Ehdr header;
    if (!elf_file_address(&binary->file, file_offset, &in_file) ||
        !gelf_getehdr(binary->file.elf, &header))
        return NO_INDEX;
    const struct symbol *symbol = binary_symbol_at(binary, in_file);
    if (!symbol || symbol->end - symbol->start > UINT32_MAX)
        return NO_INDEX;
    *offset = (uint32_t)(in_file - symbol->start);
    uint64_t *known = number_map_at(&codes->index, (uintptr_t)binary, symbol->start);
    if (!*known) {
        struct code code = {
            .pid = scan->processes.list.items[mapping->process].pid,
            .time = binary->is_image ? scan_elapsed(scan, mapping->span.time) : 0,
            .address = binary->is_image ? address - *offset : symbol->start,
            .size = (uint32_t)(symbol->end - symbol->start),
            .machine = header.e_machine,
        };
        bool has_bytes = !mapping_shows_map_entry(&scan->processes, mapping);
        *known =
            add_code(codes, code,
                     has_bytes ? bytes_in_file(binary, file_offset - *offset, code.size) : NULL);
    }
    return (uint32_t)*known - 1;
}

void codes_free(struct codes *codes)
{
    number_map_free(&codes->index);
}
