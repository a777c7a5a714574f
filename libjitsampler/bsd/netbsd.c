#include <errno.h>
#include <lwp.h>
#include <stdlib.h>
#include <unistd.h>

#include "libjitsampler/bsd/bsd.h"

#define MAX_THREADS 65536

uint32_t jsmp_own_thread_id(void)
{
    return (uint32_t)_lwp_self();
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
        jsmp_visit_entry(entry, visit, context);
    }
    free(entries);
    return 0;
}
