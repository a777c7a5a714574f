/*
 * .NET writes a dump by itself once it is told to. Version 10 gives that up whenever it takes a new
 * block for stubs, unless it was started with a setting. It is then told again.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/number.h"
#include "jitdump/layout.h"
#include "record/attach/dotnet/diagnostics.h"
#include "record/attach/dotnet/joined_dump.h"
#include "record/attach/own_logs.h"
#include "record/attach/reach.h"
#include "record/gather.h"

/* It starts late. A runtime that is told to log before then may crash. */
#define LATE_THREAD ".NET Finalizer"
#define LATEST_NOTICE SECOND /* of a dump that was given up */
#define RESTS_PER_LISTING 3u /* which bounds the share of a CPU that listing takes */
#define LOOKS_AFTER_A_WRITE 3u

struct logging {
    char *path; /* as the process sees it */
    int part;   /* that file, or -1 */
    struct joined_dump joined;
    struct listing listing; /* of the part; all zeros for the first */
    bool is_listing_cut;
    struct deadline rest_until;
    off_t size_seen;
    unsigned looks_left;
};

static uint64_t now(void)
{
    return deadline_in(0).time;
}

static char *dump_path(const struct running *process)
{
    char *folder = running_variable(process, "DOTNET_PerfMapJitDumpPath");
    if (!folder)
        folder = running_variable(process, "COMPlus_PerfMapJitDumpPath");
    char *path = string_format("%s/jit-%d.dump", folder ? folder : "/tmp", (int)process->inner_pid);
    free(folder);
    return path;
}

/* A program may have the runtime inside its own file. */
static bool recognises(const struct running *process)
{
    return running_has_thread(process, LATE_THREAD);
}

static off_t size_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_size : 0;
}

static void start_again(struct logging *logging, const struct running *process)
{
    struct error ignored;
    joined_dump_add(&logging->joined, logging->part, logging->listing);
    uint64_t start = now();
    if (!logging->is_listing_cut)
        logging->listing.as_of = saturating_subtract(start, LATEST_NOTICE);
    bool has_started = dotnet_start_logging(process, &ignored) == ENTRY_MADE;
    logging->listing.end = now();
    logging->is_listing_cut = !maps_a_dump(process);
    uint64_t rest = RESTS_PER_LISTING * (logging->listing.end - start);
    logging->rest_until = has_started ? (struct deadline){now() + rest} : NO_DEADLINE;
}

/* It gives up only after a write, and to read its mappings holds up its own changes to them. */
static void tend(struct visit *visit)
{
    struct logging *logging = visit->state;
    struct error ignored;
    off_t size = size_of(logging->part);
    if (size != logging->size_seen || logging->is_listing_cut)
        logging->looks_left = LOOKS_AFTER_A_WRITE;
    logging->size_seen = size;
    if (!logging->looks_left || deadline_milliseconds_left(logging->rest_until))
        return;
    logging->looks_left--;
    if (!maps_a_dump(visit->process) && running_check(visit->process, &ignored))
        start_again(logging, visit->process);
}

static enum entry switch_on(struct visit *visit, struct error *error)
{
    const struct running *process = visit->process;
    for (struct deadline deadline = deadline_in(START_UP_MS); !recognises(process);)
        if (!reach_pause(process, deadline, error))
            return refuse_entry(process, error, "its runtime has not started; try again");
    int spool = spool_create(error);
    if (spool < 0)
        return ENTRY_REFUSED;
    struct logging *logging = visit->state = memory_zeroed(1, sizeof *logging);
    *logging = (struct logging){.path = dump_path(process), .joined.fd = spool};
    enum entry entry = dotnet_start_logging(process, error);
    logging->part = entry == ENTRY_REFUSED ? -1 : open_log(process, logging->path);
    logging->is_listing_cut = !maps_a_dump(process);
    if (entry != ENTRY_MADE ||
        (logging->part >= 0 && (!logging->is_listing_cut ||
                                size_of(logging->part) > (off_t)sizeof(struct jitdump_header))))
        return entry;
    dotnet_stop_logging(process, error);
    return refuse_entry(process, error, "it could not create %s, or that is mounted noexec",
                        logging->path);
}

static bool switch_off(struct visit *visit, struct error *error)
{
    if (!maps_a_dump(visit->process) && running_check(visit->process, error))
        start_again(visit->state, visit->process);
    return dotnet_stop_logging(visit->process, error);
}

static int empty_file(const void *path)
{
    return open(path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_NONBLOCK);
}

static void take_dump(struct visit *visit, const struct workspace *workspace)
{
    struct logging *logging = visit->state;
    if (!logging)
        return;
    if (logging->part >= 0) {
        joined_dump_add(&logging->joined, logging->part, logging->listing);
        if (logging->joined.size)
            gather_copy(workspace, logging->joined.fd, path_base(logging->path));
        /* .NET 8 never closes it, so to remove it would free no space. */
        int emptied = reach_as(visit->process, empty_file, logging->path, deadline_in(PATIENCE_MS));
        if (emptied >= 0)
            close(emptied);
        running_remove_path(visit->process, logging->path);
        close(logging->part);
    }
    close(logging->joined.fd);
    free(logging->path);
}

const struct way_in dotnet_way_in = {.recognises = recognises,
                                     .switch_on = switch_on,
                                     .switch_off = switch_off,
                                     .tend = tend,
                                     .take_dump = take_dump};
