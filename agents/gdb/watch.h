/* Decides when the lists are read: as executable memory comes and goes, and for a while after. */
#ifndef AGENTS_GDB_WATCH_H
#define AGENTS_GDB_WATCH_H

#include "agents/gdb/regions.h"

/* None of these changes errno. */
void watch_before_change(struct range range, bool is_unmapped);
void watch_after_executable(struct region region);
/* Before the process ends abruptly. Safe in a signal handler. */
void watch_catch_up(void);

/* Around a call that the kernel refuses to a process with several threads. */
void watch_pause(void);
void watch_resume(void);

#endif
