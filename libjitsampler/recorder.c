#include "libjitsampler/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "libjitsampler/core.h"
#include "libjitsampler/long_waits.h"
#include "libjitsampler/mappings.h"
#include "libjitsampler/recording.h"
#include "libjitsampler/records.h"

#ifndef EDQUOT
#define EDQUOT (-1) /* Windows has none */
#endif

#define LONGEST_PAUSE (50 * MILLISECOND)
#define SHORTEST_PAUSE (2 * MILLISECOND)
#define ROUND_LENGTH SECOND
#define FLUSH_TIMEOUT (5 * SECOND)
#define CLAIM_TIMEOUT (2 * SECOND)
/* Scans are spaced by this multiple of what the last one took, up to a limit. */
#define SCAN_SPACING 40u
#define LONGEST_SCAN_GAP (500 * MILLISECOND)

struct jsmp_recorder {
    jitsampler *sampler;
    struct jsmp_worker *worker;
    struct jsmp_event *wake;
    struct jsmp_event *started;
    struct jsmp_event *flushed;
    atomic_uint flushes_asked;
    atomic_uint flushes_done;
    atomic_bool stopping;
    atomic_bool has_ended;
    atomic_int error; /* of the last attempt to write */

    /* The rest is the worker's. */
    const struct jitsampler_options *options; /* until `started` is set */
    struct jsmp_recording recording;
    struct jsmp_mappings mappings;
    struct jsmp_long_waits long_waits;
    uint64_t start_time;
    bool tells_origin;
    bool has_introduced_process;
    size_t lost_written;
    size_t head_at_scan;
    uint64_t scan_took;
    uint64_t next_scan;
    uint64_t next_round;
};

static struct trailer process_at(const struct jsmp_recorder *recorder, uint64_t time)
{
    return (struct trailer){recorder->sampler->process_id, recorder->sampler->process_id, time};
}

static void add_state_names(struct jsmp_recorder *recorder, uint64_t time)
{
    static const char *const usual[] = {"running", "compiling", "collecting", "external", "idle"};
    const struct jitsampler_options *options = recorder->options;
    for (unsigned state = 0; state <= STATE_UNKNOWN; state++) {
        struct state_record record = {
            .cgroup = {record_header(PERFDATA_CGROUP, sizeof record), PERFDATA_VM_STATE_ID(state)},
            .trailer = process_at(recorder, time),
        };
        if (state < options->state_name_count && options->state_names[state])
            jsmp_copy_name(record.name, sizeof record.name, options->state_names[state]);
        else if (state < sizeof usual / sizeof *usual)
            jsmp_copy_name(record.name, sizeof record.name, usual[state]);
        else if (state == STATE_UNKNOWN)
            jsmp_copy_name(record.name, sizeof record.name, "unknown");
        else
            snprintf(record.name, sizeof record.name, "state-%u", state);
        jsmp_recording_add(&recorder->recording, &record, sizeof record);
    }
}

/* In a shared file, a forked process inherits its parent's code, and one that ran exec loses it. */
static void add_process(struct jsmp_recorder *recorder, uint64_t time)
{
    struct comm_record comm = comm_record(process_at(recorder, time));
    jsmp_copy_name(comm.name, sizeof comm.name, "unnamed");
    jsmp_process_name(comm.name);
    if (recorder->tells_origin) {
        struct task_record fork = task_record(
            PERFDATA_FORK, process_at(recorder, jsmp_origin.fork_time), jsmp_origin.forked_from);
        if (jsmp_origin.forked_from)
            jsmp_recording_add(&recorder->recording, &fork, sizeof fork);
        else
            comm.header.misc |= PERFDATA_MISC_COMM_EXEC;
    }
    jsmp_recording_add(&recorder->recording, &comm, sizeof comm);
}

static void add_lost(struct jsmp_recorder *recorder, size_t lost)
{
    struct lost_record record = {
        record_header(PERFDATA_LOST_SAMPLES, sizeof record),
        lost - recorder->lost_written,
        process_at(recorder, jsmp_now()),
    };
    if (record.count)
        jsmp_recording_add(&recorder->recording, &record, sizeof record);
}

/*
 * A round lets readers sort the file piece by piece. It promises that nothing older than the round
 * before will follow, which holds just after a scan, and never for other processes' records.
 */
static void add_round(struct jsmp_recorder *recorder, uint64_t now)
{
    struct perfdata_record_header round = {PERFDATA_FINISHED_ROUND, 0, sizeof round};
    if (recorder->sampler->flags & JITSAMPLER_APPEND || now < recorder->next_round)
        return;
    jsmp_recording_add(&recorder->recording, &round, sizeof round);
    recorder->next_round = jsmp_now() + ROUND_LENGTH;
}

