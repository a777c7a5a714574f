#include "record/perf_control.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "analysis/sources/live_process.h"
#include "base/number.h"

#define LOOK_EVERY_MS 500
#define LONGEST_THREAD_BIRTH_MS 10
#define IDLE_LOOKS_WHEN_STUCK 3u

/* The CPU time of a process group. It is 0 unless all its members are asleep. */
static uint64_t time_while_asleep(pid_t group)
{
    DIR *processes = opendir("/proc");
    uint64_t sum = 0;
    bool is_asleep = true;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        clockid_t clock;
        struct timespec used;
        if (pid <= 0 || getpgid(pid) != group || clock_getcpuclockid(pid, &clock) != 0 ||
            clock_gettime(clock, &used) != 0)
            continue;
        sum += (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
        is_asleep &= live_process_is_asleep((uint32_t)pid);
    }
    if (processes)
        closedir(processes);
    return is_asleep ? sum : 0;
}

/*
 * A perf that fails late in its start, as when a thread ends, waits for its workload to exit. That
 * has perf's own handler for SIGTERM, and still waits for perf.
 */
void perf_await_start(pid_t perf, int channel)
{
    uint64_t last = 0;
    unsigned idle_looks = 0;
    while (poll(&(struct pollfd){channel, POLLIN, 0}, 1, LOOK_EVERY_MS) <= 0) {
        uint64_t used = time_while_asleep(perf);
        idle_looks = used && used == last ? idle_looks + 1 : 0;
        last = used;
        if (idle_looks == IDLE_LOOKS_WHEN_STUCK)
            kill(-perf, SIGKILL);
    }
}

bool perf_await_answer(int control, int patience)
{
    char answer[sizeof "ack\n"];
    return poll(&(struct pollfd){control, POLLIN, 0}, 1, patience) == 1 &&
           recv(control, answer, sizeof answer, MSG_WAITALL) == sizeof answer;
}

bool perf_ask(int control, const char *command, int patience)
{
    return send(control, command, strlen(command), MSG_NOSIGNAL) > 0 &&
           perf_await_answer(control, patience);
}

bool perf_repeat_switch(int control, const char *command)
{
    return poll(&(struct pollfd){control, POLLIN, 0}, 1, LONGEST_THREAD_BIRTH_MS) <= 0 &&
           perf_ask(control, command, -1);
}
