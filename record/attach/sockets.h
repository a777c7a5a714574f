/* The sockets on which a running process listens, known by its own descriptors. */
#ifndef RECORD_ATTACH_SOCKETS_H
#define RECORD_ATTACH_SOCKETS_H

#include <netinet/in.h>
#include <sys/un.h>

#include "record/attach/running.h"

struct listener {
    uint64_t inode;
    uint16_t port;
    bool is_loopback;
    socklen_t size;
    union {
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    } address; /* to connect to */
};

typedef ARRAY(struct listener) listeners;

/* Free the items of both. The second finds the abstract Unix sockets whose names start so. */
listeners tcp_listeners_of(const struct running *process);
listeners abstract_listeners_of(const struct running *process, const char *prefix);

#endif
