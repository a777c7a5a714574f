#include "record/attach/sockets.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"

#define TCP_LISTENS 0x0au
#define UNIX_LISTENS 0x10000u
#define WORD_DIGITS 8u
#define SOCKET_LINK "socket:["

/* The columns of the kernel's tables. */
enum {
    TCP_ADDRESS = 1,
    TCP_STATE = 3,
    TCP_INODE = 9,
    UNIX_FLAGS = 3,
    UNIX_INODE = 6,
    UNIX_NAME = 7,
};

typedef bool line_reader(const char *line, const char *prefix, struct listener *listener);

/* A line from one of its columns on, which count from 0; or "". */
static const char *column(const char *line, unsigned number)
{
    for (line += strspn(line, " "); number--; line += strspn(line, " "))
        line += strcspn(line, " ");
    return line;
}

static bool read_tcp_line(const char *line, const char *prefix, struct listener *listener)
{
    (void)prefix;
    const char *digits = column(line, TCP_ADDRESS);
    size_t length = strspn(digits, "0123456789ABCDEF");
    uint32_t words[4] = {0};
    if (digits[length] != ':' || length > 2 * sizeof words ||
        strtoul(column(line, TCP_STATE), NULL, 16) != TCP_LISTENS)
        return false;
    listener->port = (uint16_t)strtoul(digits + length + 1, NULL, 16);
    listener->inode = strtoull(column(line, TCP_INODE), NULL, 10);
    for (size_t i = 0; i < length / WORD_DIGITS; i++) {
        char word[WORD_DIGITS + 1] = "";
        words[i] = (uint32_t)strtoul(memcpy(word, digits + WORD_DIGITS * i, WORD_DIGITS), NULL, 16);
    }
    /* A connection to the address that means "any" goes to loopback. */
    listener->is_on_any = strspn(digits, "0") == length;
    if (length == WORD_DIGITS) {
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
    const char *name = column(line, UNIX_NAME);
    size_t length = strlen(name);
    if (*name != '@' || length > sizeof address->sun_path || !text_starts_with(name + 1, prefix))
        return false;
    address->sun_family = AF_UNIX;
    memcpy(address->sun_path + 1, name + 1, length - 1);
    listener->size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    listener->inode = strtoull(column(line, UNIX_INODE), NULL, 10);
    return strtoul(column(line, UNIX_FLAGS), NULL, 16) & UNIX_LISTENS;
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
        if (readlinkat(fd, entry->d_name, link, sizeof link - 1) < 0 ||
            !text_starts_with(link, SOCKET_LINK))
            continue;
        uint64_t inode = strtoull(link + strlen(SOCKET_LINK), NULL, 10);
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
