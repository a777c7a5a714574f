/*
 * libiberty reads the names. A short symbol can make it print or loop for ever, so this file bounds
 * it. Calling any other function of that library may change what LICENSE.libiberty must say.
 */
#include "native/demangle.h"

#include <ctype.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#if __has_include(<libiberty/demangle.h>) /* where Debian puts it */
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "base/text.h"
#include "native/warning_kinds.h"

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

#define LONGEST_CXX_SYMBOL 1024u /* libiberty's own limit, which bounds its stack */
#define LONGEST_NAME 65536u
/* A real name takes microseconds. The second limit keeps a file full of slow ones quick. */
#define TICK_NANOSECONDS 5000000
#define MOST_TICKS 20
#define MOST_TICKS_AFTER_SLOW_NAME 1

static const char time_limit[] = "0.1 s of CPU time";

struct job {
    char *symbol; /* a copy */
    size_t length;
    bool is_v0; /* Rust's newer scheme; the older one takes time in step with its length */
    struct buffer name;
    const char *volatile limit; /* the one that was passed */
    volatile sig_atomic_t may_jump;
    volatile sig_atomic_t has_met_tick, ticks_left;
    sigjmp_buf way_out;
};

static _Thread_local struct job *volatile timed_job;

/* The C++ reader holds nothing, so we jump out. Rust's allocates, so it loses its input instead. */
static void give_up(struct job *job, const char *limit)
{
    job->limit = limit;
    if (job->may_jump)
        siglongjmp(job->way_out, 1);
    if (job->is_v0)
        memset(job->symbol, 0, job->length);
}

/* The first tick may come at any time in a job, so only later ones count. */
static void on_tick(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)context;
    struct job *job = timed_job;
    if (!job)
        return;
    if (job->has_met_tick && job->ticks_left > 0)
        job->ticks_left -= 1 + (info->si_code == SI_TIMER ? info->si_overrun : 0);
    job->has_met_tick = true;
    if (job->ticks_left <= 0)
        give_up(job, time_limit);
}

/* It runs on between names: a timer for each would cost more than reading it does. */
static void start_timer(struct demangler *demangler)
{
    struct sigaction action = {.sa_sigaction = on_tick,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
    sigaction(SIGVTALRM, &action, NULL);
    sigaddset(&action.sa_mask, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM};
    event.sigev_notify_thread_id = gettid();
    demangler->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &demangler->timer) == 0;
    struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};
    if (demangler->has_timer)
        timer_settime(demangler->timer, 0, &(struct itimerspec){tick, tick}, NULL);
}

void demangler_free(struct demangler *demangler)
{
    if (demangler->has_timer)
        timer_delete(demangler->timer);
    demangler->has_timer = false;
}

/* The name's buffer never grows, since a jump must not interrupt an allocation. */
static void add_piece(const char *text, size_t length, void *context)
{
    struct job *job = context;
    struct buffer *name = &job->name;
    /* libiberty starts one digit late in a Rust constant of more than 64 bits. */
    if ((uintptr_t)text - (uintptr_t)job->symbol < job->length && length &&
        text[length - 1] == '_' && name->count >= 2 &&
        memcmp(name->items + name->count - 2, "0x", 2) == 0)
        text--;
    if (name->count + length > LONGEST_NAME)
        give_up(job, "64 KiB");
    else
        buffer_bytes(name, text, length);
}

static bool read_cxx(struct job *job)
{
    /* Parameters come last and are not read. A cut before template arguments would hide them. */
    bool keeps_parameters = strchr("TG", job->symbol[2]); /* a thunk or a guard */
    if (job->length > LONGEST_CXX_SYMBOL && !keeps_parameters) {
        size_t end = LONGEST_CXX_SYMBOL;
        while (job->symbol[end] == 'I' || job->symbol[end] == 'B')
            end--;
        job->symbol[end] = 0;
    }
    job->name.count = 0;
    if (sigsetjmp(job->way_out, 0)) {
        job->may_jump = false;
        return false;
    }
    job->may_jump = true;
    bool is_read =
        !job->limit && cplus_demangle_v3_callback(job->symbol, DMGL_NO_OPTS, add_piece, job);
    job->may_jump = false;
    if (!is_read && !job->limit && job->length > LONGEST_CXX_SYMBOL)
        job->limit = "1024 bytes";
    return is_read;
}

