/* Preloaded: sends SIGUSR1 to the thread that loads the agent for Python, as it does so. */
#include <dlfcn.h>
#include <signal.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
void *dlopen(const char *path, int flags)
{
    void *(*next)(const char *, int), *address = dlsym(RTLD_NEXT, "dlopen");
    memcpy(&next, &address, sizeof next);
    if (path && strstr(path, "libjitdump-python"))
        raise(SIGUSR1);
    return next(path, flags);
}