static void add_queued(void *recording, const void *record, size_t size)
{
    uint32_t type = ((const struct perfdata_record_header *)record)->type;
    if (type == PERFDATA_FORK && jsmp_supervisor)
        jsmp_supervisor->note_thread(((const struct perfdata_task *)record)->tid);
    if (type != LONGER_WAIT)
        jsmp_recording_add(recording, record, size);
}

static int begin_patiently(struct jsmp_recorder *recorder)
{
    uint64_t deadline = jsmp_now() + CLAIM_TIMEOUT;
    int result;
    while ((result = jsmp_recording_begin(&recorder->recording)) == -EBUSY && jsmp_now() < deadline)
        jsmp_event_wait(recorder->wake, jsmp_now() + 200 * MICROSECOND);
    return result;
}

/*
 * The head is read before the scan, so that the scan sees the code of every sample it covers.
 * Nothing counts as written until the commit succeeds, so a failure is simply tried again.
 */
static int write_news(struct jsmp_recorder *recorder, bool thorough)
{
    struct jsmp_ring *ring = &recorder->sampler->ring;
    size_t head = atomic_load(&ring->head);
    uint64_t now = jsmp_now();
    thorough |= !recorder->has_introduced_process;
    bool scan = thorough || (head != recorder->head_at_scan && now >= recorder->next_scan);
    if (!scan && head == atomic_load(&ring->tail) &&
        recorder->lost_written == atomic_load(&recorder->sampler->lost))
        return 0;
    if (scan) {
        scan = jsmp_mappings_scan(&recorder->mappings, now,
                                  recorder->sampler->flags & JITSAMPLER_COPY_STACKS);
        /* A single slow scan only means that we lost our CPU meanwhile. */
        uint64_t took = jsmp_now() - now;
        uint64_t gap = SCAN_SPACING * (took < recorder->scan_took ? took : recorder->scan_took);
        recorder->scan_took = took;
        recorder->next_scan = now + (gap < LONGEST_SCAN_GAP ? gap : LONGEST_SCAN_GAP);
    }
    int result = begin_patiently(recorder);
    if (result)
        return result;
    if (recorder->options && jsmp_recording_is_empty(&recorder->recording))
        add_state_names(recorder, recorder->start_time);
    if (!recorder->has_introduced_process)
        add_process(recorder, recorder->start_time);
    if (scan)
        jsmp_mappings_announce(&recorder->mappings, &recorder->recording);
    recorder->long_waits.file = recorder->recording.file;
    recorder->long_waits.position = jsmp_recording_position(&recorder->recording);
    size_t end = jsmp_ring_read(ring, head, add_queued, &recorder->recording);
    size_t lost = atomic_load(&recorder->sampler->lost);
    add_lost(recorder, lost);
    if (scan)
        add_round(recorder, now);
    if (jsmp_supervisor)
        jsmp_supervisor->note_storing(jsmp_now() - now);
    result = jsmp_recording_commit(&recorder->recording);
    if (result)
        return result;
    if (jsmp_watcher)
        jsmp_ring_read(ring, end, jsmp_long_waits_follow, &recorder->long_waits);
    jsmp_ring_release(ring, end);
    recorder->has_introduced_process = true;
    recorder->lost_written = lost;
    if (scan) {
        jsmp_mappings_accept(&recorder->mappings);
        recorder->head_at_scan = head;
    }
    return 0;
}

static bool is_lack_of_room(int result)
{
    return result == -ENOSPC || result == -EDQUOT || result == -EFBIG;
}

static int try_writing(struct jsmp_recorder *recorder, bool thorough)
{
    int result = write_news(recorder, thorough);
    if (is_lack_of_room(result) && jsmp_supervisor)
        jsmp_supervisor->note_lack_of_room();
    return result;
}

/* A process that joins a recording while the disk is full is sampled all the same. */
static int write_beginning(struct jsmp_recorder *recorder)
{
    if (jsmp_supervisor && !jsmp_supervisor->begin())
        return -ECANCELED;
    int result = jsmp_recording_open(&recorder->recording, recorder->sampler);
    if (result)
        return result;
    recorder->start_time = jsmp_now();
    recorder->tells_origin = recorder->sampler->flags & JITSAMPLER_APPEND && !jsmp_origin.told;
    result = try_writing(recorder, true);
    recorder->options = NULL;
    if (is_lack_of_room(result) && !jsmp_recording_is_empty(&recorder->recording))
        result = 0;
    jsmp_origin.told |= recorder->tells_origin && !result;
    return result;
}

/* Aims to find the ring at most a quarter full. */
static uint64_t next_pause(struct jsmp_ring *ring, uint64_t pause)
{
    size_t used = atomic_load(&ring->head) - atomic_load(&ring->tail);
    if (used > ring->size / 4)
        return pause / 2 > SHORTEST_PAUSE ? pause / 2 : SHORTEST_PAUSE;
    if (used < ring->size / 8)
        return pause * 2 < LONGEST_PAUSE ? pause * 2 : LONGEST_PAUSE;
    return pause;
}

