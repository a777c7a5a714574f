/* CPython's remote execution (PEP 768): a thread finds a script's path in its state, and runs it.
 */
#ifndef RECORD_ATTACH_PYTHON_REMOTE_H
#define RECORD_ATTACH_PYTHON_REMOTE_H

#include "record/attach/running.h"

#define SCRIPT_PATH_SIZE 512

struct python_remote {
    int memory;
    uint64_t runtime; /* its address */
    unsigned minor;   /* of its release, or 0 before 3.13 */
    /* From the table of offsets with which the runtime starts: */
    uint64_t interpreters, interpreter_id, next_interpreter, threads;
    uint64_t is_enabled, eval_breaker, request;
    char script[SCRIPT_PATH_SIZE];
};

/* Fails, and says why, unless the process can run a script. Close it also after a failure. */
bool python_remote_open(struct python_remote *remote, const struct running *process,
                        struct error *error);
void python_remote_close(struct python_remote *remote);

/* Asks every thread, since any of them may be blocked. */
bool python_remote_ask(struct python_remote *remote, const struct running *process,
                       const char *script, struct error *error);
/* Takes that back. Returns how many threads have already taken the script up, or -1. */
int python_remote_withdraw(const struct python_remote *remote, const struct running *process,
                           struct error *error);

#endif
