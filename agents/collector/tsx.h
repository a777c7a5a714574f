/* Notes which entries of tsx's cache a process uses: only they say what its TypeScript became. */
#ifndef AGENTS_COLLECTOR_TSX_H
#define AGENTS_COLLECTOR_TSX_H

/* For what opening any path gave. Returns `fd`, and leaves errno as it is. */
int tsx_note_entry(int fd, const char *path);

#endif
