/*
 * A thread waits on an abstract Unix socket. `jitdump record -p` sends a folder and a NUL, and gets
 * back a NUL, after a reason if it failed. Logging lasts until that connection ends.
 */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "libjitwriter/failure.h"
#include "libjitwriter/writer.h"

#define RETRY_MS 100
#define LOOK_EVERY_MS 1000

/* The host may close any descriptor and reuse its number, so each use checks the inode first. */
struct jitw_socket {
    int fd;
    ino_t inode;
};

struct jitwriter_listener {
    jitwriter_switch *on_switch;
    void *context;
    pthread_t thread;

    /* These change under listeners_lock, which is never held during a callback. */
    struct jitwriter_listener *next;
    struct jitw_socket door, connection;
    jitwriter *writer;
    atomic_bool must_stop;
    bool is_inherited; /* through fork(), so it has no thread */
};

static struct jitw_lock listeners_lock = {JITW_LOCK_INITIALIZER};
static struct jitwriter_listener *listeners;

/* A host may count on getting 0, 1 or 2 back after it has closed them. */
static struct jitw_socket keep_socket(int fd)
{
    int kept = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    struct stat status = {0};
    if (fd >= 0)
        close(fd);
    if (kept >= 0)
        fstat(kept, &status);
    return (struct jitw_socket){kept, status.st_ino};
}

/* -1 if it is no longer ours. */
static int socket_number(struct jitw_socket kept)
{
    struct stat status;
    return fstat(kept.fd, &status) == 0 && S_ISSOCK(status.st_mode) && status.st_ino == kept.inode
               ? kept.fd
               : -1;
}

static void close_socket(struct jitw_socket *kept)
{
    if (socket_number(*kept) >= 0)
        close(kept->fd);
    kept->fd = -1;
}

static bool is_trusted(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

/* False if it must stop, or has lost the socket. Nothing wakes it when the host closes that. */
static bool await_input(const struct jitwriter_listener *listener, struct jitw_socket kept)
{
    while (!listener->must_stop && socket_number(kept) >= 0)
        if (poll(&(struct pollfd){kept.fd, POLLIN, 0}, 1, LOOK_EVERY_MS) > 0)
            return !listener->must_stop;
    return false;
}

static bool receive_folder(const struct jitwriter_listener *listener, char folder[PATH_MAX])
{
    for (size_t size = 0; size < PATH_MAX && await_input(listener, listener->connection);) {
        ssize_t count =
            recv(socket_number(listener->connection), folder + size, PATH_MAX - size, MSG_DONTWAIT);
        if (count <= 0)
            return false;
        size += (size_t)count;
        if (!folder[size - 1])
            return true;
    }
    return false;
}

static void set_writer(struct jitwriter_listener *listener, jitwriter *writer)
{
    jitw_lock(&listeners_lock);
    listener->writer = writer;
    jitw_unlock(&listeners_lock);
}

static void switch_off(struct jitwriter_listener *listener)
{
    jitwriter *writer = listener->writer;
    if (!writer)
        return;
    listener->on_switch(NULL, listener->context);
    set_writer(listener, NULL);
    jitwriter_close(writer);
}

static void serve_recording(struct jitwriter_listener *listener)
{
    char folder[PATH_MAX];
    if (!receive_folder(listener, folder))
        return;
    struct jitwriter_options options = {
        .struct_size = sizeof options, .directory = folder, .mode = JITWRITER_MODE_APPEND};
    jitwriter *writer;
    const char *answer = jitwriter_open(&writer, &options) == 0 ? "" : jitwriter_error();
    set_writer(listener, writer);
    if (writer)
        listener->on_switch(writer, listener->context);
    ssize_t sent =
        send(socket_number(listener->connection), answer, strlen(answer) + 1, MSG_NOSIGNAL);
    if (writer && sent > 0)
        await_input(listener, listener->connection);
    switch_off(listener);
}

static void *wait_for_recordings(void *context)
{
    struct jitwriter_listener *listener = context;
    /* A thread that waited in accept() would hold a descriptor's number all that time. */
    while (await_input(listener, listener->door)) {
        jitw_lock(&listeners_lock);
        listener->connection =
            keep_socket(accept4(socket_number(listener->door), NULL, NULL, SOCK_CLOEXEC));
        jitw_unlock(&listeners_lock);
        if (!listener->must_stop && listener->connection.fd < 0)
            poll(NULL, 0, RETRY_MS);
        else if (!listener->must_stop && is_trusted(listener->connection.fd))
            serve_recording(listener);
        jitw_lock(&listeners_lock);
        close_socket(&listener->connection);
        jitw_unlock(&listeners_lock);
    }
    return NULL;
}

static void lock_listeners(void)
{
    jitw_lock(&listeners_lock);
}

static void unlock_listeners(void)
{
    jitw_unlock(&listeners_lock);
}

/* Nobody would switch a child's logging off. */
static void silence_in_child(void)
{
    int saved_errno = errno;
    for (struct jitwriter_listener *listener = listeners; listener; listener = listener->next) {
        close_socket(&listener->door);
        close_socket(&listener->connection);
        listener->is_inherited = true;
        if (listener->writer)
            atomic_store(&listener->writer->paused, true);
    }
    unlock_listeners();
    errno = saved_errno;
}

/* At load time, as for writers: the host's handlers must take its locks before ours do. */
__attribute__((constructor(102))) static void watch_listeners_forks(void)
{
    jitw_watch_forks(lock_listeners, unlock_listeners, silence_in_child);
}

/* The inode makes the name unique, where pids repeat between containers that share a network. */
static int open_door(struct jitwriter_listener *listener)
{
    listener->door = keep_socket(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    int fd = listener->door.fd;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1,
                          JITDUMP_LISTENER_PREFIX "%llu", (unsigned long long)listener->door.inode);
    socklen_t size = (socklen_t)offsetof(struct sockaddr_un, sun_path) + 1 + (socklen_t)length;
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, size) != 0 || listen(fd, SOMAXCONN) != 0)
        return -errno;
    return 0;
}

