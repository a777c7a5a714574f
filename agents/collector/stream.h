/*
 * A stdio stream that stores into a shared mapping of its file. What a runtime writes to it is in
 * the file at once, however the process ends, and costs no system call.
 */
#ifndef AGENTS_COLLECTOR_STREAM_H
#define AGENTS_COLLECTOR_STREAM_H

#include <stdbool.h>
#include <stdio.h>

/*
 * For an empty dump. The stream takes over `fd`, unless this returns NULL. If the dump cannot grow
 * and the runtime `may_replace_code`, the process's names end.
 */
FILE *stream_open(int fd, bool may_replace_code);
/* -1 if it is some other stream. */
int stream_descriptor(const FILE *file);

#endif
