/* The folder of the run that this process belongs to. */
#ifndef AGENTS_COLLECTOR_RUN_H
#define AGENTS_COLLECTOR_RUN_H

#include <stdbool.h>
#include <stddef.h>

/* As `record` named it, or "". */
const char *run_own_folder(void);
/* The one that this process may write in, or NULL. */
const char *run_folder(void);

/* Opens a new file there for reading and writing. It never replaces one. Returns -1 on failure. */
int run_create_file(const char *name, int flags);
void run_leave_note(const char *name);
/* Whether NOTE_STANDBY_WAITS was there when this program began. */
bool run_standby_waits(void);
/* Returns once the kernel samples too, or cannot. Both are safe after vfork(). */
void run_call_standby(void);
/* Adds an entry to a note, from any thread. */
bool run_add_to_note(const char *name, const void *entry, size_t size);
/* A note that stays within reach, shared with all who map it; or NULL. It may lower `size`. */
void *run_map_note(const char *name, size_t *size);
/*
 * Root cannot tell afterwards whose a process was. So a guest links a file of its own, open as
 * `fd` and with an absolute path in /tmp, into the folder that only the command knows.
 */
void run_vouch_for(const char *path, int fd);

#endif
