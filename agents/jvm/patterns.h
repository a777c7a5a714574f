/* Finds sequences of x86-64 instructions in the code of a frame map. */
#ifndef AGENTS_JVM_PATTERNS_H
#define AGENTS_JVM_PATTERNS_H

#include "agents/jvm/frame_map.h"

#define NOWHERE SIZE_MAX
#define LATEST_PROLOGUE 256u /* only checks of the receiver and of the class come before it */

/* In a pattern, "?" is any byte but the first. No pattern has a zero byte. */
#define ENTER "\x55\x48\x8b\xec" /* push rbp; mov rbp, rsp */
#define PROBE "\x89\x84\x24????" /* mov [rsp - N], eax, which probes the stack */

bool matches(const struct frame_map *map, size_t at, const char *pattern);
/* Where the pattern first starts, from `from` up to `to`. */
size_t find(const struct frame_map *map, size_t from, size_t to, const char *pattern);

#define FOR_EACH_MATCH(at, map, from, to, pattern)                                                 \
    for (size_t at = find(map, from, to, pattern); (at) != NOWHERE;                                \
         (at) = find(map, (at) + 1, to, pattern))

/* Of the poll for a safepoint and the `ret` that end a method, if they start here; or else 0. */
size_t polling_return_size(const struct frame_map *map, size_t at);
/* Maps code that has no frame until the ENTER at `enter`. */
void map_up_to_enter(struct frame_map *map, size_t from, size_t enter);

#endif
