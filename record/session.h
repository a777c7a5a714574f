/* One run of `jitdump record`, from an empty folder to a raw recording with its dumps beside it. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "base/buffer.h"
#include "base/string_set.h"
#include "record/attach/running_target.h"
#include "record/child.h"
#include "record/coverage.h"
#include "record/perf.h"
#include "record/sampler.h"
#include "record/standby/missing_waits.h"

struct session {
    struct record_request *request;
    struct workspace workspace;
    struct environment for_runtimes; /* which the user is told of */
    struct environment for_recorder;
    struct child child; /* one of these two is the target */
    struct attachment attachment;
    struct buffer deleted_files; /* a table of their build-ids */
    struct perf_run perf;
    struct sampler_run sampler;
    struct missing_waits missing_waits;
    struct cpu_use cpu_use; /* the target's while it was sampled, once that is over */
    int hold;               /* keeps the sampler from writing while the recording is read */

    int status; /* the command's, as a shell would give it */
    bool has_sampled;
    bool has_recording; /* in the workspace, ready to inject */
    bool is_whole;
    struct string_set silences; /* why runtimes logged nothing */
};

/* Failures are told to the request's listener. Always close it afterwards. */
void session_record(struct session *session, struct record_request *request);
/* Tells what the runtimes' switches may have cost. It comes last, where the user will see it. */
void session_tell_costs(const struct session *session);
void session_close(struct session *session);

#endif
