#include "record/stack_watch.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "analysis/runtimes.h"
#include "base/files/file.h"
#include "perfdata/growing.h"
#include "perfdata/sideband.h"
#include "record/collector.h"
#include "record/frameless_code.h"
#include "record/perf_control.h"
#include "record/stop_signals.h"

#define LOOK_EVERY_MS 10
/* Fewer cut chains than either leave every total within the noise of sampling. */
#define NOTABLE_COUNT 4u
#define NOTABLE_PERCENT 2u
/* Nearly every program spends a little in code without frames, and much as it starts. */
#define SAMPLES_OF_A_START 60u
#define NOTABLE_FRAMELESS_COUNT 30u
#define NOTABLE_FRAMELESS_PERCENT 10u
/* Much less is too much if it is all taken from one function's total. */
#define NOTABLE_SITE_COUNT 60u
#define NOTABLE_SITE_PERCENT 3u
/* Its header, id, address, thread, time and period; the chain's length, and one context. */
#define WORDS_BESIDE_FRAMES 8u

static size_t size_of_longest_sample(void)
{
    char text[16] = "";
    int setting = open("/proc/sys/kernel/perf_event_max_stack", O_RDONLY | O_CLOEXEC);
    if (read(setting, text, sizeof text - 1) <= 0)
        strcpy(text, "127");
    close(setting);
    return (strtoul(text, NULL, 10) + WORDS_BESIDE_FRAMES) * sizeof(uint64_t);
}

/* A .NET program, for one, has a name of its own and loads its runtime later. */
static bool maps_runtime_in_need(const struct record *record)
{
    struct mmap_event mapping;
    if (record->type != PERFDATA_MMAP2 || !mmap_event_parse(record, &mapping))
        return false;
    const struct runtime *runtime = runtime_of_file_name(path_base(mapping.path));
    return runtime && runtime->needs_copied_stacks;
}

static bool is_notable(uint64_t part, uint64_t samples, unsigned count, unsigned percent)
{
    return part >= count && part * 100 >= samples * percent;
}

/* False once perf has ended. */
static bool pause_between_looks(const struct stack_watch *watch)
{
    return poll(&(struct pollfd){watch->control, POLLIN, 0}, 1, LOOK_EVERY_MS) <= 0;
}

/* Any command makes perf write out what it holds. */
static bool wait_for_need(const struct stack_watch *watch)
{
    struct growing *recording = growing_open(watch->workspace->recording);
    size_t longest = size_of_longest_sample();
    uint64_t samples = 0;
    uint64_t cut = 0;
    uint64_t frameless_at_start = 0;
    struct frameless_code frameless = {0};
    bool is_needed = false;
    while (!is_needed && perf_ask(watch->control, "ping\n", -1) && pause_between_looks(watch)) {
        for (struct record record; growing_next(recording, &record);) {
            samples += record.type == PERFDATA_SAMPLE;
            cut += record.type == PERFDATA_SAMPLE && record.size >= longest;
            frameless_code_count(&frameless, &record);
            if (samples <= SAMPLES_OF_A_START)
                frameless_at_start = frameless.samples;
            is_needed |= maps_runtime_in_need(&record);
        }
        is_needed |= collector_wants_copied_stacks(watch->workspace) ||
                     is_notable(cut, samples, NOTABLE_COUNT, NOTABLE_PERCENT) ||
                     is_notable(frameless.samples - frameless_at_start, samples,
                                NOTABLE_FRAMELESS_COUNT, NOTABLE_FRAMELESS_PERCENT) ||
                     is_notable(frameless.most_at_one_site, samples, NOTABLE_SITE_COUNT,
                                NOTABLE_SITE_PERCENT);
    }
    frameless_code_free(&frameless);
    growing_close(recording);
    return is_needed;
}

static void *watch_stacks(void *context)
{
    struct stack_watch *watch = context;
    if (watch->began_among_threads)
        perf_repeat_switch(watch->control, "enable chains\n");
    watch->has_switched = wait_for_need(watch);
    /* Sent together, so that perf does not wait for us with both events on. */
    if (watch->has_switched && perf_ask(watch->control, "enable copies\ndisable chains\n", -1) &&
        perf_await_answer(watch->control, -1) &&
        perf_repeat_switch(watch->control, "enable copies\n"))
        perf_ask(watch->control, "disable chains\n", -1);
    return NULL;
}

bool stack_watch_begin(struct stack_watch *watch, int control, const struct workspace *workspace,
                       bool among_threads)
{
    *watch = (struct stack_watch){
        .workspace = workspace, .control = control, .began_among_threads = among_threads};
    bool has_begun = thread_start_without_signals(&watch->thread, watch_stacks, watch);
    if (!has_begun)
        watch->workspace = NULL;
    return has_begun;
}

void stack_watch_end(struct stack_watch *watch)
{
    if (!watch->workspace)
        return;
    pthread_join(watch->thread, NULL);
    watch->workspace = NULL;
}
