/* What one address of code is in the source. */
#ifndef NATIVE_SOURCE_FRAMES_H
#define NATIVE_SOURCE_FRAMES_H

#include <stdint.h>

#include "analysis/spellings/spelling.h"
#include "base/array.h"

struct source_frame {
    const char *name; /* NULL if unknown; perhaps mangled */
    const char *file;
    uint32_t line;           /* 0 if unknown. In all but the last frame, that of the inlined call */
    uint32_t column;         /* 0 if unknown, as it is for an inlined call */
    struct entry_line entry; /* only in the first frame, and if its spelling needs it */
};

/* The function that holds the code, and then each call inlined there, from the outside in. */
struct source_frames {
    ARRAY(struct source_frame) list;
};

static inline void source_frames_begin(struct source_frames *frames, const char *name)
{
    frames->list.count = 0;
    *ARRAY_PUSH(&frames->list) = (struct source_frame){.name = name};
}

static inline void source_frames_set_line(struct source_frames *frames, const char *file,
                                          uint32_t line, uint32_t column)
{
    ARRAY_LAST(&frames->list)->file = file;
    ARRAY_LAST(&frames->list)->line = file ? line : 0;
    ARRAY_LAST(&frames->list)->column = column;
}

static inline void source_frames_add_call(struct source_frames *frames, const char *name,
                                          const char *call_file, uint32_t call_line)
{
    source_frames_set_line(frames, call_file, call_line, 0);
    *ARRAY_PUSH(&frames->list) = (struct source_frame){.name = name};
}

#endif
