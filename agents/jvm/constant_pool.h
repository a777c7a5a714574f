/* A class's constant pool, as in section 4.4 of the JVM specification. */
#ifndef AGENTS_JVM_CONSTANT_POOL_H
#define AGENTS_JVM_CONSTANT_POOL_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>

struct constant {
    const unsigned char *bytes; /* from its tag on; NULL for an unused index */
    size_t size;
    char *text; /* NULL unless it is a text */
};

struct constant_pool {
    unsigned char *bytes;
    struct constant *constants;
    size_t count;
};

struct method_reference {
    const char *class_name, *name, *signature;
};

/* Whether or not it works, call constant_pool_release() afterwards. */
bool constant_pool_read(jvmtiEnv *jvmti, jclass class, struct constant_pool *pool);
void constant_pool_release(jvmtiEnv *jvmti, struct constant_pool *pool);

/* False if the constant at this index is not a method. */
bool constant_pool_method(const struct constant_pool *pool, size_t index,
                          struct method_reference *method);

#endif
