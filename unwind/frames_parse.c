#include "unwind/frames_parse.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/leb128.h"
#include "jitdump/objects.h"
#include "jitdump/record.h"
#include "native/elf_writer.h"
#include "unwind/frames_instructions.h"

enum {
    MAX_CIE_SIZE = 256, /* it is read, and may be copied, once for each FDE */
    MAX_AUGMENTATION_LENGTH = 7,

    FORMAT_MASK = 0x0f,
    APPLICATION_MASK = 0xf0,
};

struct parser {
    struct cursor section;
    uint64_t address; /* of the section, as its relative pointers see it */
    bool is_64_bit;
    unsigned char ident[EI_NIDENT];
};

/* What a CIE says of its FDEs. */
struct cie {
    struct frame frame;
    uint8_t pointer_encoding;
    bool has_augmentation_data;
    struct instruction_facts facts;
};

/* An unknown format is an overrun, and so is a value that follows padding. */
static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding, bool is_64_bit)
{
    bool is_aligned = (encoding & APPLICATION_MASK & ~DW_EH_PE_indirect) == DW_EH_PE_aligned;
    switch (is_aligned ? DW_EH_PE_omit : encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
    case DW_EH_PE_uleb128:
    case DW_EH_PE_sleb128:
        return cursor_leb128(cursor, encoding & DW_EH_PE_signed);
    case DW_EH_PE_udata2:
        return cursor_u16(cursor);
    case DW_EH_PE_sdata2:
        return (uint64_t)(int16_t)cursor_u16(cursor);
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    default:
        cursor_take(cursor, UINT64_MAX);
        return 0;
    }
}

static struct cursor between(const struct parser *parser, const uint8_t *start, const uint8_t *end)
{
    return cursor_over(start, (size_t)(end - start), parser->section.swap);
}

/* libdw follows a CIE's augmentation string without looking where the entry ends. */
static const char *check_entry(const struct parser *parser, Dwarf_Off offset)
{
    struct cursor section = parser->section;
    cursor_take(&section, offset);
    uint32_t size = cursor_u32(&section);
    struct cursor entry = cursor_slice(&section, size, 1);
    if (size && section.overrun)
        return "an entry runs past the end of .eh_frame";
    if (!size || cursor_u32(&entry) != 0)
        return NULL;
    if (size > MAX_CIE_SIZE)
        return "a CIE is larger than 256 bytes";
    cursor_u8(&entry);
    const char *augmentation = cursor_string(&entry);
    size_t known = augmentation[0] == 'z' ? 1 + strspn(augmentation + 1, "LPRSBG") : 0;
    if (augmentation[known] || known > MAX_AUGMENTATION_LENGTH)
        return "a CIE has an unknown augmentation";
    return NULL;
}

/* At the end of the section, `next` becomes NO_OFFSET. */
static const char *read_entry(const struct parser *parser, Dwarf_Off offset, Dwarf_Off *next,
                              Dwarf_CFI_Entry *entry)
{
    const char *fault = check_entry(parser, offset);
    Elf_Data data = {.d_buf = (void *)parser->section.next, .d_size = parser->section.left};
    if (!fault && dwarf_next_cfi(parser->ident, &data, true, offset, next, entry) < 0)
        return "an entry of .eh_frame is malformed";
    return fault;
}

static const char *read_augmentation(const struct parser *parser, const Dwarf_CIE *raw,
                                     struct cie *cie)
{
    struct cursor data =
        cursor_over(raw->augmentation_data, raw->augmentation_data_size, parser->section.swap);
    for (const char *letter = raw->augmentation; *letter; letter++) {
        uint8_t encoding = strchr("LPR", *letter) ? cursor_u8(&data) : 0;
        if (*letter == 'P')
            read_encoded(&data, encoding, parser->is_64_bit);
        if (*letter == 'R')
            cie->pointer_encoding = encoding;
        cie->has_augmentation_data |= *letter == 'z';
        cie->frame.is_signal_frame |= *letter == 'S';
        cie->frame.uses_b_key |= *letter == 'B';
    }
    uint8_t application = cie->pointer_encoding & APPLICATION_MASK;
    if (application != DW_EH_PE_absptr && application != DW_EH_PE_pcrel)
        return "addresses are neither absolute nor pc-relative";
    return data.overrun ? "a CIE's augmentation data is malformed" : NULL;
}

static const char *read_cie(const struct parser *parser, Dwarf_Off offset, struct cie *cie)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    const char *fault = read_entry(parser, offset, &next, &entry);
    if (fault)
        return fault;
    if (next == NO_OFFSET || !dwarf_cfi_cie_p(&entry))
        return "an FDE does not point to a CIE";
    const Dwarf_CIE *raw = &entry.cie;
    if (raw->return_address_register > FRAME_MAX_REGISTER)
        return "a register number is above 255";
    if (!raw->code_alignment_factor || raw->code_alignment_factor > INT16_MAX ||
        raw->data_alignment_factor < INT16_MIN || raw->data_alignment_factor > INT16_MAX)
        return "a CIE has an impossible alignment factor";
    *cie = (struct cie){
        .frame.code_alignment = (uint32_t)raw->code_alignment_factor,
        .frame.data_alignment = (int32_t)raw->data_alignment_factor,
        .frame.return_register = (uint8_t)raw->return_address_register,
        .frame.initial_instructions =
            between(parser, raw->initial_instructions, raw->initial_instructions_end),
    };
    fault = read_augmentation(parser, raw, cie);
    return fault ? fault : instructions_check(cie->frame.initial_instructions, &cie->facts);
}

