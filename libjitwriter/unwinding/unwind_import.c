/*
 * Takes FDEs out of a caller's .eh_frame. Its addresses mean nothing in a dump, so each FDE is
 * reduced to an offset in the function; personality routines and their data are left behind.
 */
#include "libjitwriter/failure.h"
#include "libjitwriter/unwinding/unwind.h"

/* Once `fault` is set, reads give zeros. */
struct frame_reader {
    const uint8_t *at;
    const uint8_t *end;
    const char *fault;
};

static void refuse(struct frame_reader *reader, const char *fault)
{
    if (!reader->fault)
        reader->fault = fault;
    reader->at = reader->end;
}

static struct frame_reader take_part(struct frame_reader *reader, uint64_t size)
{
    if (size > (size_t)(reader->end - reader->at)) {
        refuse(reader, "it is cut short");
        return *reader;
    }
    reader->at += size;
    return (struct frame_reader){reader->at - size, reader->at, reader->fault};
}

static uint64_t take_unsigned(struct frame_reader *reader, size_t size)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } value = {.u64 = 0};
    const uint8_t *bytes = take_part(reader, size).at;
    if (!reader->fault)
        memcpy(&value, bytes, size);
    return size == 1 ? value.u8 : size == 2 ? value.u16 : size == 4 ? value.u32 : value.u64;
}