/*
 * Nothing stops libiberty while it counts the lifetimes of a `for<...>`, which are a G and a
 * number. So whatever looks like a large count is first spoilt. If the symbol still reads, it was
 * none.
 */
static bool read_rust(struct job *job, const char *symbol)
{
    bool is_spoilt = false;
    for (char *at = job->symbol; job->is_v0 && (at = strchr(at, 'G')); at++)
        if (strchr("FD", at[-1]) && isalnum((unsigned char)at[1]) &&
            isalnum((unsigned char)at[2])) {
            *at = 'g';
            is_spoilt = true;
        }
    bool is_read = rust_demangle_callback(job->symbol, DMGL_NO_OPTS, add_piece, job);
    if (!is_read || !is_spoilt || job->limit)
        return is_read;
    job->name.count = 0;
    memcpy(job->symbol, symbol, job->length);
    return rust_demangle_callback(job->symbol, DMGL_NO_OPTS, add_piece, job);
}

/* Appends what an escape such as $LT$ or $u20$ stands for. Returns its length, or 0. */
static size_t add_escape(struct buffer *out, const char *text)
{
    static const char *const escapes[] = {"@$SP$", "*$BP$", "&$RF$", "<$LT$",
                                          ">$GT$", "($LP$", ")$RP$", ",$C$"};
    for (size_t i = 0; i < LENGTH_OF(escapes); i++)
        if (text_starts_with(text, escapes[i] + 1)) {
            buffer_u8(out, (uint8_t)*escapes[i]);
            return strlen(escapes[i] + 1);
        }
    if (!text_starts_with(text, "$u") || !isxdigit((unsigned char)text[2]))
        return 0;
    char *end;
    unsigned long code = strtoul(text + 2, &end, 16);
    if (*end != '$' || code > UINT32_MAX || !text_append_character(out, (uint32_t)code))
        return 0;
    return (size_t)(end + 1 - text);
}

/* In Rust's older scheme, libiberty stops undoing escapes at a character beyond ASCII. */
static char *without_escapes(const char *name)
{
    struct buffer out = {0};
    for (size_t taken; *name; name += taken ? taken : 1) {
        taken = *name == '$' ? add_escape(&out, name) : text_starts_with(name, "..") ? 2 : 0;
        if (!taken)
            buffer_u8(&out, (uint8_t)*name);
        else if (*name == '.')
            buffer_bytes(&out, "::", 2);
    }
    buffer_u8(&out, 0);
    return (char *)out.items;
}

char *demangle(struct demangler *demangler, const char *symbol, struct warnings *warnings)
{
    bool is_v0 = text_starts_with(symbol, "_R");
    if (!is_v0 && !text_starts_with(symbol, "_Z"))
        return NULL;
    uint8_t text[LONGEST_NAME + 1];
    struct job job = {.symbol = string_copy(symbol),
                      .length = is_v0 ? strcspn(symbol, ".$") : strlen(symbol),
                      .is_v0 = is_v0,
                      .name = {.items = text, .capacity = sizeof text}};
    job.symbol[job.length] = 0;

    job.ticks_left = demangler->has_met_slow_name ? MOST_TICKS_AFTER_SLOW_NAME : MOST_TICKS;
    if (!demangler->has_timer)
        start_timer(demangler);
    timed_job = &job;
    bool is_rust = read_rust(&job, symbol);
    bool is_read = is_rust || (!is_v0 && read_cxx(&job));
    timed_job = NULL;
    free(job.symbol);

    demangler->has_met_slow_name |= job.limit == time_limit;
    if (job.limit)
        warnings_add(warnings, &warning_huge_mangled_name, NULL, NO_OFFSET,
                     "'%.200s' is past the limit of %s", symbol, job.limit);
    if (job.limit || !is_read || !job.name.count)
        return NULL;
    text[job.name.count] = 0;
    return is_rust && !is_v0 ? without_escapes((char *)text) : string_copy((char *)text);
}
