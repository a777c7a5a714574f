#ifndef LIBJITSAMPLER_PRELOAD_INTERPOSE_H
#define LIBJITSAMPLER_PRELOAD_INTERPOSE_H

#include <dlfcn.h>
#include <stdatomic.h>

#include "libjitsampler/jitsampler.h"

/*
 * Defines our_NAME, exported as NAME, and next_NAME(), which gives the function that it hides.
 * Those are looked up at load time, because some are called where dlsym() is not safe.
 */
#define INTERPOSE(result, name, ...)                                                               \
    typedef result name##_function(__VA_ARGS__);                                                   \
    static _Atomic(name##_function *) name##_address;                                              \
    static name##_function *next_##name(void)                                                      \
    {                                                                                              \
        if (!name##_address)                                                                       \
            name##_address = __extension__(name##_function *) dlsym(RTLD_NEXT, #name);             \
        return name##_address;                                                                     \
    }                                                                                              \
    __attribute__((constructor)) static void look_up_##name(void)                                  \
    {                                                                                              \
        if (!next_##name())                                                                        \
            dlerror(); /* or the program would find our error */                                   \
    }                                                                                              \
    JITSAMPLER_API name##_function our_##name __asm__(#name);                                      \
    result our_##name(__VA_ARGS__)

#endif
