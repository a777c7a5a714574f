/* A compiled method, in libjitwriter's terms: its name, its lines and what was inlined into it. */
#ifndef AGENTS_JVM_COMPILED_H
#define AGENTS_JVM_COMPILED_H

#include <jitwriter.h>

#include "agents/jvm/method.h"

/* Places an inline site in the tree. Index 0 is the compiled method, index n is site n. */
struct site_node {
    const struct method *method;
    uint32_t first_child;
    uint32_t next_sibling;
};

struct compiled {
    struct jitwriter_function function; /* points into the rest */

    jvmtiEnv *jvmti;
    struct method *methods; /* each once */
    size_t method_count;
    struct site_node *nodes;
    struct jitwriter_inline_site *sites;
    struct jitwriter_inline_range *ranges;
    struct jitwriter_line *lines;
    uint32_t described; /* the lines and ranges cover the code up to here */
};

/*
 * Takes the arguments of a CompiledMethodLoad event. Fails if memory ran out or the method's class
 * is gone. Either way, call compiled_release() afterwards.
 *
 * `is_sparse` says that only safepoints have positions. The code between two of them then gets only
 * what they have in common.
 */
bool compiled_describe(struct compiled *compiled, jvmtiEnv *jvmti, jmethodID id, const void *code,
                       size_t size, const void *compile_info, bool is_sparse);
void compiled_release(struct compiled *compiled);

#endif
