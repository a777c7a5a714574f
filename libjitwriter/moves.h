/* For the bridges, which learn late that code has gone. */
#ifndef LIBJITWRITER_MOVES_H
#define LIBJITWRITER_MOVES_H

#include "libjitwriter/buffer.h"

struct jitwriter;

/* As jitwriter_remove(), but dated `time` unless that is 0. It takes the writer's lock. */
JITW_INTERNAL int jitw_remove_since(struct jitwriter *writer, uint64_t id, uint64_t time);

#endif
