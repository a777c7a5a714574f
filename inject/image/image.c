/*
 * An image is its ELF header, the code, and a tail with everything else. The tail is built first,
 * in memory; then all three are hashed on their way out, and the build-id is filled in last.
 */
#include "inject/image/image.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/hash.h"
#include "base/text.h"
#include "inject/image/dwarf_units.h"
#include "inject/warning_kinds.h"
#include "jitdump/kinship.h"
#include "native/dwarf_paths.h"
#include "native/elf_writer.h"
#include "unwind/frames_encode.h"

enum {
    TEXT_ALIGNMENT = 4, /* the least that aarch64's ABI allows */
    TAIL_ALIGNMENT = 8,
    DISK_BLOCK = 4096,
    WRITE_SIZE = 256 * 1024,
};

/* Numbers in the file, less one. libdw uses .eh_frame_hdr only if it is listed before .eh_frame. */
enum section {
    TEXT,
    FRAME_INDEX,
    FRAMES,
    BUILD_ID,
    SYMBOLS,
    SYMBOL_NAMES,
    FIRST_DEBUG_SECTION,
};

struct image_writer {
    struct source_files *source_files;
    struct warnings *warnings;
    struct frame_reader *frame_reader;
    struct line_table lines;
    struct inline_tree inlines;

    struct frame_encoder frames;
    struct unit_encoder units;
    struct buffer note;
    struct buffer symbols;
    struct buffer symbol_names;
    struct buffer tail;

    struct buffer pending; /* the next bytes of the file */
    uint64_t pending_offset;
    struct digest digest;
};

struct image_writer *image_writer_create(struct source_files *source_files,
                                         struct warnings *warnings)
{
    elf_writer_initialize();
    struct image_writer *writer = memory_zeroed(1, sizeof *writer);
    writer->source_files = source_files;
    writer->warnings = warnings;
    writer->frame_reader = frame_reader_create();
    return writer;
}

void image_writer_destroy(struct image_writer *writer)
{
    if (!writer)
        return;
    frame_reader_destroy(writer->frame_reader);
    free(writer->lines.rows.items);
    inline_tree_free(&writer->inlines);
    frame_encoder_free(&writer->frames);
    unit_encoder_free(&writer->units);
    free(writer->note.items);
    free(writer->symbols.items);
    free(writer->symbol_names.items);
    free(writer->tail.items);
    free(writer->pending.items);
    free(writer);
}

uint64_t image_tables_bound(const struct image *image)
{
    uint64_t bound = FRAME_TABLES_OVERHEAD;
    for (size_t i = 0; i < image->function_count; i++)
        bound += frames_size_limit(image->functions[i].load->size);
    return bound;
}

static uint64_t offset_of(const struct image *image, uint64_t address)
{
    return address - image->functions[0].address + IMAGE_TEXT_OFFSET;
}

static uint64_t text_end(const struct image *image)
{
    const struct image_function *last = &image->functions[image->function_count - 1];
    return offset_of(image, last->address) + last->load->size;
}

static void start_image(struct image_writer *writer, const struct image *image)
{
    bool swap = image->dump->swap;
    struct buffer *buffers[] = {&writer->note, &writer->symbols, &writer->symbol_names,
                                &writer->tail, &writer->pending};
    for (size_t i = 0; i < LENGTH_OF(buffers); i++) {
        buffers[i]->count = 0;
        buffers[i]->swap = swap;
    }
    writer->pending_offset = 0;
    writer->digest = (struct digest){0};

    buffer_zeros(&writer->symbols, elf_writer_symbol_size(image->target));
    buffer_u8(&writer->symbol_names, 0);
    buffer_u32(&writer->note, sizeof ELF_NOTE_GNU);
    buffer_u32(&writer->note, IMAGE_BUILD_ID_SIZE);
    buffer_u32(&writer->note, NT_GNU_BUILD_ID);
    buffer_string(&writer->note, ELF_NOTE_GNU);
    buffer_zeros(&writer->note, IMAGE_BUILD_ID_SIZE);

    uint64_t tables = image->tables_address;
    frame_encoder_start(&writer->frames, tables ? offset_of(image, tables) : image->tables_offset,
                        image->target.machine, swap);
    unit_encoder_start(&writer->units, image->target.is_64_bit, swap);
}

