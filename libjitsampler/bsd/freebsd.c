#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "libjitsampler/bsd/bsd.h"

uint32_t jsmp_own_thread_id(void)
{
    return (uint32_t)pthread_getthreadid_np();
}

bool jsmp_is_runnable(uint32_t thread_id)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID | KERN_PROC_INC_THREAD, getpid()};
    size_t size;
    struct kinfo_proc *threads = jsmp_read_sysctl(name, 4, &size);
    bool runnable = !threads;
    for (size_t i = 0; threads && i < size / sizeof *threads; i++)
        runnable |= (uint32_t)threads[i].ki_tid == thread_id && threads[i].ki_stat == SRUN;
    free(threads);
    return runnable;
}

int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_VMMAP, getpid()};
    size_t size;
    char *entries = jsmp_read_sysctl(name, 4, &size);
    if (!entries)
        return -EIO;
    /* Each entry is cut off after its path. */
    for (size_t offset = 0; offset < size;) {
        const struct kinfo_vmentry *entry = (const void *)(entries + offset);
        if (entry->kve_structsize <= 0)
            break;
        jsmp_visit_entry(entry, visit, context);
        offset += (size_t)entry->kve_structsize;
    }
    free(entries);
    return 0;
}
