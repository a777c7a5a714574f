/* The one sampler of a process that has the library preloaded. */
#ifndef LIBJITSAMPLER_PRELOAD_SESSION_H
#define LIBJITSAMPLER_PRELOAD_SESSION_H

#include <stdbool.h>

/* False in a child of vfork() or of a bare clone(), which must leave the session alone. */
bool session_is_ours(void);

/* Whether the settings ask for sampling at all, for wall-clock mode, and for copied stacks. */
bool session_is_wanted(void);
bool session_counts_wall_time(void);
bool session_copies_stacks(void);

/* For good, once it is paused. It then makes no system call, since a filter may forbid any. */
void session_abandon(void);

int session_worker_count(void);

/* These keep errno. The first three may be called from a signal handler. */
void session_flush(void);
/* Also stops the interrupts: one that is pending may outlast exec(), and kill the new program. */
void session_finish(void);
void session_undo_finish(void);
/* Ends our threads, and starts them again once each thread that paused has resumed. */
void session_pause(void);
void session_resume(void);
void session_restart_after_fork(void);
/* Pauses until the program starts a second thread or forks. False if it has several already. */
bool session_pause_while_alone(void);
/* Around setuid() and the like, so that our threads fare as the calling one does. */
void session_before_changing_ids(void);
void session_after_changing_ids(void);

/* True before the session has begun, too. */
bool session_takes_threads(void);
/* Before a thread is created, and then either on it or after the failure to create it. */
void session_expect_thread(void);
void session_enter_thread(void);
void session_forget_thread(void);

#endif
