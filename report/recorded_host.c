#include "report/recorded_host.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/file.h"

/* Seconds from a recording's last record to its last write. */
#define LONGEST_CLOSING 60

static bool feature_equals(const struct recording *recording, size_t number, const char *text)
{
    return strcmp(recording_feature_text(recording, number), text) == 0;
}

bool recorded_under_this_kernel(const struct recording *recording)
{
    struct utsname host;
    return uname(&host) == 0 &&
           feature_equals(recording, PERFDATA_FEATURE_HOSTNAME, host.nodename) &&
           feature_equals(recording, PERFDATA_FEATURE_OS_RELEASE, host.release);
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

uint64_t recorded_wall_time(const struct recording *recording, uint64_t time)
{
    struct cursor feature = recording_feature(recording, PERFDATA_FEATURE_CLOCK_DATA);
    uint32_t version = cursor_u32(&feature);
    cursor_u32(&feature); /* the clock's id */
    uint64_t wall = cursor_u64(&feature);
    uint64_t clock = cursor_u64(&feature);
    return version == 1 && !feature.overrun && recording_has_times(recording) ? wall + time - clock
                                                                              : 0;
}
