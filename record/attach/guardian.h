/* The process of ours that switches one running process's logging on and off: see way_in.h. */
#ifndef RECORD_ATTACH_GUARDIAN_H
#define RECORD_ATTACH_GUARDIAN_H

#include "record/attach/running.h"
#include "record/request.h"
#include "record/workspace.h"

struct guardian {
    pid_t pid;
    int channel;
};

/* It tells the user itself of whatever goes wrong. */
bool guardian_start(struct guardian *guardian, const struct running *process,
                    const struct record_request *request, const struct workspace *workspace);
/* Waits for it to switch on. False if the process should not be recorded. */
bool guardian_has_entered(const struct guardian *guardian);
/* It then switches off, puts the dumps in the workspace, and ends. Wait for that. */
void guardian_dismiss(const struct guardian *guardian);

#endif
