#include "perfdata/recorded_host.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/files/file.h"

/* Seconds from a recording's last record to its last write. */
#define LONGEST_CLOSING 60

static bool feature_equals(const struct recording *recording, size_t number, const char *text)
{
    return strcmp(recording_feature_text(recording, number), text) == 0;
}

bool recorded_since_boot(const struct recording *recording, uint64_t last_time)
{
    struct utsname host;
    struct timespec uptime;
    if (uname(&host) || !feature_equals(recording, PERFDATA_FEATURE_HOSTNAME, host.nodename) ||
        recording->features[PERFDATA_FEATURE_OS_RELEASE] || clock_gettime(CLOCK_MONOTONIC, &uptime))
        return false;
    int64_t booted = (int64_t)time(NULL) - uptime.tv_sec;
    int64_t ended = booted + (int64_t)(last_time / SECOND);
    int64_t written = recording->files.items->st_mtime;
    return written >= ended - FILE_TIME_SLACK && written <= ended + LONGEST_CLOSING;
}

const char *recorded_architecture(const struct recording *recording)
{
    static struct utsname host;
    const char *architecture = recording_architecture(recording);
    if (!*architecture && !*host.machine)
        uname(&host);
    return *architecture ? architecture : host.machine;
}

const char *recorded_cpu_model(const struct recording *recording)
{
    return recording_feature_text(recording, PERFDATA_FEATURE_CPU_MODEL);
}
