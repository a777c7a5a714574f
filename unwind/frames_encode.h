/* Builds one .eh_frame from the frames of many functions, and its .eh_frame_hdr. */
#ifndef UNWIND_FRAMES_ENCODE_H
#define UNWIND_FRAMES_ENCODE_H

#include "base/buffer.h"
#include "unwind/frames.h"

/* The most that the two sections take besides their frames. */
#define FRAME_TABLES_OVERHEAD 32u

struct encoded_frame {
    uint64_t code_address;
    uint64_t offset; /* in .eh_frame */
};

/* All zeros is ready for frame_encoder_start(). */
struct frame_encoder {
    struct buffer section;
    struct buffer header;
    uint64_t address; /* of the section; the header follows it directly */
    uint8_t last_register;
    ARRAY(struct encoded_frame) index;
    struct frame cie; /* the last one written */
    size_t cie_offset;
};

/* The most that a frame adds to the two sections. */
uint64_t frame_encoded_bound(const struct frame *frame);

/* Rules that perf's libunwind refuses on `machine` will be left out. EM_NONE keeps them all. */
void frame_encoder_start(struct frame_encoder *encoder, uint64_t address, uint16_t machine,
                         bool swap);
/* Functions must ascend. */
void frame_encoder_add(struct frame_encoder *encoder, uint64_t code_address, struct frames frames);
/* Both sizes are then multiples of 8. Returns false if the code is not within 2 GiB below. */
bool frame_encoder_finish(struct frame_encoder *encoder);
void frame_encoder_free(struct frame_encoder *encoder);

#endif
