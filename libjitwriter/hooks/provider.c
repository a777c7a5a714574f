/*
 * libjithooks.so: the profiler hooks, as a dump. It replaces no return address, so it has no hook
 * to resolve one. A process that never calls a hook, such as a wrapper script, gets no dump.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "libjitwriter/hooks/symbols.h"
#include "libjitwriter/jithooks.h"
#include "libjitwriter/jitwriter.h"

#define EXPORTED __attribute__((visibility("default")))
#define ENTRIES_BETWEEN_CLOCK_READINGS 1024
#define COUNTS_IN_A_RECORD 128

EXPORTED jithooks_add_symbol_function jithooks_add_symbol;
EXPORTED jithooks_move_symbol_function jithooks_move_symbol;
EXPORTED jithooks_function_entry_function jithooks_function_entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jitwriter *writer;
static atomic_bool started, cannot_watch_forks;
static _Atomic time_t counts_logged_at;

static time_t seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The entries so far were the parent's. Untouched symbols stay shared with it. */
static void after_fork_in_child(void)
{
    for (struct symbol *symbol = symbols_newest(); symbol; symbol = symbol->older) {
        if (symbol->entries) {
            symbol->entries = 0;
            symbol->logged_entries = 0;
        }
    }
    release_lock();
}

/*
 * At load time, after libjitwriter's handlers and before the runtime's, so that fork() takes the
 * locks in the order in which a call of a hook does.
 */
__attribute__((constructor)) static void watch_forks(void)
{
    cannot_watch_forks = pthread_atfork(take_lock, release_lock, after_fork_in_child) != 0;
}

static void start(void)
{
    counts_logged_at = seconds();
    started = !cannot_watch_forks && jitwriter_open(&writer, NULL) == 0;
}

/* False if there is no dump to write to. Otherwise the lock is held. */
static bool enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (!started)
        return false;
    take_lock();
    return true;
}

/* Logs the counts that have changed. Those that cannot be logged now are tried again later. */
static void log_counts(void)
{
    struct jitwriter_entry_count counts[COUNTS_IN_A_RECORD];
    struct symbol *counted[COUNTS_IN_A_RECORD];
    for (struct symbol *symbol = symbols_newest(); symbol;) {
        size_t count = 0;
        for (; symbol && count < COUNTS_IN_A_RECORD; symbol = symbol->older) {
            uint64_t entries = atomic_load_explicit(&symbol->entries, memory_order_relaxed);
            if (entries != symbol->logged_entries) {
                counts[count] =
                    (struct jitwriter_entry_count){symbol->address, symbol->id, entries};
                counted[count++] = symbol;
            }
        }
        if (jitwriter_add_entry_counts(writer, counts, count) != 0)
            continue;
        for (size_t i = 0; i < count; i++)
            counted[i]->logged_entries = counts[i].entries;
    }
}

void jithooks_add_symbol(const void *code, size_t size, const char *name, size_t name_length)
{
    int saved_errno = errno;
    if (code && enter()) {
        char *terminated = name ? strndup(name, name_length) : NULL;
        /* Unlogged, the code would show under the name of what was there before. */
        struct jitwriter_function function = {.struct_size = sizeof function,
                                              .name = terminated && *terminated ? terminated
                                                                                : "unnamed",
                                              .code = code,
                                              .size = size};
        uint64_t id;
        jitwriter_add_function(writer, &function, &id);
        symbols_add((uintptr_t)code, id);
        release_lock();
        free(terminated);
    }
    errno = saved_errno;
}

void jithooks_move_symbol(const void *old_code, const void *new_code)
{
    int saved_errno = errno;
    if (old_code && new_code && enter()) {
        struct symbol *symbol = symbols_find((uintptr_t)old_code);
        if (symbol) {
            jitwriter_move(writer, symbol->id, new_code);
            symbols_place((uintptr_t)old_code, NULL);
        }
        symbols_place((uintptr_t)new_code, symbol);
        release_lock();
    }
    errno = saved_errno;
}

static struct symbol *find_or_add_unlogged(uintptr_t function)
{
    int saved_errno = errno;
    struct symbol *symbol = NULL;
    if (function && enter()) {
        symbol = symbols_find(function);
        if (!symbol)
            symbol = symbols_add(function, 0);
        release_lock();
    }
    errno = saved_errno;
    return symbol;
}

/* So that a process that is killed, or execs, loses only its last second. */
static void log_counts_each_second(void)
{
    int saved_errno = errno;
    time_t now = seconds();
    if (counts_logged_at != now && atomic_exchange(&counts_logged_at, now) != now && enter()) {
        log_counts();
        release_lock();
    }
    errno = saved_errno;
}

void jithooks_function_entry(uintptr_t function, uintptr_t return_address_location)
{
    (void)return_address_location;
    struct symbol *symbol = symbols_find(function);
    if (!symbol)
        symbol = find_or_add_unlogged(function);
    if (!symbol)
        return;
    uint64_t entries = atomic_fetch_add_explicit(&symbol->entries, 1, memory_order_relaxed);
    /* Also at 1, 2, 4 and so on, for a program that makes few calls. */
    if (entries % ENTRIES_BETWEEN_CLOCK_READINGS == 0 || (entries & (entries - 1)) == 0)
        log_counts_each_second();
}

/* Other threads may go on calling hooks. They then find a writer that is switched off. */
__attribute__((destructor)) static void finish(void)
{
    if (!started)
        return;
    /* exit() may come from a signal handler that interrupted a hook, so the wait has an end. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 2;
    if (pthread_mutex_timedlock(&lock, &deadline) != 0)
        return;
    log_counts();
    jitwriter_close(writer);
    writer = NULL;
    release_lock();
}
