#include "record/standby/missing_waits.h"

#include "analysis/sources/live_process.h"
#include "base/number.h"

#define LOOK_EVERY_MS 50

void missing_waits_begin(struct missing_waits *waits, const struct child *command,
                         const char *folder)
{
    waits->outsiders = outsiders_begin((uint32_t)command->pid, folder);
    waits->outsiders.counts_unreadable = true;
}

/* One that was there only once may have been starting or ending, and has waited little. */
static uint32_t first_in_both(const pid_list *before, const pid_list *now)
{
    ARRAY_FOR_EACH(pid, now)
        ARRAY_FOR_EACH(earlier, before)
            if (*pid == *earlier)
                return *pid;
    return 0;
}

void missing_waits_watch(struct missing_waits *waits, struct child *command,
                         struct deadline deadline)
{
    pid_list before = {0};
    while (!waits->pid && deadline_milliseconds_left(deadline) &&
           !child_wait(command, (struct deadline){
                                    min_u64(deadline.time, deadline_in(LOOK_EVERY_MS).time)})) {
        pid_list now = {0};
        if (!outsiders_add_if_due(&waits->outsiders, &now))
            continue;
        waits->pid = first_in_both(&before, &now);
        waits->name = waits->pid ? live_process_name(waits->pid) : NULL;
        free(before.items);
        before = now;
    }
    free(before.items);
}

void missing_waits_tell(const struct missing_waits *waits, const struct record_request *request)
{
    if (waits->pid)
        request_tell(request, NEWS_WARNING,
                     "the profile lacks the waits of %s (pid %u) and any like it: the sampler "
                     "cannot stay in a static, Go, sandboxed or set-user-id program, or one with a "
                     "tight limit or a cleared environment",
                     waits->name, (unsigned)waits->pid);
}

void missing_waits_free(struct missing_waits *waits)
{
    outsiders_free(&waits->outsiders);
    free(waits->name);
}
