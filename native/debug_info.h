/* Lines and inlined calls from DWARF. Only the units that are asked about are read. */
#ifndef NATIVE_DEBUG_INFO_H
#define NATIVE_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "native/source_frames.h"

/* The Dwarf stays the caller's, and must outlive it. */
NEVER_NULL struct debug_info *debug_info_create(Dwarf *dwarf);
void debug_info_destroy(struct debug_info *info);

/* Adds what is known of `address` to `frames`, which holds just the function so far. */
void debug_info_describe(struct debug_info *info, uint64_t address, struct source_frames *frames);

#endif
