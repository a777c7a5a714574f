#include "libjitsampler/linux/maps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perfdata/layout.h"

/* Reads a number, and steps over the separator after it. */
static uint64_t take_number(char **text, int base)
{
    uint64_t value = strtoull(*text, text, base);
    *text += **text != 0;
    return value;
}

/* /proc writes a line break in a path as \012, and escapes nothing else. */
static void restore_line_breaks(char *path)
{
    char *out = path;
    while (*path) {
        bool is_break = strncmp(path, "\\012", 4) == 0;
        *out++ = (char)(is_break ? '\n' : *path);
        path += is_break ? 4 : 1;
    }
    *out = 0;
}

/* perf is never told the names that a program gives its memory, and would take them for files. */
static const char *path_for_perf(char *path)
{
    if (strncmp(path, "[anon:", strlen("[anon:")) == 0)
        return "";
    if (strncmp(path, "[anon_shmem:", strlen("[anon_shmem:")) == 0)
        return "/dev/zero (deleted)";
    if (strchr(path, '\\'))
        restore_line_breaks(path);
    return path;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE   PATH" */
static void visit_line(char *text, jsmp_mapping_visitor *visit, void *context)
{
    struct jsmp_mapping mapping = {.start = take_number(&text, 16)};
    mapping.end = take_number(&text, 16);
    if (strnlen(text, 5) < 5 || (text[1] == 'w' && text[2] != 'x'))
        return;
    mapping.protection = (text[0] == 'r' ? PERFDATA_PROT_READ : 0) |
                         (text[1] == 'w' ? PERFDATA_PROT_WRITE : 0) |
                         (text[2] == 'x' ? PERFDATA_PROT_EXEC : 0);
    mapping.shared = text[3] == 's';
    text += 5;
    mapping.file_offset = take_number(&text, 16);
    mapping.major = (uint32_t)take_number(&text, 16);
    mapping.minor = (uint32_t)take_number(&text, 16);
    mapping.inode = take_number(&text, 10);
    mapping.path = path_for_perf(text + strspn(text, " "));
    visit(context, &mapping);
}

/* Not stdio, whose list of open files the host's exit() and fork() walk and lock. */
int jsmp_scan_maps_file(const char *path, jsmp_mapping_visitor *visit, void *context)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    char buffer[20 << 10]; /* holds the longest line: a path with every byte escaped */
    size_t kept = 0;
    int result = -ENOENT;
    ssize_t got;
    while ((got = read(fd, buffer + kept, sizeof buffer - kept)) > 0) {
        char *line = buffer;
        kept += (size_t)got;
        for (char *end; (end = memchr(line, '\n', kept)) != NULL; line = end + 1) {
            *end = 0;
            kept -= (size_t)(end + 1 - line);
            visit_line(line, visit, context);
            result = 0;
        }
        memmove(buffer, line, kept);
    }
    if (got < 0 || kept)
        result = -EIO;
    close(fd);
    return result;
}

/* The first is empty once the main thread has ended; an emulator translates only the first. */
int jsmp_scan_mappings(jsmp_mapping_visitor *visit, void *context)
{
    int result = jsmp_scan_maps_file("/proc/self/maps", visit, context);
    return result == -ENOENT ? jsmp_scan_maps_file("/proc/thread-self/maps", visit, context)
                             : result;
}
