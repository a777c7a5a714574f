/* Python needs no machine stack to call Python, so a program may recurse deeper than a hook can. */
#ifndef AGENTS_STACK_ROOM_H
#define AGENTS_STACK_ROOM_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether this thread has used a quarter of its stack, or `most` bytes, which may not vary. */
static inline bool stack_is_short(size_t most)
{
    static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
        uintptr_t end;
        uintptr_t reserve; /* the part next to the end, which we leave to the program */
    } stack;
    if (!stack.end) {
        int saved_errno = errno;
        pthread_attr_t attributes;
        void *end = NULL;
        size_t size = 0;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &end, &size);
            pthread_attr_destroy(&attributes);
        }
        stack.end = (uintptr_t)end | 1;
        stack.reserve = size - (size / 4 < most ? size / 4 : most);
        errno = saved_errno;
    }
    return (uintptr_t)__builtin_frame_address(0) - stack.end < stack.reserve;
}

#endif
