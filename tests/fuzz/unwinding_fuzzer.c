/*
 * The input is a byte of choices, the size of .eh_frame_hdr in a byte, and unwinding data for two
 * functions. Frames that are accepted must run in libdw, and read back the same once encoded.
 */
#include <elf.h>
#include <stdio.h>

#include "jitdump/record.h"
#include "tests/fuzz/harness.h"
#include "unwind/frames_encode.h"
#include "unwind/frames_instructions.h"

enum {
    CHOICE_SWAP = 1 << 0,
    CHOICE_32_BIT = 1 << 1,
    CHOICE_AARCH64 = 1 << 2,

    CODE_ADDRESS = 0x1000,
    CODE_SIZE = 0x40,
};

/* A dump of one unwinding record, with two neighbouring loads in its index. */
static struct dump make_dump(uint8_t choices, const void *data, size_t size, size_t header_size)
{
    struct buffer file = {.swap = choices & CHOICE_SWAP};
    buffer_zeros(&file, sizeof(struct jitdump_header));
    size_t offset = file.count;
    buffer_u32(&file, JITDUMP_ID_UNWIND);
    buffer_u32(&file, (uint32_t)(sizeof(struct jitdump_unwind) + size));
    const uint64_t fields[] = {1, size, header_size, size};
    for (size_t i = 0; i < LENGTH_OF(fields); i++)
        buffer_u64(&file, fields[i]);
    buffer_bytes(&file, data, size);
    struct dump dump = {
        .bytes = memory_copy(file.items, file.count),
        .size = file.count,
        .swap = file.swap,
        .header.elf_machine = choices & CHOICE_AARCH64 ? EM_AARCH64 : EM_X86_64,
    };
    for (uint64_t i = 0; i < 2; i++)
        *ARRAY_PUSH(&dump.loads) = (struct dump_load){.offset = file.count + i,
                                                      .address = CODE_ADDRESS + i * CODE_SIZE,
                                                      .size = CODE_SIZE,
                                                      .unwind_offset = i ? 0 : offset};
    free(file.items);
    return dump;
}

static void free_dump(struct dump *dump)
{
    free((void *)dump->bytes);
    free(dump->loads.items);
}

/* The encoder leaves out signing with the PC, and pads with DW_CFA_nop. */
static bool same_instructions(struct cursor before, struct cursor after)
{
    struct buffer kept = {0};
    ARRAY_RESERVE(&kept, before.left);
    instructions_copy(&kept, before, FRAME_MAX_REGISTER);
    bool same = kept.count <= after.left && memcmp(kept.items, after.next, kept.count) == 0 &&
                bytes_are_zero(after.next + kept.count, after.left - kept.count);
    free(kept.items);
    return same;
}

static void check_round_trip(uint8_t choices, struct frames frames)
{
    struct frame_encoder encoder = {0};
    frame_encoder_start(&encoder, CODE_ADDRESS + CODE_SIZE, EM_NONE, choices & CHOICE_SWAP);
    frame_encoder_add(&encoder, CODE_ADDRESS, frames);
    REQUIRE(frame_encoder_finish(&encoder));
    REQUIRE(encoder.section.count + encoder.header.count <=
            frames_size_limit(CODE_SIZE) + FRAME_TABLES_OVERHEAD);
    buffer_bytes(&encoder.section, encoder.header.items, encoder.header.count);
    struct dump dump =
        make_dump(choices, encoder.section.items, encoder.section.count, encoder.header.count);
    struct frame_reader *reader = frame_reader_create();
    struct warnings warnings = {0};
    struct frames again =
        frames_read(reader, &dump, dump.loads.items, !(choices & CHOICE_32_BIT), &warnings);
    /* Padding may take data that was just within a limit past it. */
    const char *fault = again.count ? "" : warnings.by_kind.items->cases.items->detail;
    REQUIRE(again.count == frames.count || strstr(fault, "limit") || strstr(fault, "larger than"));
    for (size_t i = 0; i < again.count; i++) {
        const struct frame *before = &frames.items[i];
        const struct frame *after = &again.items[i];
        REQUIRE(before->offset == after->offset && before->size == after->size);
        REQUIRE(before->data_alignment == after->data_alignment &&
                before->return_register == after->return_register);
        REQUIRE(!after->signs_with_pc);
        REQUIRE(same_instructions(before->initial_instructions, after->initial_instructions));
        REQUIRE(same_instructions(before->instructions, after->instructions));
    }
    warnings_free(&warnings);
    frame_reader_destroy(reader);
    frame_encoder_free(&encoder);
    free_dump(&dump);
}

static void check_row(const struct frame_row *row, void *context)
{
    uint32_t *end = context;
    REQUIRE(row->offset >= *end && row->size && row->offset + row->size <= CODE_SIZE);
    *end = row->offset + row->size;
    printf("%u %s %s\n", (unsigned)row->offset, row->cfa, row->saved);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return 0;
    bool is_64_bit = !(bytes[0] & CHOICE_32_BIT);
    struct dump dump = make_dump(bytes[0], bytes + 2, size - 2, bytes[1]);
    struct frame_reader *reader = frame_reader_create();
    ARRAY_FOR_EACH(load, &dump.loads) {
        struct frames frames = frames_read(reader, &dump, load, is_64_bit, NULL);
        uint32_t end = 0;
        frames_for_each_row(&dump, is_64_bit, frames, check_row, &end);
        if (frames.count)
            check_round_trip(bytes[0], frames);
    }
    frame_reader_destroy(reader);
    free_dump(&dump);
    return 0;
}
