/* Writes .eh_frame and .eh_frame_hdr, as if they followed the code at the next multiple of 8. */
#include "jitdump/layout.h"
#include "libjitwriter/failure.h"
#include "libjitwriter/unwinding/unwind.h"

struct frame_writer {
    struct jitw_buffer *out;
    size_t start;  /* of .eh_frame in `out` */
    size_t origin; /* of .eh_frame, counted from the start of the code */
};

/* Where the next byte goes, counted from the start of the code. */
static uint32_t next_position(const struct frame_writer *writer)
{
    return (uint32_t)(writer->origin + writer->out->size - writer->start);
}

static size_t begin_entry(struct jitw_buffer *out)
{
    jitw_put_u32(out, 0);
    return out->size;
}

/* Pads to 4 bytes as the GNU tools do, though DWARF asks for the size of an address. */
static void end_entry(struct jitw_buffer *out, size_t body, struct jitw_span instructions)
{
    jitw_put(out, instructions.bytes, instructions.size);
    for (size_t padding = (body - out->size) % 4; padding; padding--)
        jitw_put_u8(out, JITW_CFA_NOP);
    uint32_t length = (uint32_t)(out->size - body);
    jitw_patch(out, body - sizeof length, &length, sizeof length);
}

static void put_cie(struct jitw_buffer *out, const struct jitw_fde *fde)
{
    size_t body = begin_entry(out);
    jitw_put_u32(out, 0); /* which makes it a CIE */
    jitw_put_u8(out, 1);  /* the version */
    jitw_put(out, "zR", 2);
    jitw_put(out, fde->augmentation, strlen(fde->augmentation) + 1);
    jitw_put_uleb(out, fde->code_alignment);
    jitw_put_sleb(out, fde->data_alignment);
    jitw_put_u8(out, fde->return_register);
    jitw_put_uleb(out, 1); /* the size of R's data, which follows */
    jitw_put_u8(out, JITW_PE_PCREL | JITW_PE_SDATA4);
    end_entry(out, body, fde->initial_instructions);
}

static void put_fde(const struct frame_writer *writer, const struct jitw_fde *fde, uint32_t cie)
{
    size_t body = begin_entry(writer->out);
    jitw_put_u32(writer->out, next_position(writer) - cie);
    jitw_put_u32(writer->out, fde->offset - next_position(writer));
    jitw_put_u32(writer->out, fde->size);
    jitw_put_uleb(writer->out, 0); /* no augmentation data */
    end_entry(writer->out, body, fde->instructions);
}

/* Returns the size of the header, or 0 if memory ran out. */
static size_t put_tables(const struct frame_writer *writer, const struct jitw_fde *fdes,
                         size_t count)
{
    struct jitw_buffer *out = writer->out, positions;
    jitw_buffer_init(&positions);
    uint32_t *position = jitw_extend(&positions, count * sizeof *position);
    if (!position)
        return 0;

    uint32_t cie = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 ||
            fdes[i].initial_instructions.bytes != fdes[i - 1].initial_instructions.bytes) {
            cie = next_position(writer);
            put_cie(out, &fdes[i]);
        }
        position[i] = next_position(writer);
        put_fde(writer, &fdes[i], cie);
    }
    jitw_put_u32(out, 0);

    static const uint8_t version_and_encodings[] = {
        1, JITW_PE_PCREL | JITW_PE_SDATA4, JITW_PE_UDATA4, JITW_PE_DATAREL | JITW_PE_SDATA4};
    uint32_t header = next_position(writer);
    jitw_put(out, version_and_encodings, sizeof version_and_encodings);
    jitw_put_u32(out, (uint32_t)writer->origin - next_position(writer));
    jitw_put_u32(out, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        jitw_put_u32(out, fdes[i].offset - header);
        jitw_put_u32(out, position[i] - header);
    }
    jitw_buffer_free(&positions);
    return next_position(writer) - header;
}

static int put_unwind_record(struct jitw_buffer *out, const struct jitwriter_function *function,
                             const struct jitw_fde *fdes, size_t count, size_t *room)
{
    struct jitdump_unwind unwind = {.record.id = JITDUMP_ID_UNWIND};
    size_t record = out->size;
    jitw_put(out, &unwind, sizeof unwind);
    struct frame_writer writer = {out, out->size, (function->size + 7) / 8 * 8};
    unwind.header_size = put_tables(&writer, fdes, count);
    if (!unwind.header_size && !out->error)
        return JITW_FAIL_MEMORY();

    unwind.record.size = (uint32_t)(out->size - record);
    unwind.data_size = out->size - writer.start;
    /* perf stretches the function's mapping over the data, and so over whatever really is there. */
    *room = next_position(&writer) - function->size;
    unwind.mapped_size = function->room_after >= *room ? unwind.data_size : 0;
    jitw_patch(out, record, &unwind, sizeof unwind);
    return jitw_buffer_status(out);
}

int jitw_put_unwind(struct jitw_buffer *out, const struct jitwriter_function *function,
                    enum jitw_machine machine, size_t *room)
{
    if (function->unwind_step_count && function->eh_frame_size)
        return JITW_FAIL(-EINVAL, "give unwind_steps or eh_frame, not both");

    struct jitw_buffer scratch;
    jitw_buffer_init(&scratch);
    *room = 0;
    int error;
    if (function->unwind_step_count) {
        struct jitw_fde fde;
        error = jitw_fde_from_steps(function, machine, &scratch, &fde);
        if (!error)
            error = put_unwind_record(out, function, &fde, 1, room);
    } else {
        error = jitw_fdes_from_eh_frame(function, &scratch);
        if (!error && scratch.size)
            error = put_unwind_record(out, function, (void *)scratch.bytes,
                                      scratch.size / sizeof(struct jitw_fde), room);
    }
    jitw_buffer_free(&scratch);
    return error;
}
