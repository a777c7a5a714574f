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
    bool is_on_any; /* of the host's addresses */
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
/* Whether any process in its network namespace listens where a socket on loopback would. */
bool loopback_port_is_taken(const struct running *process, uint16_t port);

#endif