static bool describe_function(struct image_writer *writer, const struct image *image,
                              const struct image_function *function, struct error *error)
{
    const struct dump *dump = image->dump;
    const struct dump_load *load = function->load;
    GElf_Sym symbol = {
        .st_name = (uint32_t)writer->symbol_names.count,
        .st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
        .st_shndx = TEXT + 1,
        .st_value = offset_of(image, function->address),
        .st_size = load->size,
    };
    const char *name = dump_frame_name(dump, load);
    dump_prefetch_load(dump, load);
    if (writer->source_files)
        name = source_maps_name(writer->source_files->maps, dump, name);
    text_append_plain(&writer->symbol_names, *name ? name : IMAGE_UNNAMED);
    buffer_u8(&writer->symbol_names, 0);
    elf_writer_add_symbol(&writer->symbols, image->target, &symbol);

    frame_encoder_add(
        &writer->frames, symbol.st_value,
        frames_read(writer->frame_reader, dump, load, image->target.is_64_bit, writer->warnings));

    dump_read_source(dump, load, &writer->lines, &writer->inlines, writer->warnings);
    if (writer->source_files && !source_files_provide(writer->source_files, dump, load,
                                                      &writer->lines, &writer->inlines, error))
        return false;
    struct unit_function unit = {
        .name = (const char *)writer->symbol_names.items + symbol.st_name,
        .address = symbol.st_value,
        .size = load->size,
        .lines = &writer->lines,
        .inlines = &writer->inlines,
    };
    if (!unit_encoder_add(&writer->units, &unit))
        warnings_add(writer->warnings, &warning_huge_inline_tree, dump->path, load->inline_offset,
                     "as DWARF, the tree would grow more than %u times", UNIT_MAX_INLINE_GROWTH);
    return true;
}

/* The two tables start the tail. */
static struct elf_section place_table(struct image_writer *writer, const struct image *image,
                                      const char *name, const struct buffer *contents)
{
    GElf_Shdr header = {
        .sh_type = SHT_PROGBITS,
        .sh_flags = SHF_ALLOC,
        .sh_addr = writer->frames.address + writer->tail.count,
        .sh_offset = image->tables_offset + writer->tail.count,
        .sh_size = contents->count,
    };
    buffer_bytes(&writer->tail, contents->items, contents->count);
    return (struct elf_section){name, header, NULL};
}

static GElf_Phdr segment(uint32_t type, uint32_t flags, uint64_t offset, uint64_t address,
                         uint64_t size)
{
    return (GElf_Phdr){.p_type = type,
                       .p_flags = flags,
                       .p_offset = offset,
                       .p_vaddr = address,
                       .p_filesz = size,
                       .p_memsz = size,
                       .p_align = 1};
}

/* Also starts the file with its header. Returns where in the tail the build-id goes. */
static size_t build_tail(struct image_writer *writer, struct image *image)
{
    struct elf_section frames = place_table(writer, image, ".eh_frame", &writer->frames.section);
    struct elf_section index = place_table(writer, image, ".eh_frame_hdr", &writer->frames.header);
    image->tables_size = writer->tail.count;

    /* A perf map has no code, and a disassembler must not show zeros in its place. */
    GElf_Shdr text = {.sh_type = dump_is_perf_map(image->dump) ? SHT_NOBITS : SHT_PROGBITS,
                      .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                      .sh_addr = IMAGE_TEXT_OFFSET,
                      .sh_offset = IMAGE_TEXT_OFFSET,
                      .sh_size = text_end(image) - IMAGE_TEXT_OFFSET,
                      .sh_addralign = TEXT_ALIGNMENT};
    GElf_Shdr symbols = {.sh_type = SHT_SYMTAB,
                         .sh_link = SYMBOL_NAMES + 1,
                         .sh_info = 1, /* the first that is not local */
                         .sh_addralign = TAIL_ALIGNMENT,
                         .sh_entsize = elf_writer_symbol_size(image->target)};
    GElf_Shdr debug = {.sh_type = SHT_PROGBITS};
    GElf_Shdr strings = {
        .sh_type = SHT_PROGBITS, .sh_flags = SHF_MERGE | SHF_STRINGS, .sh_entsize = 1};
    struct elf_section sections[] = {
        [TEXT] = {".text", text, NULL},
        [FRAME_INDEX] = index,
        [FRAMES] = frames,
        [BUILD_ID] = {".note.gnu.build-id",
                      {.sh_type = SHT_NOTE, .sh_addralign = sizeof(uint32_t)},
                      &writer->note},
        [SYMBOLS] = {".symtab", symbols, &writer->symbols},
        [SYMBOL_NAMES] = {".strtab", {.sh_type = SHT_STRTAB}, &writer->symbol_names},
        [FIRST_DEBUG_SECTION] = {".debug_abbrev", debug, &writer->units.abbreviations},
        {".debug_info", debug, &writer->units.info},
        {".debug_aranges", debug, &writer->units.ranges},
        {".debug_line", debug, &writer->units.lines},
        {".debug_str", strings, &writer->units.strings},
    };
    /*
     * To libdw an image reaches from its first PT_LOAD to the end of its last, and images that
     * overlap do not unwind. So the code comes last, though the tables lie above it.
     */
    GElf_Phdr segments[] = {
        segment(PT_LOAD, PF_R, 0, 0, IMAGE_TEXT_OFFSET),
        segment(PT_LOAD, PF_R, image->tables_offset, frames.header.sh_addr, image->tables_size),
        segment(PT_LOAD, PF_R | PF_X, text.sh_offset, text.sh_addr, text.sh_size),
        segment(PT_GNU_EH_FRAME, PF_R, index.header.sh_offset, index.header.sh_addr,
                index.header.sh_size),
    };
    /* With no .debug_line, perf does not start addr2line. */
    size_t count = writer->units.info.count ? LENGTH_OF(sections) : FIRST_DEBUG_SECTION;
    struct elf_parts parts = {sections, count, segments, LENGTH_OF(segments)};
    elf_writer_assemble(image->target, &parts, image->tables_offset, &writer->pending,
                        &writer->tail);
    image->file_size = image->tables_offset + writer->tail.count;

    const GElf_Shdr *note = &sections[BUILD_ID].header;
    return (size_t)(note->sh_offset + note->sh_size - image->tables_offset) - IMAGE_BUILD_ID_SIZE;
}

