/*
 * Finds where HotSpot's x86-64 code has no frame of its own, by the instructions that make and drop
 * one. Frame pointers alone would skip the caller there. Each returns false for code that it does
 * not recognise.
 */
#ifndef AGENTS_JVM_HOTSPOT_FRAMES_H
#define AGENTS_JVM_HOTSPOT_FRAMES_H

#include "agents/jvm/frame_map.h"

bool map_compiled_method(struct frame_map *map);
bool map_stub(struct frame_map *map, const char *name);
/* What remains FRAME_OWN runs in the frame of the method that is being interpreted. */
bool map_interpreter(struct frame_map *map);

#endif
