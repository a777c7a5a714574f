#include "record/ballast.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/number.h"

#define TURN_FILE "/proc/sys/kernel/perf_event_mlock_kb" /* any that all runs can find */
#define TURN_ATTEMPTS 3000                               /* a millisecond apart */

size_t buffer_footprint(size_t size)
{
    return size + (size_t)sysconf(_SC_PAGESIZE);
}

static bool add_buffer(struct ballast *ballast, size_t length)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1,
                                   .exclude_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return false;
    void *memory = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    if (memory != MAP_FAILED)
        *ARRAY_PUSH(&ballast->mappings) = (struct iovec){memory, length};
    return memory != MAP_FAILED;
}

/* It comes within a page of `amount`, unless the kernel refuses. */
static struct ballast fill(uint64_t amount)
{
    struct ballast ballast = {0};
    for (size_t size = USUAL_BUFFER; size >= buffer_footprint(0); size /= 2)
        while (amount >= buffer_footprint(size) && add_buffer(&ballast, buffer_footprint(size)))
            amount -= buffer_footprint(size);
    return ballast;
}

static uint64_t for_all_cpus(size_t amount)
{
    return amount * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
}

static struct rlimit own_limit(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return limit;
}

/* The command has the same limit, by which it can make up for as much of the allowance. */
bool ballast_helps(size_t least_for_each_cpu)
{
    return for_all_cpus(least_for_each_cpu) / 2 <= own_limit().rlim_cur;
}

/* Another run's ballast would keep ours out, and then go before our buffers are mapped. */
static FILE *await_turn(void)
{
    FILE *file = fopen(TURN_FILE, "re");
    for (int attempt = 0; file && attempt < TURN_ATTEMPTS; attempt++) {
        if (flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(1000);
    }
    return file;
}

struct ballast ballast_take(size_t least_for_each_cpu)
{
    if (!ballast_helps(least_for_each_cpu))
        return (struct ballast){0};
    struct rlimit own = own_limit();
    uint64_t needed = for_all_cpus(least_for_each_cpu);
    uint64_t lacking = needed > own.rlim_cur ? needed - own.rlim_cur + 2 * buffer_footprint(0) : 0;
    uint64_t allowance = for_all_cpus(buffer_footprint(USUAL_BUFFER));
    FILE *turn = await_turn();
    /* The kernel then refuses just what does not fit beside the user's other processes. */
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, own.rlim_max});
    struct ballast reserve = fill(lacking);
    struct ballast ballast = fill(allowance - min_u64(allowance, lacking));
    ballast.turn = turn;
    ballast_drop(&reserve);
    setrlimit(RLIMIT_MEMLOCK, &own);
    return ballast;
}

void ballast_drop(struct ballast *ballast)
{
    ARRAY_FOR_EACH(mapping, &ballast->mappings)
        munmap(mapping->iov_base, mapping->iov_len);
    free(ballast->mappings.items);
    if (ballast->turn)
        fclose(ballast->turn);
    *ballast = (struct ballast){0};
}
