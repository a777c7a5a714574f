/*
 * The compiled methods that are logged and not yet unloaded. When the JVM lists its code, it
 * repeats what its events have told or are about to tell. Any thread may call these.
 */
#ifndef AGENTS_JVM_LOGGED_H
#define AGENTS_JVM_LOGGED_H

#include <jvmti.h>
#include <stdbool.h>

/* Returns false if it is there already. */
bool logged_add(jmethodID method, const void *code, jint size);
void logged_remove(jmethodID method, const void *code);

#endif
