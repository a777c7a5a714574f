#include "record/standby/standby.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "base/number.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/linux/short_slices.h"
#include "libjitsampler/preload/lease.h"
#include "perfdata/sample.h"
#include "perfdata/sideband.h"
#include "record/deadline.h"
#include "record/standby/drain.h"
#include "record/standby/ledger.h"
#include "record/standby/outsiders.h"
#include "record/standby/pace.h"
#include "record/standby/stranger.h"
#include "record/stop_signals.h"

#define COPY_SIZE 65024u /* leaves room in a record for the registers and the state */
#define LOOK_EVERY_MS 10

struct standby {
    struct rings rings;
    struct drain drain;
    struct ledger ledger;
    struct pace pace;
    struct recording layout; /* only its event, by which samples are read */
    pid_list strangers;      /* pids that have samples, and of which the ledger knows nothing */
    struct spool spool;      /* of records as the sampler would write them */
    struct outsiders outsiders;
    uint64_t not_before;
    bool lost_news;
    int folder; /* the run's */
    int stop;
    pthread_t thread;
};

static struct perf_event_attr software_event(uint64_t which)
{
    return (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof(struct perf_event_attr),
                                    .config = which,
                                    .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .sample_id_all = 1,
                                    .use_clockid = 1,
                                    .clockid = CLOCK_MONOTONIC};
}

static struct perf_event_attr news_event(const struct record_request *request)
{
    struct perf_event_attr attr = software_event(PERF_COUNT_SW_DUMMY);
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
    /* perf's own unwinder finds a file's tables by its other mappings. */
    attr.mmap_data = request->call_graph == CALL_GRAPH_DWARF && !request_unwinds(request);
    return attr;
}

/* It has the sampler's fields but for the state. Its rate is capped, as every process pays. */
static struct perf_event_attr sample_event(const struct record_request *request, uint64_t weight)
{
    bool copies = request->call_graph == CALL_GRAPH_DWARF;
    struct perf_event_attr attr = software_event(PERF_COUNT_SW_CPU_CLOCK);
    attr.sample_period = min_u64(weight, SECOND / min_u64(request->frequency, DEFAULT_FREQUENCY));
    attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER |
                        (request->call_graph == CALL_GRAPH_NONE ? 0 : PERF_SAMPLE_CALLCHAIN) |
                        (copies ? PERF_SAMPLE_STACK_USER : 0);
    attr.sample_regs_user = stored_registers(copies);
    attr.sample_stack_user = copies ? COPY_SIZE : 0;
    attr.exclude_callchain_kernel = 1;
    attr.exclude_callchain_user = copies;
    return attr;
}

static bool keeps_sample(struct standby *standby, const struct sample *sample)
{
    if (!ledger_knows(&standby->ledger, sample->pid))
        *ARRAY_PUSH(&standby->strangers) = sample->pid;
    return sample->time >= standby->not_before &&
           pace_keeps(&standby->pace, sample->tid, sample->period);
}

static void append_sample(const struct standby *standby, const struct record *record,
                          struct buffer *out)
{
    size_t start = out->count;
    sample_append_trimmed(&standby->layout, record, out);
    buffer_patch(out, start + offsetof(struct perfdata_sample_start, period), standby->pace.weight,
                 sizeof(uint64_t));
    buffer_u64(out, PERFDATA_VM_STATE_ID(0));
    record_end(out, start);
}

/* It counts only those that would have been kept. */
static void append_loss(const struct standby *standby, const struct record *record,
                        const struct sample *about, struct buffer *out)
{
    uint64_t time = lost_event_count(record) * standby->layout.events.list.items->period;
    size_t start = record_begin(out, PERFDATA_LOST_SAMPLES, PERFDATA_MISC_USER);
    buffer_u64(out, (time + standby->pace.weight - 1) / standby->pace.weight);
    sample_append_trailer(&standby->layout, out, about->pid, about->tid, about->time);
    record_end(out, start);
}

static void spool_record(void *context, const struct record *record)
{
    struct standby *standby = context;
    bool is_sample = record->type == PERFDATA_SAMPLE;
    struct sample about;
    struct ticket ticket;
    (is_sample ? sample_parse_start : sample_parse_trailer)(&standby->layout, record, &about);
    if ((is_sample && !keeps_sample(standby, &about)) ||
        !ledger_enter(&standby->ledger, record, &about, &ticket))
        return;
    struct buffer *out = spool_add(&standby->spool, &standby->ledger, ticket);
    if (is_sample)
        append_sample(standby, record, out);
    else if (record->type == PERFDATA_LOST)
        append_loss(standby, record, &about, out);
    else
        buffer_bytes(out, record->bytes, record->size);
}

