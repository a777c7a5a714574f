/*
 * The compiled methods that are logged and not yet unloaded. When the JVM lists its code, it
 * repeats what its events have told or are about to tell. Any thread may call these.
 */
#ifndef AGENTS_JVM_LOGGED_H
#define AGENTS_JVM_LOGGED_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

struct receipt {
    uint64_t id; /* from libjitwriter */
    uint64_t time;
};

/* Returns false if it is there already. */
bool logged_add(jmethodID method, const void *code, jint size);
/* Notes what logged_remove() is to return; or else that gives zeros. */
void logged_set_receipt(jmethodID method, const void *code, struct receipt receipt);
struct receipt logged_remove(jmethodID method, const void *code);
void logged_forget_all(void);

#endif
