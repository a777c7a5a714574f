/*
 * Of a thread that waits, the kernel tells only pc and sp. Where no callee has saved the frame
 * pointer, the prologue of an x86-64 function still shows how far above sp it points.
 */
#ifndef UNWIND_FRAME_RECORD_H
#define UNWIND_FRAME_RECORD_H

#include "base/cursor.h"

/*
 * `code` ends at the place in question, and begins with the function or earlier. The answer is
 * wrong if the frame grew later, so test the return address that it leads to.
 */
bool frame_record_height(struct cursor code, uint32_t *height);

#endif
