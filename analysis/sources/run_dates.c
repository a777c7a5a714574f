#include "analysis/sources/run_dates.h"

#include <fcntl.h>
#include <time.h>

#include "base/files/file.h"

/* Without -k, perf's clock also runs from the boot, but may be this far off. */
#define CLOCK_SLACK (FILE_TIME_SLACK * SECOND)
/* From a recording's last record to its last write. */
#define LONGEST_CLOSING (60 * SECOND)
/* A copy's times can be a tick of the kernel's clock apart. */
#define SHORTEST_ORIGINAL (20 * MILLISECOND)

/* The original grew for as long as it records. A copy is made at once, and afterwards. */
static uint64_t birth_of_original(const struct scan *scan, struct run_dates dates)
{
    struct statx file;
    if (statx(AT_FDCWD, scan->recording.name, 0, STATX_BTIME, &file) != 0 ||
        !(file.stx_mask & STATX_BTIME))
        return 0;
    uint64_t birth = (uint64_t)file.stx_btime.tv_sec * SECOND + file.stx_btime.tv_nsec;
    uint64_t length = max_u64(scan->last_time - scan->first_time, SHORTEST_ORIGINAL);
    bool is_original = saturating_subtract(dates.written, birth) >= length &&
                       birth <= dates.boot + scan->first_time + CLOCK_SLACK;
    return is_original ? birth : 0;
}

struct run_dates run_dates_of(const struct scan *scan)
{
    struct run_dates dates = {0};
    ARRAY_FOR_EACH(file, &scan->recording.files)
        dates.written = max_u64(dates.written, date_of(file->st_mtim));
    struct timespec now;
    struct timespec uptime;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_MONOTONIC, &uptime);
    uint64_t boot = date_of(now) - date_of(uptime);
    uint64_t end = saturating_add(boot, scan->last_time);
    if (!scan->has_times || end > dates.written + CLOCK_SLACK ||
        dates.written > end + LONGEST_CLOSING)
        return dates;
    dates.boot = boot;
    dates.begun = birth_of_original(scan, dates);
    return dates;
}