static void keep_writing(struct jsmp_recorder *recorder)
{
    uint64_t pause = 3 * SHORTEST_PAUSE;
    for (bool last = false; !last;) {
        unsigned done = atomic_load(&recorder->flushes_done);
        if (!atomic_load(&recorder->stopping) && done == atomic_load(&recorder->flushes_asked))
            jsmp_event_wait(recorder->wake, jsmp_now() + pause);
        last = atomic_load(&recorder->stopping);
        unsigned asked = atomic_load(&recorder->flushes_asked);
        pause = next_pause(&recorder->sampler->ring, pause);
        if (jsmp_supervisor && !jsmp_supervisor->wants_more()) {
            atomic_store(&recorder->has_ended, true);
            jsmp_change_period(recorder->sampler, 0);
            return;
        }
        int result = try_writing(recorder, last || asked != done);
        if (result)
            pause = LONGEST_PAUSE;
        if (result == -EBUSY && !last)
            continue;
        atomic_store(&recorder->error, result);
        atomic_store(&recorder->flushes_done, asked);
        if (asked != done)
            jsmp_event_set(recorder->flushed);
    }
}

static void run_recorder(void *argument)
{
    struct jsmp_recorder *recorder = argument;
    jsmp_worker_settle_in("jitsampler-file", false);
    int result = write_beginning(recorder);
    atomic_store(&recorder->error, result);
    jsmp_event_set(recorder->started);
    if (!result)
        keep_writing(recorder);
    jsmp_long_waits_free(&recorder->long_waits);
    jsmp_mappings_free(&recorder->mappings);
    jsmp_recording_close(&recorder->recording);
    if (jsmp_supervisor)
        jsmp_supervisor->end();
}

static int explain(int code)
{
    switch (-code) {
    case 0:
        return 0;
    case EINVAL:
        return jsmp_fail(code,
                         "the path is not a regular file, or holds another kind of recording");
    case ENOENT:
    case ENOTDIR:
        return jsmp_fail(code, "the recording's directory does not exist; create it");
    case EACCES:
    case EPERM:
    case EROFS:
        return jsmp_fail(code, "the recording may not be written there; choose another path");
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return jsmp_fail(code, "the recording cannot grow; free some space or raise the limit");
    case EBUSY:
        return jsmp_fail(code, "another process has kept the recording locked; is it stopped?");
    case EBADF:
        return jsmp_fail(code, "the program closed the recording's file descriptor");
    default:
        return jsmp_fail(code, "cannot write the recording; the error number says why");
    }
}

static void free_recorder(struct jsmp_recorder *recorder)
{
    jsmp_event_destroy(recorder->wake);
    jsmp_event_destroy(recorder->started);
    jsmp_event_destroy(recorder->flushed);
    free(recorder);
}

int jsmp_recorder_start(jitsampler *sampler, const struct jitsampler_options *options)
{
    struct jsmp_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return jsmp_fail(-ENOMEM, "out of memory");
    recorder->sampler = sampler;
    recorder->options = options;
    recorder->wake = jsmp_event_create();
    recorder->started = jsmp_event_create();
    recorder->flushed = jsmp_event_create();
    int result = recorder->wake && recorder->started && recorder->flushed
                     ? jsmp_worker_start(&recorder->worker, run_recorder, recorder)
                     : -ENOMEM;
    if (result) {
        free_recorder(recorder);
        return jsmp_fail(result, NO_WORKER_REASON);
    }
    jsmp_event_wait(recorder->started, NEVER);
    if (atomic_load(&recorder->error))
        return jsmp_recorder_stop(recorder);
    sampler->recorder = recorder;
    return 0;
}

int jsmp_recorder_flush(struct jsmp_recorder *recorder)
{
    unsigned ticket = atomic_fetch_add(&recorder->flushes_asked, 1) + 1;
    uint64_t deadline = jsmp_now() + FLUSH_TIMEOUT;
    jsmp_event_set(recorder->wake);
    while ((int)(atomic_load(&recorder->flushes_done) - ticket) < 0) {
        uint64_t now = jsmp_now();
        if (atomic_load(&recorder->has_ended))
            return -ECANCELED;
        if (now > deadline)
            return jsmp_fail(-ETIMEDOUT, "the recording's disk, or a process sharing it, is stuck");
        /* The event ends only one wait, and several threads may be flushing. */
        jsmp_event_wait(recorder->flushed, now + SHORTEST_PAUSE);
    }
    return explain(atomic_load(&recorder->error));
}

int jsmp_recorder_stop(struct jsmp_recorder *recorder)
{
    atomic_store(&recorder->stopping, true);
    jsmp_event_set(recorder->wake);
    jsmp_worker_join(recorder->worker);
    int result = atomic_load(&recorder->error);
    free_recorder(recorder);
    return explain(result);
}
