/* Keeps the agent's presence from slowing virtual threads. */
#ifndef AGENTS_JVM_VIRTUAL_THREADS_H
#define AGENTS_JVM_VIRTUAL_THREADS_H

/* Call it on HotSpot only, and before any Java code runs: a switch under way would be left open. */
void spare_virtual_threads(void);

#endif
