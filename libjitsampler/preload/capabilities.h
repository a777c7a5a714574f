/* The calling thread's first 32 capabilities. */
#ifndef LIBJITSAMPLER_PRELOAD_CAPABILITIES_H
#define LIBJITSAMPLER_PRELOAD_CAPABILITIES_H

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CAPGET_VERSION_3 0x20080522u

struct capabilities {
    uint32_t effective, permitted, inheritable;
};

static inline struct capabilities own_capabilities(void)
{
    uint32_t header[] = {CAPGET_VERSION_3, 0};
    struct capabilities sets[2] = {0};
    syscall(SYS_capget, header, sets);
    return sets[0];
}

#endif
