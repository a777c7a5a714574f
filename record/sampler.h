/* libjitsampler, preloaded into the command. */
#ifndef RECORD_SAMPLER_H
#define RECORD_SAMPLER_H

#include "base/error.h"
#include "record/environment.h"
#include "record/request.h"
#include "record/standby/standby.h"
#include "record/workspace.h"

#define SAMPLER_MAX_FREQUENCY 20000u

/* All zeros until the sampler is switched on. */
struct sampler_run {
    char *lease_path; /* processes are sampled while we keep this file locked */
    int lease;
    struct standby *standby; /* or NULL */

    /* Known once it has finished. */
    bool had_standby;
    bool standby_lacked_memory;
    bool standby_overflowed;
    bool lacked_room;
};

bool sampler_switch_on(struct sampler_run *run, const struct record_request *request,
                       const struct workspace *workspace, struct environment *environment,
                       struct error *error);

/*
 * Ends the sampling, also in processes that outlive the command, and adds to the recording what
 * other users' processes wrote and what the standby found. False if the recording may have a gap.
 */
bool sampler_finish(struct sampler_run *run, const struct workspace *workspace,
                    struct error *error);

/*
 * Keeps processes that outlive the command from writing while the recording is read. Returns a
 * descriptor to close afterwards, or -1 if no process was sampled.
 */
int sampler_hold_recording(const struct workspace *workspace);
/* What the sampler's own threads used, in nanoseconds, by that descriptor. */
uint64_t sampler_own_cpu_time(int hold);

#endif
