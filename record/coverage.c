#include "record/coverage.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/number.h"
#include "perfdata/event_names.h"
#include "perfdata/sample.h"
#include "perfdata/survey.h"
#include "perfdata/unsampled.h"

#define USER_TIME_FIELD 14u /* counted from 1; the name is the second */

#define IN_THE_KERNEL "in the kernel, which perf was not allowed to sample"
#define BEYOND_PERF "in processes too brief for perf, or while it lost samples"
#define WITHOUT_ROOM "while there was no room to store samples"
#define IN_AN_OVERFLOW                                                                             \
    "while the kernel's buffers were full, or in system calls outside the sampler"
#define BEYOND_THE_STANDBY                                                                         \
    "as threads start and end, in set-user-id programs, or in system calls outside the sampler"
#define WITHOUT_MEMORY                                                                             \
    "outside the sampler, with too little locked memory (ulimit -l) to sample there"
#define BEYOND_THE_SAMPLER                                                                         \
    "in static, Go, sandboxed or set-user-id programs, with a cleared environment, or as "         \
    "processes start and end"

struct tally {
    struct recording recording;
    uint64_t time; /* that running threads' samples stand for */
};

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

struct cpu_use cpu_use_of_children(struct cpu_use before)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (struct cpu_use){.user = nanoseconds(usage.ru_utime) - before.user,
                            .kernel = nanoseconds(usage.ru_stime) - before.kernel};
}

void cpu_use_add_status(struct cpu_use *sum, const char *status)
{
    const char *rest = strrchr(status, ')');
    for (unsigned field = 2; rest && field < USER_TIME_FIELD; field++)
        rest = strchr(rest + 1, ' ');
    if (!rest)
        return;
    uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    char *next;
    sum->user += strtoull(rest, &next, 10) * tick;
    sum->kernel += strtoull(next, NULL, 10) * tick;
}

static const char *add_sample(void *context, const struct record *record)
{
    struct tally *tally = context;
    struct sample sample;
    if (record->type != PERFDATA_SAMPLE ||
        !sample_parse_start(&tally->recording, record, &sample) || sample.event != 0)
        return NULL;
    struct cursor state = record->body;
    cursor_take(&state, state.left - sizeof(uint64_t));
    if (!event_counts_wall_time(tally->recording.events.list.items, false) ||
        cursor_u64(&state) != PERFDATA_VM_STATE_ID(PERFDATA_STATE_WAITING))
        tally->time += sample.period;
    return NULL;
}

static const char *samplers_cause(const struct sampler_run *sampler)
{
    return sampler->lacked_room             ? WITHOUT_ROOM
           : sampler->standby_overflowed    ? IN_AN_OVERFLOW
           : sampler->standby_lacked_memory ? WITHOUT_MEMORY
           : sampler->had_standby           ? BEYOND_THE_STANDBY
                                            : BEYOND_THE_SAMPLER;
}

static struct unsampled compare(const struct record_request *request, const struct tally *tally,
                                struct cpu_use used)
{
    const struct event *event = tally->recording.events.list.items;
    bool lacks_kernel = !request->uses_sampler && event_excludes_kernel(event, false);
    /* perf's own choice is the CPU's cycles, which are as good as time. */
    if (!event_is_clock(event))
        return (struct unsampled){lacks_kernel && !request->perf_options.count ? used.kernel : 0,
                                  used.user, IN_THE_KERNEL};
    uint64_t known = tally->time + used.by_sampler;
    uint64_t all = used.user + used.kernel;
    return (struct unsampled){all - min_u64(all, known), tally->time,
                              lacks_kernel ? IN_THE_KERNEL : BEYOND_PERF};
}

/* The recording's faults are for the injector to tell. */
static struct unsampled measure(const struct record_request *request, const char *path,
                                struct cpu_use used)
{
    struct tally tally = {0};
    struct warnings ignored = {0};
    struct error error;
    struct unsampled found = {0};
    if (recording_open(&tally.recording, path, 0, &ignored, &error) &&
        recording_survey(&tally.recording, add_sample, &tally, &ignored, &error))
        found = compare(request, &tally, used);
    recording_close(&tally.recording);
    warnings_free(&ignored);
    return found;
}

void coverage_check(const struct record_request *request, const struct sampler_run *sampler,
                    const char *path, struct cpu_use used)
{
    /* Any option but one event may leave time out on purpose. */
    size_t words = request->perf_options.count;
    if (words && !request->uses_sampler &&
        !(words == 2 && strcmp(request->perf_options.items[0], "-e") == 0))
        return;
    struct unsampled found = measure(request, path, used);
    if (!found.sampled_time && !found.missed_time)
        return;
    if (request->uses_sampler)
        found.cause = samplers_cause(sampler);
    bool is_notable = unsampled_is_notable(found);
    if (is_notable)
        request_tell(
            request, NEWS_NOTE, "%.2f s of CPU time (%.0f%%) was not sampled: it was spent %s",
            (double)found.missed_time / 1e9,
            percent_of(found.missed_time, found.missed_time + found.sampled_time), found.cause);
    /* A comparison needs to know that little was missed, too. */
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if ((fd < 0 || !unsampled_store(fd, found)) && is_notable)
        request_tell(request, NEWS_WARNING,
                     "%s: cannot add that to it, so reports will not show it", path);
    if (fd >= 0)
        close(fd);
}
