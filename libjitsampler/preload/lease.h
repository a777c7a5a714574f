/*
 * A file that `jitdump record` keeps locked while it wants samples. The lock ends however `record`
 * does. Touching the file, which takes no room, tells `record` that the disk was full.
 *
 * `record` may also have the kernel sample what the sampler does not. So the recorder's thread says
 * what it covers, by taking for a moment a name made of SAYING_START, a saying and a number. The
 * kernel reports each name, in order with its samples, and from any namespace.
 */
#ifndef LIBJITSAMPLER_PRELOAD_LEASE_H
#define LIBJITSAMPLER_PRELOAD_LEASE_H

#include <stdbool.h>

#define SAMPLER_THREAD_PREFIX "jitsampler-" /* of the usual names */
#define SAYING_START "js%04x" /* with the lease's tag, since one run may be in another */
#define LEASE_TAG(status) ((unsigned)((status).st_ino & 0xffff))

enum saying {
    SAYS_SAMPLING = '+', /* with the pid; this covers the first thread */
    SAYS_THREAD = '=',   /* with another thread's id; this covers its whole life */
    SAYS_STORING = '<',  /* with an age in microseconds; what is older goes to the file now */
    SAYS_STOPPED = '-',  /* with the pid */
};

/*
 * Where the sampler has made way, it maps a page that can only be written, which /proc shows. That
 * takes no call that a seccomp filter could forbid and the loader do without.
 */
#define ABSENCE_SIGN " -w-p "
void lease_show_absence(void);

/* With NULL, sampling lasts as long as the process. */
void lease_follow(const char *path);
bool lease_has_ended(void);
/* The process has stopped its timers for good. `record` hears of that with the next flush. */
void lease_note_exit(void);

#endif