static int start_thread(struct jitwriter_listener *listener)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = -pthread_create(&listener->thread, NULL, wait_for_recordings, listener);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int jitwriter_listen(jitwriter_listener **listener, jitwriter_switch *on_switch, void *context)
{
    if (listener)
        *listener = NULL;
    if (!listener || !on_switch)
        return JITW_FAIL(-EINVAL,
                         "jitwriter_listen() needs a place for the listener, and a callback");
    struct jitwriter_listener *made = malloc(sizeof *made);
    if (!made)
        return JITW_FAIL_MEMORY();
    *made = (struct jitwriter_listener){
        .on_switch = on_switch, .context = context, .connection = {.fd = -1}};
    jitw_lock(&listeners_lock);
    int error = open_door(made);
    if (!error)
        error = start_thread(made);
    if (error) {
        close_socket(&made->door);
        free(made);
    } else {
        made->next = listeners;
        *listener = listeners = made;
    }
    jitw_unlock(&listeners_lock);
    return error ? JITW_FAIL(error, "cannot listen for jitdump: %s", strerror(-error)) : 0;
}

void jitwriter_stop_listening(jitwriter_listener *listener)
{
    if (!listener)
        return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (listener->is_inherited) {
        switch_off(listener);
    } else {
        jitw_lock(&listeners_lock);
        listener->must_stop = true;
        shutdown(socket_number(listener->connection), SHUT_RDWR);
        shutdown(socket_number(listener->door), SHUT_RDWR);
        jitw_unlock(&listeners_lock);
        pthread_join(listener->thread, NULL);
    }
    jitw_lock(&listeners_lock);
    struct jitwriter_listener **link = &listeners;
    while (*link != listener)
        link = &(*link)->next;
    *link = listener->next;
    close_socket(&listener->door);
    jitw_unlock(&listeners_lock);
    free(listener);
    pthread_setcancelstate(cancel_state, &cancel_state);
}
