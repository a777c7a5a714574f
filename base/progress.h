/* How far the current stage of a long run has got. Nothing shows unless a display is set. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdint.h>

/* `stage` is NULL when the work is over. Calls never overlap. */
typedef void progress_display(const char *stage, unsigned percent);

void progress_set_display(progress_display *display);

void progress_begin(const char *stage, uint64_t total);
/* From any thread. */
void progress_advance(uint64_t amount);
/* For work between stages, from any thread. It shows only if the last stage is complete. */
void progress_aside(const char *work, uint64_t done, uint64_t total);
void progress_end(void);

#endif
