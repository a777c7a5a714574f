/* The library that a runtime loads when INTEL_JIT_PROFILER64 names it. */
#include <errno.h>
#include <pthread.h>

#include "agents/collector/own_dumps.h"
#include "agents/collector/run.h"
#include "agents/intel/methods.h"

#pragma weak jitdump_has_own_dump

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jitwriter *writer;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* After the writer's own handlers, so that fork() takes our lock before the writer's. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

__attribute__((destructor)) static void flush_at_exit(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    methods_flush(writer);
    release_lock();
}

/* Appending turns code that was freed without a word into an error, and not a fault. */
static bool has_writer(void)
{
    if (writer)
        return true;
    struct jitwriter_options options = {
        .struct_size = sizeof options, .directory = run_folder(), .mode = JITWRITER_MODE_APPEND};
    return (options.directory || !*run_own_folder()) && jitwriter_open(&writer, &options) == 0;
}

static bool take_event(unsigned event, const void *data)
{
    /* The dump stays open: another library of the process may go on reporting. */
    if (event == INTEL_SHUTDOWN) {
        methods_flush(writer);
        return true;
    }
    if (!data || !has_writer())
        return false;
    const struct intel_load *load = data;
    const struct intel_load_v2 *load_v2 = data;
    switch (event) {
    case INTEL_LOAD:
        return methods_load(writer, load->method, load->code, load->file);
    case INTEL_LOAD_V2:
    case INTEL_LOAD_V3:
        return methods_load(writer, load_v2->method, load_v2->code, load_v2->file);
    case INTEL_INLINE_LOAD:
        return methods_inline(writer, data);
    case INTEL_UPDATE:
        return methods_update(writer, load->code.address);
    case INTEL_UPDATE_V2:
        return methods_update(writer, *(const void *const *)data);
    case INTEL_UNLOAD:
        return methods_unload(writer, *(const unsigned *)data);
    default:
        return false;
    }
}

unsigned Initialize(void)
{
    return 1;
}

int NotifyEvent(unsigned event, void *data)
{
    if (jitdump_has_own_dump && jitdump_has_own_dump(__builtin_return_address(0)))
        return 1;
    int before = errno;
    take_lock();
    bool is_taken = take_event(event, data);
    release_lock();
    errno = before;
    return is_taken;
}
