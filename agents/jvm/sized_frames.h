/*
 * Without -XX:+PreserveFramePointer, rbp may hold anything in HotSpot's compiled code. But each
 * method's frame has one size, which its prologue shows. These map code for such a JVM, and make
 * FRAME_LOST of whatever they do not recognise, so that a stack is cut there and does not go wrong.
 */
#ifndef AGENTS_JVM_SIZED_FRAMES_H
#define AGENTS_JVM_SIZED_FRAMES_H

#include "agents/jvm/frame_map.h"

void map_sized_method(struct frame_map *map);
void map_sized_stub(struct frame_map *map, const char *name);
/* Follows map_interpreter(). */
void adapt_interpreter_to_sized(struct frame_map *map);

#endif
