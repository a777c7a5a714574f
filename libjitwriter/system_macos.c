#include <mach/mach.h>
#include <sys/mman.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include "libjitwriter/unix.h"

uint32_t jitw_thread_id(void)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return (uint32_t)id;
}

uint64_t jitw_nanoseconds(void)
{
    return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
}

/* Here the signal goes to the whole process, so blocking it in one thread would not help. */
ssize_t jitw_write_without_signal(int descriptor, const struct iovec *vectors, size_t count,
                                  uint64_t offset)
{
    uint64_t end = offset;
    for (size_t i = 0; i < count; i++)
        end += vectors[i].iov_len;
    if (end > jitw_file_size_limit())
        return -EFBIG;
    ssize_t written = pwritev(descriptor, vectors, (int)count, (off_t)offset);
    return written < 0 ? -errno : written;
}

/* Code signing refuses an executable mapping of a plain file. */
int jitw_marker_protection(void)
{
    return PROT_READ;
}

bool jitw_is_privileged(void)
{
    return issetugid() != 0;
}

time_t jitw_process_start(void)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
    struct kinfo_proc process;
    size_t size = sizeof process;
    if (sysctl(name, 4, &process, &size, NULL, 0) != 0 || size != sizeof process)
        return 0;
    return process.kp_proc.p_starttime.tv_sec;
}

/* APFS copies on write, so no page is safe from a full disk. Both modes append. */
bool jitw_file_prepare_window(struct jitw_file *file)
{
    (void)file;
    return false;
}

void *jitw_file_map_window(const struct jitw_file *file, uint64_t offset, size_t size)
{
    (void)file;
    (void)offset;
    (void)size;
    return NULL;
}

int jitw_copier_open(struct jitw_copier *copier)
{
    (void)copier;
    return 0;
}

int jitw_copy(struct jitw_copier *copier, void *to, uintptr_t from, size_t size)
{
    (void)copier;
    vm_size_t copied = 0;
    kern_return_t result =
        vm_read_overwrite(mach_task_self(), from, size, (vm_address_t)to, &copied);
    return result == KERN_SUCCESS && copied == size ? 0 : -EFAULT;
}

void jitw_copier_close(struct jitw_copier *copier)
{
    (void)copier;
}
