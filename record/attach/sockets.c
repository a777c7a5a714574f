#include "record/attach/sockets.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"

#define TCP_LISTENS 0x0au
#define UNIX_LISTENS 0x10000u

typedef bool line_reader(const char *line, const char *prefix, struct listener *listener);

static bool read_tcp_line(const char *line, const char *prefix, struct listener *listener)
{
    (void)prefix;
    char digits[33];
    unsigned state;
    if (sscanf(line, "%*s %32[0-9A-F]:%" SCNx16 " %*s %x %*s %*s %*s %*s %*s %" SCNu64, digits,
               &listener->port, &state, &listener->inode) != 4 ||
        state != TCP_LISTENS)
        return false;
    uint32_t words[4] = {0};
    for (size_t i = 0; i < strlen(digits) / 8; i++)
        sscanf(digits + 8 * i, "%8" SCNx32, &words[i]);
    /* A connection to the address that means "any" goes to loopback. */
    listener->is_on_any = !digits[strspn(digits, "0")];
    if (strlen(digits) == 8) {
        listener->address.v4 = (struct sockaddr_in){
            .sin_family = AF_INET, .sin_port = htons(listener->port), .sin_addr = {words[0]}};
        listener->size = sizeof listener->address.v4;
        listener->is_loopback = ntohl(words[0]) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
        return true;
    }
    struct sockaddr_in6 *address = &listener->address.v6;
    *address = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(listener->port)};
    memcpy(&address->sin6_addr, words, sizeof words);
    listener->size = sizeof *address;
    listener->is_loopback = IN6_IS_ADDR_LOOPBACK(&address->sin6_addr);
    return true;
}

static bool read_unix_line(const char *line, const char *prefix, struct listener *listener)
{
    struct sockaddr_un *address = &listener->address.local;
    char *name = address->sun_path + 1;
    unsigned flags;
    if (sscanf(line, "%*s %*s %*s %x %*s %*s %" SCNu64 " @%100s", &flags, &listener->inode, name) !=
        3)
        return false;
    address->sun_family = AF_UNIX;
    listener->size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
    return flags & UNIX_LISTENS && text_starts_with(name, prefix);
}

/* A table lists the sockets of the whole network namespace. */
static void add_table(const struct running *process, const char *table, line_reader *read_line,
                      const char *prefix, listeners *all)
{
    char *text = running_read(process, table, NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        struct listener listener = {0};
        if (read_line(line, prefix, &listener))
            *ARRAY_PUSH(all) = listener;
    }
    free(text);
}

static listeners keep_own(const struct running *process, listeners all)
{
    listeners own = {0};
    int fd = all.count ? openat(process->proc, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    DIR *folder = fd < 0 ? NULL : memory_require(fdopendir(fd));
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        char link[64] = "";
        uint64_t inode;
        if (readlinkat(fd, entry->d_name, link, sizeof link - 1) < 0 ||
            sscanf(link, "socket:[%" SCNu64 "]", &inode) != 1)
            continue;
        ARRAY_FOR_EACH(listener, &all)
            if (listener->inode == inode)
                *ARRAY_PUSH(&own) = *listener;
    }
    if (folder)
        closedir(folder);
    free(all.items);
    return own;
}

static listeners all_tcp_listeners(const struct running *process)
{
    listeners all = {0};
    add_table(process, "net/tcp", read_tcp_line, NULL, &all);
    add_table(process, "net/tcp6", read_tcp_line, NULL, &all);
    return all;
}

listeners tcp_listeners_of(const struct running *process)
{
    return keep_own(process, all_tcp_listeners(process));
}

bool loopback_port_is_taken(const struct running *process, uint16_t port)
{
    listeners all = all_tcp_listeners(process);
    bool is_taken = false;
    ARRAY_FOR_EACH(listener, &all)
        is_taken |= listener->port == port && (listener->is_loopback || listener->is_on_any);
    free(all.items);
    return is_taken;
}

listeners abstract_listeners_of(const struct running *process, const char *prefix)
{
    listeners all = {0};
    add_table(process, "net/unix", read_unix_line, prefix, &all);
    return keep_own(process, all);
}