/* Just after a drain, what /proc says is true of the records that come next. */
static void adopt_strangers(struct standby *standby)
{
    struct buffer records = {0};
    while (standby->strangers.count) {
        uint32_t pid = standby->strangers.items[--standby->strangers.count];
        if (ledger_knows(&standby->ledger, pid))
            continue;
        records.count = 0;
        stranger_describe(pid, standby->drain.drained_to, &standby->layout, &records);
        ledger_adopt(&standby->ledger, pid, !records.count);
        struct cursor rest = cursor_over(records.items, records.count, false);
        for (struct record record; rest.left && record_frame(&rest, &record);)
            spool_record(standby, &record);
    }
    free(records.items);
}

static void take_turn(struct standby *standby)
{
    if (!drain_turn(&standby->drain)) {
        ledger_forget_the_living(&standby->ledger);
        standby->lost_news = true;
    }
    adopt_strangers(standby);
}

static bool start_when_wanted(struct standby *standby)
{
    while (faccessat(standby->folder, NOTE_STANDBY_WANTED, F_OK, 0) != 0 &&
           !outsider_is_running(&standby->outsiders))
        if (poll(&(struct pollfd){standby->stop, POLLIN, 0}, 1, LOOK_EVERY_MS) > 0)
            return false;
    bool has_started = rings_start(&standby->rings);
    unlinkat(standby->folder, NOTE_STANDBY_WAITS, 0);
    if (!has_started)
        return false;
    /* Those that run already are strangers, whose samples count only once they are adopted. */
    outsiders_add(&standby->outsiders, &standby->strangers);
    take_turn(standby);
    return true;
}

static void *follow(void *context)
{
    struct standby *standby = context;
    ask_for_short_slices();
    for (bool goes_on = standby->rings.has_mover || start_when_wanted(standby); goes_on;) {
        goes_on = rings_wait(&standby->rings);
        take_turn(standby);
    }
    return NULL;
}

static void release(struct standby *standby)
{
    unlinkat(standby->folder, NOTE_STANDBY_WAITS, 0);
    unlinkat(standby->folder, NOTE_STANDBY_WANTED, 0);
    spool_close(&standby->spool);
    if (standby->stop >= 0)
        close(standby->stop);
    rings_close(&standby->rings);
    drain_free(&standby->drain);
    ledger_free(&standby->ledger);
    pace_free(&standby->pace);
    recording_close(&standby->layout);
    outsiders_free(&standby->outsiders);
    free(standby->strangers.items);
    free(standby);
}

/* The command may need the user's allowance, so it is taken only once that is of use. */
static bool start_or_wait(struct standby *standby, pid_t child, const char *folder)
{
    if (standby->rings.are_mapped)
        return rings_start(&standby->rings);
    standby->outsiders = outsiders_begin((uint32_t)child, folder);
    return mknodat(standby->folder, NOTE_STANDBY_WAITS, S_IFREG | 0600, 0) == 0;
}

struct standby *standby_begin(const struct record_request *request, pid_t child, int lease,
                              const struct output_directory *folder)
{
    struct standby *standby = memory_zeroed(1, sizeof *standby);
    standby->folder = folder->fd;
    standby->pace = pace_begin(request->frequency);
    struct ring_events events = {news_event(request), sample_event(request, standby->pace.weight),
                                 request_unwinds(request)};
    standby->drain =
        (struct drain){.rings = &standby->rings, .take = spool_record, .context = standby};
    events_add(&standby->layout.events, cursor_over(&events.samples, sizeof events.samples, false),
               cursor_over("", 0, false));
    struct stat status = {0};
    fstat(lease, &status);
    standby->ledger.lease_tag = LEASE_TAG(status);
    standby->not_before = deadline_in(request->delay).time;
    standby->stop = eventfd(0, EFD_CLOEXEC);
    if (rings_open(&standby->rings, child, &events) &&
        rings_stop_at(&standby->rings, standby->stop) && spool_open(&standby->spool, folder->fd) &&
        start_or_wait(standby, child, folder->path) &&
        thread_start_without_signals(&standby->thread, follow, standby))
        return standby;
    release(standby);
    return NULL;
}

struct standby_losses standby_finish(struct standby *standby, const char *path, int recording)
{
    eventfd_write(standby->stop, 1);
    pthread_join(standby->thread, NULL);
    struct standby_losses losses = {0};
    if (recording >= 0)
        losses = merge_spool(&standby->ledger, &standby->spool, path, recording);
    losses.overflowed |= standby->lost_news;
    losses.lacked_memory = !standby->rings.are_mapped;
    release(standby);
    return losses;
}
