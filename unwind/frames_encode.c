#include "unwind/frames_encode.h"

#include <dwarf.h>

#include "base/leb128.h"
#include "unwind/frames_instructions.h"

enum {
    ALIGNMENT = 8, /* perf's libunwind reads whole aligned words */
    CIE_OVERHEAD = 32,
    FDE_OVERHEAD = 24,
    INDEX_ROW_SIZE = 8,
    POINTER_ENCODING = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
};

uint64_t frame_encoded_bound(const struct frame *frame)
{
    return CIE_OVERHEAD + FDE_OVERHEAD + INDEX_ROW_SIZE +
           (uint64_t)frame->initial_instructions.left + frame->instructions.left;
}

/* libunwind gives up on a frame with a rule for any later register. Those hold only vectors. */
static uint8_t last_register_of(uint16_t machine)
{
    switch (machine) {
    case EM_386:
    case EM_X86_64:
        return 16;
    case EM_RISCV:
        return 65;
    case EM_AARCH64:
        return 96;
    case EM_ARM:
        return 127;
    default:
        return FRAME_MAX_REGISTER;
    }
}

void frame_encoder_start(struct frame_encoder *encoder, uint64_t address, uint16_t machine,
                         bool swap)
{
    encoder->section.count = encoder->header.count = encoder->index.count = 0;
    encoder->section.swap = encoder->header.swap = swap;
    encoder->address = address;
    encoder->last_register = last_register_of(machine);
}

static void add_instructions(struct frame_encoder *encoder, const struct frame *frame,
                             struct cursor code)
{
    if (frame->last_register > encoder->last_register || frame->signs_with_pc)
        instructions_copy(&encoder->section, code, encoder->last_register);
    else
        buffer_bytes(&encoder->section, code.next, code.left);
}

/* Pads with DW_CFA_nop, and fills in the length. */
static void end_entry(struct buffer *section, size_t start)
{
    buffer_align(section, ALIGNMENT);
    buffer_end_length(section, start);
}

static bool same_cie(const struct frame *a, const struct frame *b)
{
    return a->code_alignment == b->code_alignment && a->data_alignment == b->data_alignment &&
           a->return_register == b->return_register && a->is_signal_frame == b->is_signal_frame &&
           a->uses_b_key == b->uses_b_key &&
           a->initial_instructions.left == b->initial_instructions.left &&
           memcmp(a->initial_instructions.next, b->initial_instructions.next,
                  a->initial_instructions.left) == 0;
}

static void add_cie(struct frame_encoder *encoder, const struct frame *frame)
{
    struct buffer *out = &encoder->section;
    encoder->cie = *frame;
    encoder->cie_offset = buffer_begin_length(out);
    buffer_u32(out, 0); /* the id of a CIE */
    buffer_u8(out, 1);  /* the version */
    buffer_bytes(out, "zRS", frame->is_signal_frame ? 3 : 2);
    buffer_string(out, frame->uses_b_key ? "B" : "");
    buffer_uleb128(out, frame->code_alignment);
    buffer_sleb128(out, frame->data_alignment);
    buffer_u8(out, frame->return_register);
    buffer_uleb128(out, 1); /* the size of the augmentation data */
    buffer_u8(out, POINTER_ENCODING);
    add_instructions(encoder, frame, frame->initial_instructions);
    end_entry(out, encoder->cie_offset);
}

static void add_fde(struct frame_encoder *encoder, uint64_t address, const struct frame *frame)
{
    struct buffer *out = &encoder->section;
    size_t start = buffer_begin_length(out);
    *ARRAY_PUSH(&encoder->index) = (struct encoded_frame){address, start};
    buffer_u32(out, (uint32_t)(out->count - encoder->cie_offset));
    buffer_u32(out, (uint32_t)(address - (encoder->address + out->count)));
    buffer_u32(out, frame->size);
    buffer_uleb128(out, 0); /* the size of the augmentation data */
    add_instructions(encoder, frame, frame->instructions);
    end_entry(out, start);
}

void frame_encoder_add(struct frame_encoder *encoder, uint64_t code_address, struct frames frames)
{
    for (size_t i = 0; i < frames.count; i++) {
        const struct frame *frame = &frames.items[i];
        if (!encoder->section.count || !same_cie(&encoder->cie, frame))
            add_cie(encoder, frame);
        add_fde(encoder, code_address + frame->offset, frame);
    }
}

bool frame_encoder_finish(struct frame_encoder *encoder)
{
    buffer_zeros(&encoder->section, ALIGNMENT); /* a length of 0 ends the section */
    uint64_t header_address = encoder->address + encoder->section.count;

    struct buffer *out = &encoder->header;
    buffer_u8(out, 1); /* the version */
    buffer_u8(out, POINTER_ENCODING);
    buffer_u8(out, DW_EH_PE_udata4);
    buffer_u8(out, DW_EH_PE_datarel | DW_EH_PE_sdata4);
    buffer_u32(out, (uint32_t)(encoder->address - (header_address + out->count)));
    buffer_u32(out, (uint32_t)encoder->index.count);
    ARRAY_FOR_EACH(row, &encoder->index) {
        buffer_u32(out, (uint32_t)(row->code_address - header_address));
        buffer_u32(out, (uint32_t)(encoder->address + row->offset - header_address));
    }
    buffer_align(out, ALIGNMENT);
    return !encoder->index.count ||
           header_address - encoder->index.items[0].code_address <= INT32_MAX;
}

void frame_encoder_free(struct frame_encoder *encoder)
{
    free(encoder->section.items);
    free(encoder->header.items);
    free(encoder->index.items);
}
