/*
 * Gives every method a stand-in: a function of no real code, at an address made from the pointer
 * by which an interpreter frame knows the method. docs/reference/java.md has the reasons.
 */
#ifndef AGENTS_JVM_INTERPRETED_H
#define AGENTS_JVM_INTERPRETED_H

#include <jitwriter.h>
#include <jvmti.h>

struct stand_in_log {
    uint64_t (*now)(void);
    void (*add)(const struct jitwriter_function *function);
};

/*
 * Logs the methods of the classes that are there, as of `since`, and from then on those of each
 * class that is prepared or redefined. It does nothing in a JVM whose methods it cannot find.
 */
void interpreted_start(jvmtiEnv *jvmti, JNIEnv *jni, struct stand_in_log log, uint64_t since);

/* The callback for ClassPrepare, which interpreted_start() switches on. */
void JNICALL interpreted_on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class);

#endif
