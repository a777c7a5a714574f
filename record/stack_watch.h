/*
 * Frame pointers cost little, but the kernel follows only so many, and Python and much native
 * code keep none. Which of these a command runs into shows only while it runs. So perf gets two
 * events, and the one that copies stacks takes over once it is needed.
 */
#ifndef RECORD_STACK_WATCH_H
#define RECORD_STACK_WATCH_H

#include <pthread.h>

#include "record/workspace.h"

#define COPIED_STACK_SIZE "65528" /* all that a record has room for */
#define CHAIN_EVENT "cpu-clock/name=chains,call-graph=fp/"
#define COPY_EVENT "cpu-clock/name=copies,call-graph=dwarf,stack-size=" COPIED_STACK_SIZE "/"

/* All zeros is one that never began. */
struct stack_watch {
    const struct workspace *workspace;
    int control; /* perf's --control socket */
    pthread_t thread;
    bool began_among_threads;
    bool has_switched; /* read it after the end */
};

/*
 * The event that follows frame pointers is on, and `among_threads` says that the program was
 * running when it was switched on. Nobody else may use `control` from now on.
 */
bool stack_watch_begin(struct stack_watch *watch, int control, const struct workspace *workspace,
                       bool among_threads);
/* Call it once perf has ended. */
void stack_watch_end(struct stack_watch *watch);

#endif
