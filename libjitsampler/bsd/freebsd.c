#include <errno.h>
#include <pthread_np.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/sysctl.h>
#include <sys/user.h>
#include <unistd.h>

#include "libjitsampler/bsd/bsd.h"
#include "perfdata/layout.h"

uint32_t jsmp_own_thread_id(void)
{
    return (uint32_t)pthread_getthreadid_np();
}

int jsmp_own_attributes(pthread_attr_t *attributes)
{
    return pthread_attr_get_np(pthread_self(), attributes);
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
        struct jsmp_mapping mapping = {
            .start = entry->kve_start,
            .end = entry->kve_end,
            .file_offset = entry->kve_offset,
            .inode = entry->kve_vn_fileid,
            .protection = (entry->kve_protection & KVME_PROT_READ ? PERFDATA_PROT_READ : 0) |
                          (entry->kve_protection & KVME_PROT_WRITE ? PERFDATA_PROT_WRITE : 0) |
                          (entry->kve_protection & KVME_PROT_EXEC ? PERFDATA_PROT_EXEC : 0),
            .path = entry->kve_path,
        };
        visit(context, &mapping);
        offset += (size_t)entry->kve_structsize;
    }
    free(entries);
    return 0;
}
