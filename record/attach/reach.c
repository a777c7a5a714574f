#include "record/attach/reach.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "record/child.h"

#define MOMENT_MS 5

union descriptor_room {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

static bool is_ready(int fd, short event, struct deadline deadline)
{
    errno = ETIMEDOUT;
    return poll(&(struct pollfd){fd, event, 0}, 1, deadline_milliseconds_left(deadline)) == 1;
}

static bool differs(const struct running *process, const char *name)
{
    struct stat theirs, ours;
    char *own = string_format("/proc/self/%s", name);
    bool is_other = fstatat(process->proc, name, &theirs, 0) == 0 && stat(own, &ours) == 0 &&
                    (theirs.st_ino != ours.st_ino || theirs.st_dev != ours.st_dev);
    free(own);
    return is_other;
}

static bool take_its_place(const struct running *process, bool needs_network)
{
    bool is_root = geteuid() == 0;
    bool has_own_root = differs(process, "root");
    int spaces = (differs(process, "ns/mnt") ? CLONE_NEWNS : 0) |
                 (needs_network && differs(process, "ns/net") ? CLONE_NEWNET : 0);
    /* That is how the owner of a rootless container gets the right to the others. */
    if (!is_root && differs(process, "ns/user"))
        spaces |= CLONE_NEWUSER;
    /* Its root leads to its mounts too, for a container that may not enter namespaces. */
    if (spaces && setns(process->pidfd, spaces) != 0 && spaces != CLONE_NEWNS)
        return false;
    if ((has_own_root || spaces & CLONE_NEWNS) && (fchdir(process->root) != 0 || chroot(".") != 0))
        return false;
    if (!is_root || (process->uid == 0 && process->gid == getegid()))
        return true;
    return setgroups(0, NULL) == 0 && setgid(process->gid) == 0 && setuid(process->uid) == 0;
}

static void send_result(int channel, int fd)
{
    int code = fd < 0 ? errno : 0;
    union descriptor_room room = {.header = {.cmsg_len = CMSG_LEN(sizeof fd),
                                             .cmsg_level = SOL_SOCKET,
                                             .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&room.header), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){&code, sizeof code},
                             .msg_iovlen = 1,
                             .msg_control = &room,
                             .msg_controllen = fd < 0 ? 0 : sizeof room};
    sendmsg(channel, &message, MSG_NOSIGNAL);
}

static int receive_result(int channel, struct deadline deadline)
{
    int code = EIO, fd = -1;
    union descriptor_room room;
    struct msghdr message = {.msg_iov = &(struct iovec){&code, sizeof code},
                             .msg_iovlen = 1,
                             .msg_control = &room,
                             .msg_controllen = sizeof room};
    if (!is_ready(channel, POLLIN, deadline))
        return -1;
    if (recvmsg(channel, &message, MSG_CMSG_CLOEXEC) > 0 && message.msg_controllen)
        memcpy(&fd, CMSG_DATA(&room.header), sizeof fd);
    errno = code;
    return fd;
}

static int run_job(const struct running *process, bool needs_network, reach_job *job,
                   const void *context, struct deadline deadline)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t worker = fork();
    if (worker == 0) {
        send_result(ends[1], take_its_place(process, needs_network) ? job(context) : -1);
        _exit(0);
    }
    close(ends[1]);
    int fd = worker > 0 ? receive_result(ends[0], deadline) : -1;
    int code = errno;
    close(ends[0]);
    if (worker > 0) {
        kill(worker, SIGKILL);
        wait_for_process(worker);
    }
    errno = code;
    return fd;
}

int reach_as(const struct running *process, reach_job *job, const void *context,
             struct deadline deadline)
{
    return run_job(process, false, job, context, deadline);
}

struct address {
    const struct sockaddr *bytes;
    socklen_t size;
};

static int connect_to(const void *context)
{
    const struct address *address = context;
    int fd = socket(address->bytes->sa_family, SOCK_STREAM, 0);
    return fd >= 0 && connect(fd, address->bytes, address->size) == 0 &&
                   fcntl(fd, F_SETFL, O_NONBLOCK) == 0
               ? fd
               : -1;
}

int reach_connect(const struct running *process, const void *address, socklen_t size,
                  struct deadline deadline)
{
    return run_job(process, true, connect_to, &(struct address){address, size}, deadline);
}

int reach_connect_path(const struct running *process, const char *path, struct deadline deadline)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path));
    int fd = reach_as(process, connect_to, &(struct address){(void *)&address, sizeof address},
                      deadline);
    struct ucred peer;
    if (fd < 0 || (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
                   peer.pid == process->pid))
        return fd;
    close(fd);
    errno = ECONNREFUSED;
    return -1;
}

static bool fail_to_answer(const struct running *process, struct error *error)
{
    return running_check(process, error) &&
           FAIL(error, process->label, NO_OFFSET,
                "does not answer, so it may be hung or overloaded; try again, or record it without "
                "JIT names by --runtime none");
}

bool reach_pause(const struct running *process, struct deadline deadline, struct error *error)
{
    return (deadline_milliseconds_left(deadline) &&
            !is_ready(process->pidfd, POLLIN, deadline_in(MOMENT_MS))) ||
           fail_to_answer(process, error);
}

static bool await(const struct running *process, int socket, short event, struct deadline deadline,
                  struct error *error)
{
    struct pollfd both[] = {{socket, event, 0}, {process->pidfd, POLLIN, 0}};
    int left = deadline_milliseconds_left(deadline);
    return (left && poll(both, LENGTH_OF(both), left) > 0 && both[0].revents) ||
           fail_to_answer(process, error);
}

static bool fail_to_talk(const struct running *process, struct error *error)
{
    error_describe_system(error, process->label, "talk with it");
    running_check(process, error);
    return false;
}

bool reach_send(const struct running *process, int socket, const void *bytes, size_t size,
                struct deadline deadline, struct error *error)
{
    for (size_t sent = 0; sent < size;) {
        if (!await(process, socket, POLLOUT, deadline, error))
            return false;
        ssize_t count = send(socket, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0)
            return fail_to_talk(process, error);
        sent += (size_t)count;
    }
    return true;
}

ssize_t reach_receive(const struct running *process, int socket, void *bytes, size_t room,
                      struct deadline deadline, struct error *error)
{
    if (!await(process, socket, POLLIN, deadline, error))
        return -1;
    ssize_t count = recv(socket, bytes, room, 0);
    if (count < 0)
        fail_to_talk(process, error);
    return count;
}
