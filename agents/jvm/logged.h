/*
 * The compiled methods that are logged and not yet unloaded. When the JVM lists its code, it
 * repeats what its events have told or are about to tell. Any thread may call these.
 */
#ifndef AGENTS_JVM_LOGGED_H
#define AGENTS_JVM_LOGGED_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns false if it is there already. */
bool logged_add(jmethodID method, const void *code, jint size);
/* Notes the id that libjitwriter gave it, which logged_remove() returns; or else that gives 0. */
void logged_set_id(jmethodID method, const void *code, uint64_t id);
uint64_t logged_remove(jmethodID method, const void *code);
void logged_forget_all(void);

#endif
