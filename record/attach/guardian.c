#include "record/attach/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "analysis/dump_name.h"
#include "base/files/file.h"
#include "record/attach/own_logs.h"
#include "record/attach/ways.h"
#include "record/gather.h"

#define TEND_EVERY_MS 50

struct watch {
    struct visit visit;
    const struct workspace *workspace;
    const struct way_in *way; /* NULL unless it was tried */
    bool has_entered;
    struct own_logs own_logs;
};

/* Returns false if there is to be no recording. */
static bool enter(struct watch *watch)
{
    const struct record_request *request = watch->visit.request;
    const struct running *process = watch->visit.process;
    const struct runtime *runtime = runtime_of_running(process);
    const struct way_in *way = runtime ? way_in_of(runtime) : NULL;
    watch->own_logs = own_logs_open(process);
    if (way && way->is_logging ? way->is_logging(process) : watch->own_logs.list.count) {
        request_tell(request, NEWS_NOTE, "%s already logs its code, and is left alone",
                     process->label);
        return true;
    }
    if (!runtime || !(request->runtimes >> (runtime - runtimes) & 1))
        return true;
    if (!way) {
        request_tell(request, NEWS_NOTE, "%s: %s cannot begin to log its code while it runs. %s",
                     process->label, runtime->name, runtime->to_log);
        return true;
    }
    struct error error;
    enum entry entry = way->switch_on(&watch->visit, &error);
    watch->way = way;
    watch->has_entered = entry == ENTRY_MADE;
    if (entry == ENTRY_REFUSED)
        request_tell(request, NEWS_WARNING, "JIT code will have no names: %s", error.message);
    else if (entry == ENTRY_FAILED)
        request_tell(request, NEWS_ERROR, "%s", error.message);
    return entry != ENTRY_FAILED;
}

static void keep_dump(int fd, const char *name, const void *workspace)
{
    struct dump_name dump;
    if (dump_name_parse(name, &dump))
        gather_copy(workspace, fd, name);
}

static void await_dismissal(struct watch *watch, int channel)
{
    bool tends = watch->has_entered && watch->way->tend;
    while (poll(&(struct pollfd){channel, POLLIN, 0}, 1, tends ? TEND_EVERY_MS : -1) <= 0)
        if (tends)
            watch->way->tend(&watch->visit);
}

static void leave(struct watch *watch)
{
    struct visit *visit = &watch->visit;
    struct error error;
    foothold_end_lease(&visit->foothold);
    if (watch->has_entered && watch->way->switch_off && !running_has_ended(visit->process) &&
        !watch->way->switch_off(visit, &error) && !running_has_ended(visit->process))
        request_tell(visit->request, NEWS_WARNING, "logging is not off yet: %s", error.message);
    if (!watch->has_entered)
        own_logs_copy(&watch->own_logs, watch->workspace);
    own_logs_close(&watch->own_logs);
    if (watch->way && watch->way->take_dump)
        watch->way->take_dump(visit, watch->workspace);
    foothold_remove(&visit->foothold, keep_dump, watch->workspace);
    free(visit->state);
}

static _Noreturn void guard(struct watch *watch, int channel)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    /* Its mounts would go with the last process of its container. */
    int mounts = openat(watch->visit.process->proc, "ns/mnt", O_RDONLY | O_CLOEXEC);
    if (enter(watch) && send(channel, "", 1, MSG_NOSIGNAL) == 1)
        await_dismissal(watch, channel);
    leave(watch);
    close(mounts);
    _exit(0);
}

bool guardian_start(struct guardian *guardian, const struct running *process,
                    const struct record_request *request, const struct workspace *workspace)
{
    int ends[2];
    bool has_channel = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    pid_t pid = has_channel ? fork() : -1;
    if (pid == 0) {
        close(ends[0]);
        guard(&(struct watch){.visit = {.request = request, .process = process},
                              .workspace = workspace},
              ends[1]);
    }
    if (pid < 0) {
        request_tell(request, NEWS_ERROR, "cannot start a process: %s", strerror(errno));
        return false;
    }
    close(ends[1]);
    *guardian = (struct guardian){pid, ends[0]};
    return true;
}

bool guardian_has_entered(const struct guardian *guardian)
{
    char byte;
    return recv(guardian->channel, &byte, 1, 0) == 1;
}

void guardian_dismiss(const struct guardian *guardian)
{
    /* Later guardians have this end too. */
    shutdown(guardian->channel, SHUT_WR);
    close(guardian->channel);
}
