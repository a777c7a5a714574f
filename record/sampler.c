#include "record/sampler.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "base/files/file.h"
#include "base/text.h"
#include "libjitsampler/preload/surroundings.h"
#include "perfdata/layout.h"
#include "record/deadline.h"
#include "record/preload.h"
#include "record/sampler_join.h"

#define GUEST_PREFIX "samples-"
#define SOON_AFTER_TIME_0 1000000000 /* some file systems begin in 1980 */
#define HOLD_ATTEMPTS 2000           /* a millisecond apart */

/* Its time stays 0 until a process finds the disk full. libjitsampler/preload/lease.h has more. */
static bool take_lease(struct sampler_run *run, const struct workspace *workspace,
                       struct error *error)
{
    run->lease_path = string_format("%s/sampling", workspace->guests ? workspace->guests
                                                                     : workspace->directory.path);
    run->lease = open(run->lease_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (run->lease >= 0 && (!workspace->guests || fchmod(run->lease, 0666) == 0) &&
        futimens(run->lease, (struct timespec[2]){0}) == 0 &&
        fcntl(run->lease, F_SETLK, &lock) == 0)
        return true;
    return FAIL(error, run->lease_path, NO_OFFSET, "cannot make and lock it: %s; choose another -o",
                strerror(errno));
}

bool sampler_switch_on(struct sampler_run *run, const struct record_request *request,
                       const struct workspace *workspace, struct environment *environment,
                       struct error *error)
{
    if (!preload_helper(SAMPLER_LIBRARY, environment, error) || !take_lease(run, workspace, error))
        return false;
    environment_set(environment, "JITSAMPLER_LEASE", string_copy(run->lease_path));
    environment_set(environment, "JITSAMPLER_GUESTS",
                    string_copy(workspace->guests ? workspace->guests : ""));
    environment_set(environment, "JITSAMPLER_OUTPUT", string_copy(workspace->recording));
    struct surroundings own = own_surroundings();
    environment_set(environment, SURROUNDINGS_VARIABLE,
                    string_format(SURROUNDINGS_FORMAT, own.filters, own.tracer));
    environment_set(environment, "JITSAMPLER_APPEND", string_copy("1"));
    environment_set(environment, "JITSAMPLER_FREQUENCY", string_format("%u", request->frequency));
    environment_set(environment, "JITSAMPLER_MODE",
                    string_copy(request->wall_clock ? "wall" : "cpu"));
    if (request->delay)
        environment_set(environment, "JITSAMPLER_NOT_BEFORE",
                        string_format("%" PRIu64, deadline_in(request->delay).time));
    static const char *const stacks[] = {
        [CALL_GRAPH_FP] = "1", [CALL_GRAPH_DWARF] = "copy", [CALL_GRAPH_NONE] = "0"};
    environment_set(environment, "JITSAMPLER_STACKS", string_copy(stacks[request->call_graph]));
    return true;
}

/* This kind of lock outlasts the closing of other descriptors for the file. */
static int locked(int fd, short type)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET};
    for (int attempt = 0; fd >= 0 && attempt < HOLD_ATTEMPTS; attempt++) {
        if (fcntl(fd, F_OFD_SETLK, &lock) == 0 || errno != EAGAIN)
            break;
        usleep(1000);
    }
    return fd;
}

static bool join_guest(const char *recording, int folder, const char *name)
{
    int guest =
        locked(openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK), F_RDLCK);
    if (guest < 0)
        return false;
    int own = locked(open(recording, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600), F_WRLCK);
    bool joined = own >= 0 && sampler_join(own, guest);
    if (own >= 0)
        close(own);
    close(guest);
    unlinkat(folder, name, 0);
    return joined;
}

static bool join_guests(const struct workspace *workspace)
{
    DIR *folder = workspace->guests ? opendir(workspace->guests) : NULL;
    if (!folder)
        return true;
    bool joined = true;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (text_starts_with(entry->d_name, GUEST_PREFIX))
            joined &= join_guest(workspace->recording, dirfd(folder), entry->d_name);
    closedir(folder);
    return joined;
}

static void finish_standby(struct sampler_run *run, const struct workspace *workspace)
{
    if (!run->standby)
        return;
    int own = locked(open(workspace->recording, O_RDWR | O_CLOEXEC | O_NOFOLLOW), F_WRLCK);
    struct standby_losses losses = standby_finish(run->standby, workspace->recording, own);
    run->lacked_room |= losses.lacked_room;
    run->standby_overflowed = losses.overflowed;
    run->standby_lacked_memory = losses.lacked_memory;
    run->standby = NULL;
    run->had_standby = true;
    if (own >= 0)
        close(own);
}

bool sampler_finish(struct sampler_run *run, const struct workspace *workspace, struct error *error)
{
    if (!run->lease_path)
        return true;
    struct stat status;
    run->lacked_room = fstat(run->lease, &status) == 0 && status.st_mtime > SOON_AFTER_TIME_0;
    unlink(run->lease_path);
    close(run->lease);
    free(run->lease_path);
    run->lease_path = NULL;
    bool has_guests_samples = join_guests(workspace);
    finish_standby(run, workspace);
    if (!has_guests_samples)
        return FAIL(
            error, workspace->recording, NO_OFFSET,
            "the samples of processes that changed user are lost: their file is damaged, or "
            "there is no space for it");
    if (run->lacked_room)
        return FAIL(error, workspace->recording, NO_OFFSET,
                    "ran out of space for a while, so samples may be lost; free some, or raise the "
                    "limit on file size");
    return true;
}

int sampler_hold_recording(const struct workspace *workspace)
{
    return locked(open(workspace->recording, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK),
                  F_RDLCK);
}

uint64_t sampler_own_cpu_time(int hold)
{
    uint64_t time;
    return pread(hold, &time, sizeof time, sizeof(struct perfdata_header)) == sizeof time ? time
                                                                                          : 0;
}
