/* The file that `jitdump record -p` keeps locked while it wants code to be logged. */
#ifndef AGENTS_JVM_LEASE_H
#define AGENTS_JVM_LEASE_H

#include <jni.h>
#include <stdbool.h>

/*
 * Starts a thread that waits for the lock on DIRECTORY/lease to end, and then calls `end` as a
 * thread of the JVM's. Only one lease is followed at a time.
 */
bool lease_follow(JavaVM *vm, const char *directory, void (*end)(void));

#endif