static bool flush(struct image_writer *writer, int fd)
{
    size_t size = writer->pending.count;
    writer->pending.count = 0;
    writer->pending_offset += size;
    return file_write(fd, writer->pending.items, size);
}

/* Adds bytes at `offset`, after a hole or some zeros. Sets errno on failure. */
static bool put(struct image_writer *writer, int fd, uint64_t offset, const void *bytes,
                size_t size)
{
    uint64_t gap = offset - (writer->pending_offset + writer->pending.count);
    if (align_up(offset - gap, DISK_BLOCK) + DISK_BLOCK <= offset) {
        if (!flush(writer, fd) || lseek(fd, (off_t)offset, SEEK_SET) < 0)
            return false;
        writer->pending_offset = offset;
    } else {
        buffer_zeros(&writer->pending, (size_t)gap);
    }
    if (writer->pending.count + size < WRITE_SIZE) {
        buffer_bytes(&writer->pending, bytes, size);
        return true;
    }
    bool written = flush(writer, fd) && file_write(fd, bytes, size);
    writer->pending_offset += size;
    return written;
}

static bool write_file(struct image_writer *writer, struct image *image, size_t build_id_offset,
                       int fd)
{
    digest_add(&writer->digest, writer->pending.items, writer->pending.count);
    for (size_t i = 0; i < image->function_count && !dump_is_perf_map(image->dump); i++) {
        const struct image_function *function = &image->functions[i];
        const uint8_t *code = dump_load_code(image->dump, function->load);
        digest_add(&writer->digest, code, function->load->size);
        if (!put(writer, fd, offset_of(image, function->address), code, function->load->size))
            return false;
    }
    struct buffer *tail = &writer->tail;
    digest_add(&writer->digest, tail->items, tail->count);
    digest_finish(&writer->digest, image->build_id, IMAGE_BUILD_ID_SIZE);
    memcpy(tail->items + build_id_offset, image->build_id, IMAGE_BUILD_ID_SIZE);
    return put(writer, fd, image->tables_offset, tail->items, tail->count) && flush(writer, fd);
}

/* Less than the file will take, so that a hopeless image is refused before it fills the memory. */
static uint64_t size_so_far(const struct image_writer *writer, const struct image *image)
{
    const struct unit_encoder *units = &writer->units;
    return image->tables_offset + writer->frames.section.count + writer->symbol_names.count +
           units->info.count + units->lines.count + units->strings.count;
}

static bool refuse_size(const struct image *image, const char *path, struct error *error)
{
    return FAIL(error, path, NO_OFFSET,
                "the image of the code at 0x%" PRIx64 " is past the limit of 4 GiB; try --images "
                "function",
                image->functions[0].address);
}

bool image_write(struct image_writer *writer, struct image *image, int fd, const char *path,
                 struct error *error)
{
    image->tables_offset = align_up(text_end(image), TAIL_ALIGNMENT);
    start_image(writer, image);
    for (size_t i = 0; i < image->function_count; i++) {
        if (!describe_function(writer, image, &image->functions[i], error))
            return false;
        if (size_so_far(writer, image) > UINT32_MAX)
            return refuse_size(image, path, error);
    }
    bool tables_reach = frame_encoder_finish(&writer->frames);
    size_t build_id_offset = build_tail(writer, image);
    if (image->file_size > UINT32_MAX)
        return refuse_size(image, path, error);
    if (!tables_reach)
        return FAIL(error, path, NO_OFFSET,
                    "the code at 0x%" PRIx64 " and its tables span more than the 32-bit offsets "
                    "of an image can; try --images function",
                    image->functions[0].address);
    return write_file(writer, image, build_id_offset, fd) || FAIL_SYSTEM(error, path, "write");
}
