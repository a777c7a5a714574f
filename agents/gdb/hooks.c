/* The calls by which a JIT gains and loses executable memory. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agents/gdb/list.h"
#include "agents/gdb/watch.h"
#include "base/interpose.h"

/* Sanitizers and allocators map memory before the C library can look anything up. */
#define NEXT_OR(name, direct, ...) (found_##name ? found_##name(__VA_ARGS__) : (direct))

static struct range pages_of(void *start, size_t size)
{
    size_t page = (size_t)getpagesize();
    return (struct range){(uintptr_t)start, (uintptr_t)start + (size + page - 1) / page * page};
}

static void after_executable(void *start, size_t size, bool is_writable)
{
    watch_after_executable((struct region){pages_of(start, size), nanoseconds_now(), is_writable});
}

INTERPOSE(int, mprotect, void *start, size_t size, int protection)
{
    watch_before_change(pages_of(start, size), false);
    int result = NEXT_OR(mprotect, (int)syscall(SYS_mprotect, start, size, protection), start, size,
                         protection);
    if (result == 0 && size && protection & PROT_EXEC)
        after_executable(start, size, protection & PROT_WRITE);
    return result;
}

INTERPOSE(int, munmap, void *start, size_t size)
{
    watch_before_change(pages_of(start, size), true);
    return NEXT_OR(munmap, (int)syscall(SYS_munmap, start, size), start, size);
}

static void *map_directly(void *hint, size_t size, int protection, int flags, int fd,
                          int64_t offset)
{
#ifdef SYS_mmap2
    return (void *)syscall(SYS_mmap2, hint, size, protection, flags, fd, (long)(offset / 4096));
#elif defined __s390x__
    return (void *)syscall(SYS_mmap,
                           (long[]){(long)hint, (long)size, protection, flags, fd, offset});
#else
    return (void *)syscall(SYS_mmap, hint, size, (long)protection, (long)flags, (long)fd, offset);
#endif
}

/* Code that is mapped privately from a file, and read-only, is no JIT's. */
static void *after_mapping(void *start, size_t size, int protection, int flags)
{
    bool is_writable = protection & PROT_WRITE || flags & MAP_SHARED;
    if (start != MAP_FAILED && protection & PROT_EXEC && (is_writable || flags & MAP_ANONYMOUS))
        after_executable(start, size, true);
    return start;
}

#define INTERPOSE_MAP(name, offset_type)                                                           \
    INTERPOSE(void *, name, void *hint, size_t size, int protection, int flags, int fd,            \
              offset_type offset)                                                                  \
    {                                                                                              \
        if (flags & MAP_FIXED)                                                                     \
            watch_before_change(pages_of(hint, size), true);                                       \
        void *start = NEXT_OR(name, map_directly(hint, size, protection, flags, fd, offset), hint, \
                              size, protection, flags, fd, offset);                                \
        return after_mapping(start, size, protection, flags);                                      \
    }

INTERPOSE_MAP(mmap, long)
INTERPOSE_MAP(mmap64, int64_t)

#define INTERPOSE_ALONE(name, arguments, ...)                                                      \
    INTERPOSE(int, name, __VA_ARGS__)                                                              \
    {                                                                                              \
        watch_pause();                                                                             \
        int result = next_##name() arguments; /* NOLINT(bugprone-macro-parentheses) */             \
        watch_resume();                                                                            \
        return result;                                                                             \
    }

INTERPOSE_ALONE(unshare, (flags), int flags)
INTERPOSE_ALONE(setns, (fd, kinds), int fd, int kinds)

INTERPOSE(void, _exit, int status)
{
    watch_catch_up();
    next__exit()(status);
}
