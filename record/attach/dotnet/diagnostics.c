#include "record/attach/dotnet/diagnostics.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/text.h"
#include "record/attach/reach.h"

#define MAGIC "DOTNET_IPC_V1"
#define HEADER_SIZE (sizeof MAGIC + 6)
#define PROCESS_COMMANDS 4u
#define SUCCEEDED 0u
#define JITDUMP_ONLY 2u

enum command {
    ENABLE_PERF_MAP = 5,
    DISABLE_PERF_MAP = 6,
};

/* A socket's name has the pid and a start time. Other containers may have left some of that pid. */
static int connect_to_runtime(const struct running *process)
{
    int fd = running_open_path(process, process->temp_folder, O_RDONLY | O_DIRECTORY);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    char *prefix = string_format("dotnet-diagnostic-%d-", (int)process->inner_pid);
    int socket = -1;
    for (const struct dirent *entry; socket < 0 && folder && (entry = readdir(folder));) {
        if (!text_starts_with(entry->d_name, prefix))
            continue;
        char *path = string_format("%s/%s", process->temp_folder, entry->d_name);
        socket = reach_connect_path(process, path, deadline_in(PATIENCE_MS));
        free(path);
    }
    if (folder)
        closedir(folder);
    free(prefix);
    return socket;
}

static bool send_command(const struct running *process, int socket, enum command command,
                         struct error *error)
{
    bool has_argument = command == ENABLE_PERF_MAP;
    struct buffer message = {.swap = HOST_IS_BIG_ENDIAN};
    buffer_string(&message, MAGIC);
    buffer_u16(&message, (uint16_t)(HEADER_SIZE + has_argument * sizeof(uint32_t)));
    buffer_u8(&message, PROCESS_COMMANDS);
    buffer_u8(&message, (uint8_t)command);
    buffer_u16(&message, 0);
    if (has_argument)
        buffer_u32(&message, JITDUMP_ONLY);
    bool sent =
        reach_send(process, socket, message.items, message.count, deadline_in(PATIENCE_MS), error);
    free(message.items);
    return sent;
}

/* The answer is a header, whose command says whether it worked, and then a code. */
static enum entry read_answer(const struct running *process, int socket, struct error *error)
{
    uint8_t answer[HEADER_SIZE + sizeof(uint32_t)];
    ssize_t size = await_logging(process, socket, answer, sizeof answer, error);
    if (size < 0)
        return ENTRY_FAILED;
    struct cursor cursor = cursor_over(answer, (size_t)size, HOST_IS_BIG_ENDIAN);
    cursor_take(&cursor, sizeof MAGIC + sizeof(uint16_t) + sizeof(uint8_t));
    bool succeeded = cursor_u8(&cursor) == SUCCEEDED;
    cursor_u16(&cursor);
    uint32_t code = cursor_u32(&cursor);
    if (succeeded && !code && !cursor.overrun)
        return ENTRY_MADE;
    return refuse_entry(process, error, "it refused to log, with code 0x%x; that needs .NET 8",
                        (unsigned)code);
}

static enum entry tell_runtime(const struct running *process, enum command command,
                               struct error *error)
{
    int socket = connect_to_runtime(process);
    if (socket < 0)
        return refuse_entry(process, error,
                            "it has no diagnostics socket in %s; start it without "
                            "DOTNET_EnableDiagnostics=0, and let it write there",
                            process->temp_folder);
    enum entry entry = send_command(process, socket, command, error)
                           ? read_answer(process, socket, error)
                           : ENTRY_FAILED;
    close(socket);
    return entry;
}

enum entry dotnet_start_logging(const struct running *process, struct error *error)
{
    enum entry entry = tell_runtime(process, ENABLE_PERF_MAP, error);
    /* It may yet get to that command, and must then find this one behind it. */
    int socket = entry == ENTRY_FAILED ? connect_to_runtime(process) : -1;
    if (socket >= 0) {
        struct error ignored;
        send_command(process, socket, DISABLE_PERF_MAP, &ignored);
        close(socket);
    }
    return entry;
}

/* The command waits in the socket of a process that is stopped, and takes effect later. */
bool dotnet_stop_logging(const struct running *process, struct error *error)
{
    return tell_runtime(process, DISABLE_PERF_MAP, error) == ENTRY_MADE;
}
