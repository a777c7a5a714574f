/* The outputs to remove if the process has to stop before they are complete. */
#ifndef BASE_FILES_UNFINISHED_H
#define BASE_FILES_UNFINISHED_H

#include <signal.h>
#include <stdbool.h>

enum unfinished_kind {
    UNFINISHED_FILE,
    UNFINISHED_DIRECTORY,       /* with the files in it */
    UNFINISHED_EMPTY_DIRECTORY, /* only if nothing else is in it */
};

/* For the main thread. `path` must stay valid until the same pointer is forgotten. */
void unfinished_add(const char *path, enum unfinished_kind kind);
void unfinished_forget(const char *path);

/* Around steps that a signal must not come between, such as making a directory and adding it. */
sigset_t unfinished_hold_signals(void);
void unfinished_release_signals(const sigset_t *before);

/* A signal handler may call this, and must then end the process. */
void unfinished_remove_all(void);
/* True once that has begun, so that other threads stop making files. */
bool unfinished_removal_began(void);

/* Removes a directory and the files in it, following no link. A signal handler may call it. */
void remove_flat_directory(int parent_fd, const char *name);

#endif
