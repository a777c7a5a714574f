/* The exit statuses, which are the same for every command. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

enum status {
    STATUS_DONE = 0,
    STATUS_PROBLEM = 1,       /* done, but a dump was missing or refused, or a check failed */
    STATUS_FAILED = 2,        /* nothing was produced */
    STATUS_OWN_FAILURE = 125, /* in place of 2, where the other statuses are a child's */
};

#endif
