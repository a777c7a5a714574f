/* For the preloaded libraries: standing in for functions of the C library. */
#ifndef BASE_INTERPOSE_H
#define BASE_INTERPOSE_H

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* The label keeps the symbol's name, whatever the C library's headers make of it. */
#define EXPORT(result, name, ...)                                                                  \
    __attribute__((visibility("default"))) result our_##name(__VA_ARGS__) __asm__(#name);          \
    result our_##name(__VA_ARGS__)

/*
 * Also defines next_NAME(), which gives the function that is stood in for. It is looked up when
 * the library loads, since dlsym() is not safe in a signal handler or after vfork().
 */
#define INTERPOSE(result, name, ...)                                                               \
    typedef result name##_function(__VA_ARGS__);                                                   \
    static name##_function *_Atomic found_##name;                                                  \
    static name##_function *next_##name(void)                                                      \
    {                                                                                              \
        name##_function *function = found_##name;                                                  \
        if (!function) {                                                                           \
            void *address = dlsym(RTLD_NEXT, #name);                                               \
            memcpy(&function, &address, sizeof function);                                          \
            found_##name = function;                                                               \
        }                                                                                          \
        return function;                                                                           \
    }                                                                                              \
    __attribute__((constructor)) static void find_##name(void)                                     \
    {                                                                                              \
        if (!next_##name())                                                                        \
            dlerror(); /* or the program would find our error */                                   \
    }                                                                                              \
    EXPORT(result, name, __VA_ARGS__)

#endif
