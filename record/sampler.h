/* libjitsampler, preloaded into the command. */
#ifndef RECORD_SAMPLER_H
#define RECORD_SAMPLER_H

#include "base/error.h"
#include "record/environment.h"
#include "record/request.h"
#include "record/workspace.h"

#define SAMPLER_MAX_FREQUENCY 20000u

bool sampler_switch_on(const struct record_request *request, const struct workspace *workspace,
                       struct environment *environment, struct error *error);

/*
 * Keeps processes that outlive the command from writing while the recording is read. Returns a
 * descriptor to close afterwards, or -1 if no process was sampled.
 */
int sampler_hold_recording(const struct workspace *workspace);

#endif
