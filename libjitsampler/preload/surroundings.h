/*
 * A seccomp filter or a debugger that comes during a run has not allowed for the sampler. So the
 * run's first process notes those that it has, in a variable, and later ones compare their own.
 */
#ifndef LIBJITSAMPLER_PRELOAD_SURROUNDINGS_H
#define LIBJITSAMPLER_PRELOAD_SURROUNDINGS_H

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SURROUNDINGS_VARIABLE "JITSAMPLER_SURROUNDINGS"
#define SURROUNDINGS_FORMAT "%lu,%lu"

struct surroundings {
    unsigned long filters;
    unsigned long tracer;
};

static inline unsigned long status_number(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? strtoul(line + strlen(label), NULL, 10) : 0;
}

static inline struct surroundings own_surroundings(void)
{
    char status[8192];
    int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, status, sizeof status - 1);
    if (fd >= 0)
        close(fd);
    status[size > 0 ? size : 0] = '\0';
    /* Linux counts the filters since 5.9. */
    return (struct surroundings){status_number(status, "\nSeccomp:") +
                                     status_number(status, "\nSeccomp_filters:"),
                                 status_number(status, "\nTracerPid:")};
}

#endif
