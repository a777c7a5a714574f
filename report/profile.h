/* Samples, named and counted: what every output is made from. All its strings are plain text. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "base/number.h"
#include "base/number_map.h"
#include "base/string_set.h"

enum code_kind {
    CODE_JIT,
    CODE_NATIVE,
    CODE_KERNEL,
    CODE_UNKNOWN, /* in no known memory */
    CODE_PROCESS, /* no code: the root of a process's stacks */
};

/* As JSON and the tables spell them. */
extern const char *const code_kind_names[];

struct cost {
    uint64_t samples;
    uint64_t period; /* their sum: nanoseconds for a clock, else events */
};

/* Below, a string, module, function, place, location, node or thread is an index. */
struct module {
    enum code_kind kind;
    uint32_t path;
    uint32_t build_id; /* in hexadecimal, or "" */
};

/* All code of one name in one module, inlined or not. */
struct function {
    uint32_t module;
    uint32_t name;
    uint32_t symbol; /* the name before demangling */
    bool is_named;   /* otherwise it stands for all the module's code that has no name */
};

#define NO_PLACE 0u

struct place {
    uint32_t file;
    uint32_t line;
};

struct location {
    uint32_t function;
    uint32_t place;
    uint32_t inlined_into; /* the location of the call, or NO_INDEX */
};

/* One frame of a stack. The tree of nodes has a level for each inlined call too. */
struct node {
    uint32_t parent; /* lower than its own index; NO_INDEX above a process */
    uint32_t location;
};

/* A thread, while it had one name and one VM state. */
struct thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t command;
    uint32_t name;
    uint32_t state; /* "" if the recording has none */
    bool is_waiting;
};

struct stack {
    uint32_t leaf;
    uint32_t thread;
    struct cost cost;
};

struct profile {
    struct string_set strings; /* the first is "" */
    ARRAY(struct module) modules;
    ARRAY(struct function) functions;
    ARRAY(struct place) places;
    ARRAY(struct location) locations;
    ARRAY(struct node) nodes;
    ARRAY(struct thread) threads;
    ARRAY(struct stack) stacks;
    struct cost total;

    uint32_t title;
    uint32_t event;
    uint32_t program; /* the path of the one that the process with most samples ran, or "" */
    bool period_is_time;
    bool has_waits;      /* it counts elapsed time, and its threads say whether they ran */
    uint64_t start_time; /* in nanoseconds since 1970, or 0 */
    uint64_t duration;

    /* Each of these maps gives an index plus one. */
    struct number_map module_index, function_index, place_index, location_index, stack_index;
    struct table node_index;
    ARRAY(uint32_t) inlined_calls;
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);

/* Each gives the index of an equal item, which it adds if there is none. */
uint32_t profile_string(struct profile *profile, const char *text);
uint32_t profile_module(struct profile *profile, enum code_kind kind, const char *path,
                        const char *build_id);
uint32_t profile_function(struct profile *profile, struct function function);
/* Line 0 gives NO_PLACE. */
uint32_t profile_place(struct profile *profile, const char *file, uint32_t line);
uint32_t profile_location(struct profile *profile, struct location location);
/* The node for `location` under `parent`, below those of the calls that it was inlined into. */
uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t location);

void profile_add_cost(struct profile *profile, uint32_t leaf, uint32_t thread, struct cost cost);

static inline const char *profile_text(const struct profile *profile, uint32_t string)
{
    return profile->strings.strings.items[string];
}

static inline const struct location *node_location(const struct profile *profile, uint32_t node)
{
    return &profile->locations.items[profile->nodes.items[node].location];
}

static inline const char *function_name(const struct profile *profile, uint32_t function)
{
    return profile_text(profile, profile->functions.items[function].name);
}

static inline const struct module *function_module(const struct profile *profile, uint32_t function)
{
    return &profile->modules.items[profile->functions.items[function].module];
}

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->samples += cost.samples;
    sum->period = saturating_add(sum->period, cost.period);
}

#endif
