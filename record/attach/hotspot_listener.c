#include "record/attach/hotspot_listener.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"
#include "record/attach/own_logs.h"
#include "record/attach/reach.h"

/* It acts on the signal. There is none under -Xrs, where the program may have its own handler. */
#define SIGNAL_THREAD "Signal Dispatch"
#define FORBIDDING_FLAG "+DisableAttachMechanism"
#define LONGEST_SETTINGS (1u << 20)

static int connect_to_listener(const struct running *process)
{
    char *path = string_format("/tmp/.java_pid%d", (int)process->inner_pid);
    int socket = reach_connect_path(process, path, deadline_in(PATIENCE_MS));
    free(path);
    return socket;
}

static bool text_forbids(const char *text, size_t size)
{
    return size && memmem(text, size, FORBIDDING_FLAG, strlen(FORBIDDING_FLAG));
}

static bool file_forbids(const struct running *process, const char *path)
{
    char folder[4096] = "";
    if (path[0] != '/' && readlinkat(process->proc, "cwd", folder, sizeof folder - 1) < 0)
        return false;
    char *whole_path = string_format("%s/%s", folder, path);
    int fd = open_log(process, whole_path);
    free(whole_path);
    if (fd < 0)
        return false;
    char *text = memory_zeroed(LONGEST_SETTINGS, 1);
    ssize_t size = read(fd, text, LONGEST_SETTINGS);
    bool forbids = size > 0 && text_forbids(text, (size_t)size);
    free(text);
    close(fd);
    return forbids;
}

/* `list` is "cmdline" or "environ". */
static bool words_forbid(const struct running *process, const char *list)
{
    static const char *const file_options[] = {"@", "-XX:Flags=", "-XX:VMOptionsFile="};
    size_t size = 0;
    char *words = running_read(process, list, &size);
    bool forbids = text_forbids(words, size);
    for (size_t at = 0; at < size; at += strlen(words + at) + 1)
        for (size_t i = 0; i < LENGTH_OF(file_options); i++)
            forbids |= text_starts_with(words + at, file_options[i]) &&
                       file_forbids(process, words + at + strlen(file_options[i]));
    free(words);
    return forbids;
}

/* Such a JVM would answer the signal by printing its threads. Its counters list its options too. */
static bool forbids_attaching(const struct running *process)
{
    ARRAY_FOR_EACH(mapping, &process->mappings)
        if (strstr(mapping->path, "/hsperfdata_") && file_forbids(process, mapping->path))
            return true;
    return words_forbid(process, "cmdline") || words_forbid(process, "environ");
}

static int create_request(const void *path)
{
    return open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
}

/* The JVM heeds only a file of its own user's. */
static bool leave_request(const struct running *process, const char *path)
{
    struct stat status;
    int fd = reach_as(process, create_request, path, deadline_in(PATIENCE_MS));
    if (fd < 0)
        return false;
    bool is_its_own = fstat(fd, &status) == 0 && status.st_uid == process->uid;
    close(fd);
    return is_its_own;
}

static enum entry signal_and_connect(const struct running *process, int *socket,
                                     struct error *error)
{
    if (!running_signal(process, SIGQUIT, error))
        return running_check(process, error) ? ENTRY_REFUSED : ENTRY_FAILED;
    struct deadline deadline = deadline_in(PATIENCE_MS);
    while ((*socket = connect_to_listener(process)) < 0)
        if (!reach_pause(process, deadline, error))
            return ENTRY_FAILED;
    return ENTRY_MADE;
}

static enum entry start_listener(const struct running *process, int *socket, struct error *error)
{
    char *request = string_format("/tmp/.attach_pid%d", (int)process->inner_pid);
    enum entry entry = leave_request(process, request)
                           ? signal_and_connect(process, socket, error)
                           : refuse_entry(process, error,
                                          "%s cannot be made for it; it needs a /tmp that it may "
                                          "write, and jitdump must be root or its own user",
                                          request);
    /* Without the file, a hung JVM that gets to the signal later would print all its threads. */
    if (entry != ENTRY_FAILED || running_has_ended(process))
        running_remove_path(process, request);
    free(request);
    return entry;
}

enum entry hotspot_connect(const struct running *process, int *socket, struct error *error)
{
    struct deadline deadline = deadline_in(START_UP_MS);
    while ((*socket = connect_to_listener(process)) < 0) {
        if (running_mapping_named(process, "libj9vm"))
            return refuse_entry(process, error,
                                "it is OpenJ9, and only HotSpot can be attached to");
        if (forbids_attaching(process))
            return refuse_entry(process, error, "it was started with -XX:" FORBIDDING_FLAG);
        if (running_has_thread(process, SIGNAL_THREAD))
            return start_listener(process, socket, error);
        if (!reach_pause(process, deadline, error))
            return refuse_entry(process, error,
                                "it takes no signals, as under -Xrs, and has no socket in /tmp");
    }
    return ENTRY_MADE;
}