static const char *read_fde(const struct parser *parser, const Dwarf_FDE *raw,
                            struct frame_table *table)
{
    struct cie cie;
    const char *fault = read_cie(parser, raw->CIE_pointer, &cie);
    if (fault)
        return fault;
    struct cursor body = between(parser, raw->start, raw->end);
    uint64_t address = read_encoded(&body, cie.pointer_encoding, parser->is_64_bit);
    uint64_t size = read_encoded(&body, cie.pointer_encoding, parser->is_64_bit);
    if (cie.has_augmentation_data)
        cursor_take(&body, cursor_leb128(&body, false));
    if (body.overrun)
        return "an FDE is cut short";
    fault = instructions_check(body, &cie.facts);
    if (fault || !size)
        return fault;
    if (!cie.facts.defines_cfa)
        return "an FDE never defines the CFA";

    if (cie.pointer_encoding & DW_EH_PE_pcrel)
        address += parser->address + (uint64_t)(raw->start - parser->section.next);
    cie.frame.size = (uint32_t)min_u64(size, UINT32_MAX);
    cie.frame.instructions = body;
    cie.frame.signs_with_pc = cie.facts.signs_with_pc;
    cie.frame.last_register = cie.facts.last_register;
    *ARRAY_PUSH(&table->frames) =
        (struct placed_frame){parser->is_64_bit ? address : (uint32_t)address, cie.frame};
    return NULL;
}

static int compare_addresses(const void *left, const void *right)
{
    return COMPARE(((const struct placed_frame *)left)->address,
                   ((const struct placed_frame *)right)->address);
}

static const char *read_section(const struct parser *parser, struct frame_table *table)
{
    for (Dwarf_Off offset = 0;;) {
        Dwarf_CFI_Entry entry;
        const char *fault = read_entry(parser, offset, &offset, &entry);
        if (!fault && offset == NO_OFFSET)
            break;
        if (!fault && !dwarf_cfi_cie_p(&entry))
            fault = read_fde(parser, &entry.fde, table);
        if (fault)
            return fault;
    }
    ARRAY_SORT(&table->frames, compare_addresses);
    for (size_t i = 1; i < table->frames.count; i++) {
        const struct placed_frame *before = &table->frames.items[i - 1];
        if (table->frames.items[i].address - before->address < before->frame.size)
            return "two FDEs describe the same code";
    }
    return NULL;
}

/* Where the header says that .eh_frame really is; `assumed` if it gives no absolute address. */
static uint64_t section_address(struct cursor header, uint64_t assumed, bool is_64_bit)
{
    uint8_t version = cursor_u8(&header);
    uint8_t encoding = cursor_u8(&header);
    cursor_u16(&header);
    if (version != 1 || (encoding & APPLICATION_MASK) != DW_EH_PE_absptr)
        return assumed;
    /* LLVM's JITLink has written just the low half of the address. */
    if (header.left == sizeof(uint32_t))
        return assumed + (uint64_t)(int32_t)(cursor_u32(&header) - (uint32_t)assumed);
    uint64_t address = read_encoded(&header, encoding, is_64_bit);
    return header.overrun || !address ? assumed : address;
}

/* .eh_frame begins with a CIE, whose second word is 0. A header begins with its version. */
static bool header_comes_first(struct cursor data, uint64_t header_size)
{
    struct cursor moved = data;
    bool has_version = cursor_u8(&moved) == 1;
    cursor_take(&data, sizeof(uint32_t));
    return header_size && has_version && cursor_u32(&data) != 0;
}

static const char *read_record(const struct dump *dump, const struct dump_load *load,
                               bool is_64_bit, struct frame_table *table)
{
    struct dump_record record;
    const char *fault = dump_decode_record(dump, load->unwind_offset, &record);
    if (fault)
        return fault;
    uint64_t data_size = record.unwind.data_size;
    uint64_t header_size = record.unwind.header_size;
    struct cursor data = cursor_slice(&record.rest, data_size, 1);
    if (data.overrun || header_size > data_size)
        return "its sizes do not fit the record";

    struct parser parser = {.is_64_bit = is_64_bit};
    elf_writer_identify(parser.ident, is_64_bit, dump->swap);
    uint64_t assumed = load->address + align_up(load->size, 8);
    /* perf and most runtimes put the header last; the specification puts it first. */
    struct cursor header;
    if (header_comes_first(data, header_size)) {
        header = cursor_slice(&data, header_size, 1);
        parser.section = data;
        assumed += header_size;
    } else {
        parser.section = cursor_slice(&data, data_size - header_size, 1);
        header = data;
    }
    parser.address = section_address(header, assumed, is_64_bit);
    return read_section(&parser, table);
}

void frames_parse(const struct dump *dump, const struct dump_load *load, bool is_64_bit,
                  struct frame_table *table)
{
    table->frames.count = 0;
    table->fault = read_record(dump, load, is_64_bit, table);
    if (table->fault)
        table->frames.count = 0;
}

void frames_parse_object(const struct dump *dump, const struct dump_object *object, bool is_64_bit,
                         struct frame_table *table)
{
    table->frames.count = 0;
    table->fault = NULL;
    struct object_contents contents;
    if (!dump_read_object(dump, object, &contents) || !contents.eh_frame.left)
        return;
    struct parser parser = {contents.eh_frame, contents.eh_frame_address, .is_64_bit = is_64_bit};
    elf_writer_identify(parser.ident, is_64_bit, dump->swap);
    table->fault = read_section(&parser, table);
    if (table->fault)
        table->frames.count = 0;
}
