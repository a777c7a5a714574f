#include <errno.h>
#include <lwp.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include "libjitsampler/bsd/bsd.h"
#include "perfdata/layout.h"

#define MAX_THREADS 65536

uint32_t jsmp_own_thread_id(void)
{
    return (uint32_t)_lwp_self();
}

int jsmp_own_attributes(pthread_attr_t *attributes)
{
    return pthread_attr_get_np(pthread_self(), attributes);
}

bool jsmp_is_runnable(uint32_t thread_id)
{
    int name[] = {CTL_KERN, KERN_LWP, getpid(), sizeof(struct kinfo_lwp), MAX_THREADS};
    size_t size;
    struct kinfo_lwp *threads = jsmp_read_sysctl(name, 5, &size);
    bool runnable = !threads;
    for (size_t i = 0; threads && i < size / sizeof *threads; i++)
        runnable |= (uint32_t)threads[i].l_lid == thread_id &&
                    (threads[i].l_stat == LSRUN || threads[i].l_stat == LSONPROC);
    free(threads);
    return runnable;
}

int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context)
{
    int name[] = {CTL_VM, VM_PROC, VM_PROC_MAP, getpid(), sizeof(struct kinfo_vmentry)};
    size_t size;
    struct kinfo_vmentry *entries = jsmp_read_sysctl(name, 5, &size);
    if (!entries)
        return -EIO;
    for (const struct kinfo_vmentry *entry = entries; entry < entries + size / sizeof *entry;
         entry++) {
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
    }
    free(entries);
    return 0;
}
