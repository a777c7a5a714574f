/* What the JVM knows of one Java method. */
#ifndef AGENTS_JVM_METHOD_H
#define AGENTS_JVM_METHOD_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

struct method {
    jmethodID id;
    char *name;
    char *file;                  /* NULL if its class does not say */
    jvmtiLineNumberEntry *lines; /* in no order; none for a native method, or after javac -g:none */
    jint line_count;
};

/* The name alone, given the lasting name of its class. Free the result, which may be NULL. */
char *method_name(jvmtiEnv *jvmti, jmethodID id, const char *class_name);

/* Fails if memory ran out or its class is gone, and then leaves nothing to release. */
bool method_describe(jvmtiEnv *jvmti, jmethodID id, struct method *method);
void method_release(jvmtiEnv *jvmti, struct method *method);

/* The line of the bytecode at this index, or 0. */
uint32_t method_line_at(const struct method *method, jint bytecode_index);

#endif
