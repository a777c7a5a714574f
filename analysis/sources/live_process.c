#include "analysis/sources/live_process.h"

#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "base/files/text_file.h"

#define FIELDS_FROM_NAME_TO_START 20

static struct buffer read_entry(uint32_t pid, const char *name)
{
    char *path = string_format("/proc/%" PRIu32 "/%s", pid, name);
    struct buffer text = {0};
    struct error ignored;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        text_file_read(fd, path, &text, &ignored);
        close(fd);
    }
    buffer_u8(&text, 0);
    free(path);
    return text;
}

char *live_process_entry(uint32_t pid, const char *name)
{
    return (char *)read_entry(pid, name).items;
}

char *live_process_name(uint32_t pid)
{
    char *name = live_process_entry(pid, "comm");
    name[strcspn(name, "\n")] = '\0';
    return name;
}

bool live_process_has_variable(uint32_t pid, const char *entry)
{
    struct buffer all = read_entry(pid, "environ");
    const char *text = (const char *)all.items;
    bool has = false;
    for (size_t at = 0; !has && at < all.count; at += strlen(text + at) + 1)
        has = strcmp(text + at, entry) == 0;
    free(all.items);
    return has;
}

static uint32_t last_number(const char *status, const char *label, uint32_t otherwise)
{
    const char *line = strstr(status, label);
    const char *tab = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;
    return tab ? (uint32_t)strtoul(tab, NULL, 10) : otherwise;
}

static uint64_t now_by(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

struct live_process live_process_read(uint32_t pid)
{
    struct live_process live = {0};
    char *numbers = live_process_entry(pid, "stat");
    const char *field = strrchr(numbers, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
        field = strchr(field + 1, ' ');
    if (field) {
        char *status = live_process_entry(pid, "status");
        uint64_t since_boot = strtoull(field, NULL, 10) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
        live = (struct live_process){pid, last_number(status, "\nNSpid:", pid),
                                     last_number(status, "\nUid:", 0),
                                     now_by(CLOCK_REALTIME) - now_by(CLOCK_BOOTTIME) + since_boot,
                                     last_number(status, "\nPPid:", 0)};
        free(status);
    }
    free(numbers);
    return live;
}

struct mmap_event live_process_parse_mapping(uint32_t pid, char *line)
{
    struct mmap_event event = {.pid = pid, .tid = pid, .start = strtoull(line, &line, 16)};
    event.size = strtoull(line + 1, &line, 16) - event.start;
    event.protection = (line[1] == 'r' ? PERFDATA_PROT_READ : 0) |
                       (line[2] == 'w' ? PERFDATA_PROT_WRITE : 0) |
                       (line[3] == 'x' ? PERFDATA_PROT_EXEC : 0);
    event.flags = line[4] == 's' ? PERFDATA_MAP_SHARED : PERFDATA_MAP_PRIVATE;
    event.file_offset = strtoull(line + strlen(" rwxp"), &line, 16);
    event.identity.major = (uint32_t)strtoul(line, &line, 16);
    event.identity.minor = (uint32_t)strtoul(line + 1, &line, 16);
    event.identity.inode = strtoull(line, &line, 10);
    event.path = line + strspn(line, " ");
    if (!*event.path) {
        event.path = "//anon";
        event.file_offset = event.start;
    }
    return event;
}

bool live_process_is_asleep(uint32_t pid)
{
    char *numbers = live_process_entry(pid, "stat");
    const char *name_end = strrchr(numbers, ')');
    bool is_asleep = name_end && strncmp(name_end, ") S", 3) == 0;
    free(numbers);
    return is_asleep;
}
