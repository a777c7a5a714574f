/*
 * Passes the agent on to a JVM. One that cannot load it does not start, so `record` leaves it out
 * of JAVA_TOOL_OPTIONS, which would reach other roots and C libraries too.
 */
#ifndef AGENTS_COLLECTOR_JAVA_OFFER_H
#define AGENTS_COLLECTOR_JAVA_OFFER_H

#include <stdbool.h>
#include <stddef.h>

/* What getenv() is to give in place of the user's options, which may be NULL. */
char *java_options_with_offer(char *users);

/*
 * A script may replace LD_PRELOAD, and so start a JVM that has no collector. This is the room for
 * its environment with the agent, or 0 if that needs no change. Both are safe after vfork().
 */
size_t room_with_java_offer(const char *program, bool search_path, char *const *environment);
char **environment_with_java_offer(char *const *environment, void *room);

#endif
