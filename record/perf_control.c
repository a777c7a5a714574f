#include "record/perf_control.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

bool perf_ask(int control, const char *command, int patience)
{
    char answer[sizeof "ack\n"];
    return send(control, command, strlen(command), MSG_NOSIGNAL) > 0 &&
           poll(&(struct pollfd){control, POLLIN, 0}, 1, patience) == 1 &&
           recv(control, answer, sizeof answer, MSG_WAITALL) == sizeof answer;
}