static uint64_t take_leb(struct frame_reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = take_unsigned(reader, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        return is_signed && (byte & 0x40) && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
    refuse(reader, "a number is too long");
    return 0;
}

/* The number alone, whatever it is relative to. One that follows padding is refused. */
static uint64_t take_encoded(struct frame_reader *reader, uint64_t encoding)
{
    switch ((encoding & 0x70) == JITW_PE_ALIGNED ? JITW_PE_OMIT : encoding & 0x0f) {
    case JITW_PE_ABSPTR:
        return take_unsigned(reader, sizeof(void *));
    case JITW_PE_ULEB128:
        return take_leb(reader, false);
    case JITW_PE_SLEB128:
        return take_leb(reader, true);
    case JITW_PE_UDATA2:
        return take_unsigned(reader, 2);
    case JITW_PE_SDATA2:
        return (uint64_t)(int16_t)take_unsigned(reader, 2);
    case JITW_PE_UDATA4:
        return take_unsigned(reader, 4);
    case JITW_PE_SDATA4:
        return (uint64_t)(int32_t)take_unsigned(reader, 4);
    case JITW_PE_UDATA8:
    case JITW_PE_SDATA8:
        return take_unsigned(reader, 8);
    default:
        refuse(reader, "a pointer's encoding is unknown");
        return 0;
    }
}

/* A digit is a number of that size, 'n' a LEB128 one, and 'b' a block that follows its size. */
static const char *operands_of(uint64_t opcode)
{
    static const char *const operands[JITW_CFA_ADVANCE_LOC] = {
        [0x00] = "",  [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn", [0x06] = "n",
        [0x07] = "n", [0x08] = "n",  [0x09] = "nn", [0x0a] = "",   [0x0b] = "",   [0x0c] = "nn",
        [0x0d] = "n", [0x0e] = "n",  [0x0f] = "b",  [0x10] = "nb", [0x11] = "nn", [0x12] = "nn",
        [0x13] = "n", [0x14] = "nn", [0x15] = "nn", [0x16] = "nb", [0x2c] = "",   [0x2d] = "",
        [0x2e] = "n", [0x2f] = "nn",
    };
    if (opcode < JITW_CFA_ADVANCE_LOC)
        return operands[opcode];
    return (opcode & 0xc0) == JITW_CFA_OFFSET ? "n" : "";
}

static struct jitw_span take_instructions(struct frame_reader *reader)
{
    struct jitw_span instructions = {reader->at, (size_t)(reader->end - reader->at)};
    while (reader->at < reader->end) {
        const char *operand = operands_of(take_unsigned(reader, 1));
        if (!operand)
            refuse(reader, "an instruction is unknown, or is DW_CFA_set_loc");
        for (; operand && *operand; operand++) {
            if (*operand == 'n')
                take_leb(reader, false);
            else
                take_part(reader,
                          *operand == 'b' ? take_leb(reader, false) : (uint64_t)(*operand - '0'));
        }
    }
    return instructions;
}

/* The body of a CIE or FDE, which is empty at the terminator. */
static struct frame_reader take_entry(struct frame_reader *reader)
{
    uint64_t length = take_unsigned(reader, 4);
    if (length == UINT32_MAX)
        refuse(reader, "64-bit lengths are not supported");
    return take_part(reader, length);
}

struct address_format {
    uint64_t encoding;
    bool has_augmentation_data;
};

static void take_augmentation(struct frame_reader *cie, const char *letters, struct jitw_fde *fde,
                              struct address_format *format)
{
    if (*letters != 'z') {
        refuse(cie, "its CIE's augmentation is unknown");
        return;
    }
    format->has_augmentation_data = true;
    struct frame_reader data = take_part(cie, take_leb(cie, false));
    size_t kept = 0;
    while (*++letters) {
        if (*letters == 'R')
            format->encoding = take_unsigned(&data, 1);
        else if (*letters == 'L')
            take_unsigned(&data, 1);
        else if (*letters == 'P')
            take_encoded(&data, take_unsigned(&data, 1));
        else if (strchr("SBG", *letters) && kept < sizeof fde->augmentation - 1)
            fde->augmentation[kept++] = *letters;
        else
            refuse(&data, "its CIE's augmentation is unknown");
    }
    if (data.fault)
        refuse(cie, data.fault);
}

static const char *read_cie(struct frame_reader section, struct jitw_fde *fde,
                            struct address_format *format)
{
    struct frame_reader cie = take_entry(&section);
    uint64_t id = take_unsigned(&cie, 4);
    uint64_t version = take_unsigned(&cie, 1);
    if (id != 0 || (version != 1 && version != 3))
        return "it does not point at a CIE of version 1 or 3";
    const char *letters = (const char *)cie.at;
    while (take_unsigned(&cie, 1))
        continue;
    fde->code_alignment = take_leb(&cie, false);
    fde->data_alignment = (int64_t)take_leb(&cie, true);
    uint64_t return_register = version == 1 ? take_unsigned(&cie, 1) : take_leb(&cie, false);
    fde->return_register = (uint8_t)return_register;
    if (return_register > UINT8_MAX)
        refuse(&cie, "its return address register is past 255");
    if (!cie.fault && *letters)
        take_augmentation(&cie, letters, fde, format);
    fde->initial_instructions = take_instructions(&cie);
    return cie.fault;
}

/* An FDE as the caller has it. */
struct foreign_fde {
    struct jitw_fde fde;
    uintptr_t address;
    bool is_unplaced; /* its start is written as 0, as before relocation */
    uint64_t size;
    struct frame_reader instructions;
};

/* `entry` is just past the pointer to the CIE, which lies `distance` bytes before that pointer. */
static const char *read_fde(struct frame_reader section, struct frame_reader entry,
                            uint64_t distance, struct foreign_fde *found)
{
    *found = (struct foreign_fde){.size = 0};
    if (distance > (size_t)(entry.at - 4 - section.at))
        return "its CIE is before the first byte";
    section.at = entry.at - 4 - distance;
    struct address_format format = {JITW_PE_ABSPTR, false};
    const char *fault = read_cie(section, &found->fde, &format);
    if (fault)
        return fault;
    if (format.encoding & 0xf0 & ~(uint64_t)JITW_PE_PCREL)
        return "its address is neither absolute nor pc-relative";

    found->address = format.encoding & JITW_PE_PCREL ? (uintptr_t)entry.at : 0;
    uint64_t start = take_encoded(&entry, format.encoding);
    found->address += (uintptr_t)start;
    found->is_unplaced = start == 0;
    found->size = take_encoded(&entry, format.encoding);
    if (format.has_augmentation_data)
        take_part(&entry, take_leb(&entry, false));
    found->instructions = entry;
    return entry.fault;
}

static const char *keep_fde(struct foreign_fde *found, size_t offset, size_t code_size,
                            struct jitw_buffer *fdes)
{
    if (found->size == 0) /* that of an empty function, which lies where the next one does */
        return NULL;
    if (found->size > code_size - offset)
        return "it runs past the end of the code";
    found->fde.offset = (uint32_t)offset;
    found->fde.size = (uint32_t)found->size;
    found->fde.instructions = take_instructions(&found->instructions);
    jitw_put(fdes, &found->fde, sizeof found->fde);
    return found->instructions.fault;
}

static int compare_fdes(const void *left, const void *right)
{
    const struct jitw_fde *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int sort_fdes(struct jitw_buffer *buffer)
{
    struct jitw_fde *fdes = (void *)buffer->bytes;
    size_t count = buffer->size / sizeof *fdes;
    qsort(fdes, count, sizeof *fdes, compare_fdes);
    for (size_t i = 1; i < count; i++) {
        if (fdes[i].offset - fdes[i - 1].offset < fdes[i - 1].size)
            return JITW_FAIL(-EINVAL, "eh_frame: two FDEs cover offset %u of the code",
                             (unsigned)fdes[i].offset);
    }
    return 0;
}

int jitw_fdes_from_eh_frame(const struct jitwriter_function *function, struct jitw_buffer *fdes)
{
    const uint8_t *first = function->eh_frame;
    const struct frame_reader section = {first, first + function->eh_frame_size, NULL};
    struct foreign_fde found;
    size_t fde_count = 0, position = 0;
    const char *fault = NULL;

    for (struct frame_reader rest = section; !fault && rest.at < rest.end;) {
        size_t start = (size_t)(rest.at - first);
        struct frame_reader entry = take_entry(&rest);
        if (!entry.fault && entry.at == entry.end)
            break;
        uint64_t distance = take_unsigned(&entry, 4);
        fault = entry.fault;
        if (!fault && distance == 0)
            continue;
        position = start;
        fde_count++;
        if (!fault)
            fault = read_fde(section, entry, distance, &found);
        if (!fault && found.address - (uintptr_t)function->code < function->size)
            fault =
                keep_fde(&found, found.address - (uintptr_t)function->code, function->size, fdes);
    }
    if (!fault && fde_count == 1 && fdes->size == 0 && found.is_unplaced)
        fault = keep_fde(&found, 0, function->size, fdes);
    if (fault)
        return JITW_FAIL(-EINVAL, "eh_frame: the entry at offset %zu: %s", position, fault);
    int error = jitw_buffer_status(fdes);
    return error ? error : sort_fdes(fdes);
}
