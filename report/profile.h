/* Samples, named and counted: what every output is made from. All its strings are plain text. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "analysis/spellings/spelling.h"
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

/* What a sample's time went to, judged by its whole stack and its thread. */
enum activity {
    ACTIVITY_OPTIMISED,
    ACTIVITY_BASELINE,
    ACTIVITY_COMPILED, /* generated code of no known tier */
    ACTIVITY_INTERPRETED,
    ACTIVITY_RUNTIME,
    ACTIVITY_COLLECTING,
    ACTIVITY_COMPILING,
    ACTIVITY_NATIVE,
    ACTIVITY_KERNEL,
    ACTIVITY_UNKNOWN,
    ACTIVITY_COUNT,
};

/* As JSON and the tables spell them. */
extern const char *const code_kind_names[];
extern const char *const tier_names[TIER_COUNT];
extern const char *const category_names[CATEGORY_COUNT];
extern const char *const activity_names[ACTIVITY_COUNT];

struct cost {
    uint64_t samples;
    uint64_t period; /* their sum: nanoseconds for a clock, else events */
};

/* Below, a field that is named after a struct, or holds a string, is an index. */
struct module {
    enum code_kind kind;
    uint32_t path;
    uint32_t build_id; /* in hexadecimal, or "" */
};

#define NO_PLACE 0u

struct place {
    uint32_t file;
    uint32_t line;   /* 0 in NO_PLACE, and in a definition's if only its file is known */
    uint32_t column; /* 0 if unknown; in a location's, also without `needs_columns` */
};

/* What a user calls one function, whatever its tiers and however often it was compiled. */
struct definition {
    uint32_t module;
    uint32_t name; /* readable, and without tier or file; others may have the same */
    uint32_t place;
    uint32_t variant;     /* a string that tells it from others of its name and place */
    uint32_t first_place; /* if `place` has no line: the first of its lines that was sampled */
    enum category category;
    bool is_stand_in;  /* for other functions, so it has no place */
    uint32_t function; /* the first of its functions */
};

/* A definition's code under one logged name, inlined or not. */
struct function {
    uint32_t module;
    uint32_t name;   /* as logged, but demangled */
    uint32_t symbol; /* the name before demangling */
    bool is_named;   /* otherwise it stands for all the module's code that has no name */
    enum tier tier;  /* by its name; a location knows better */
    uint32_t definition;
    uint32_t namesake; /* the module's first function of this name */
};

/* One stretch of machine code that a stack holds: a compilation, or a native symbol. */
struct code {
    uint32_t function;
    uint32_t pid;     /* of a process that ran it */
    int64_t time;     /* when it was compiled, as in a sample; 0 for native code */
    uint64_t address; /* where it first ran; for native code, what its file says */
    uint32_t size;
    uint16_t machine; /* ELF's number for its architecture */
    uint8_t *bytes;   /* NULL if they were not logged */
};

struct location {
    uint32_t function;
    uint32_t place;
    uint32_t inlined_into;  /* the location of the call, or NO_INDEX */
    enum tier tier;         /* of the code that holds it */
    enum category category; /* its function's, which profile_location() fills in */
    uint32_t code;          /* NO_INDEX if unknown, and without `needs_code` */
    uint32_t offset;        /* in the code; in a caller, of the byte before the return address */
};

typedef ARRAY(uint32_t) location_list;

/* One frame of a stack. The tree of nodes has a level for each inlined call too. */
struct node {
    uint32_t parent; /* lower than its own index; NO_INDEX above a process */
    uint32_t location;
    enum activity activity; /* of a stack that ends here; but see stack_activity() */
};

/* A thread, while it had one name and one VM state. */
struct thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t command;
    uint32_t name;
    uint32_t state; /* "" if the recording has none */
    bool is_waiting;
    enum category category; /* the collector's or the compiler's, if its name or state says so */
};

struct stack {
    uint32_t leaf;
    uint32_t thread;
    struct cost cost;
};

/* The row [not sampled] has a stack, but no sample. */
struct timed_sample {
    int64_t time; /* in nanoseconds from the recording's first sample, as --time counts */
    uint64_t period;
    uint32_t count; /* more than 1 for a wait, which is stored once */
    uint32_t stack;
};

/* Code that a runtime compiled for a function, sampled or not. An entry point or a stub is none. */
struct compilation {
    int64_t time; /* as in a sample, so it may be negative; 0 if the dump has no times */
    uint32_t pid;
    uint32_t function; /* which has the tier */
    uint32_t size;
    uint32_t instance; /* tells apart a process's runtimes, such as Node's workers */
};

struct profile {
    struct string_set strings; /* the first is "" */
    ARRAY(struct module) modules;
    ARRAY(struct definition) definitions;
    ARRAY(struct function) functions; /* some are in no stack */
    ARRAY(struct place) places;
    ARRAY(struct location) locations;
    ARRAY(struct node) nodes;
    ARRAY(struct thread) threads;
    ARRAY(struct stack) stacks;
    struct cost total;

    /* Each is empty unless a view asks for it: see struct profile_needs. */
    ARRAY(struct timed_sample) samples;     /* by time */
    ARRAY(struct compilation) compilations; /* by time; of the chosen processes and time */
    ARRAY(struct code) codes;

    uint32_t runtimes; /* a bit for each that the recording maps: see analysis/runtimes.h */
    uint32_t title;
    uint32_t event;
    uint32_t program; /* the path of the one that the process with most samples ran, or "" */
    bool period_is_time;
    bool has_waits;      /* it counts elapsed time, and its threads say whether they ran */
    uint64_t start_time; /* in nanoseconds since 1970, or 0 */
    uint64_t duration;
    uint64_t first_sample; /* how long after `start_time` the times of samples begin */

    /* Each of these maps gives an index plus one. */
    struct number_map module_index, definition_index, function_index, namesake_index;
    struct number_map place_index, stack_index;
    struct table location_index, node_index;
    ARRAY(uint32_t) inlined_calls;
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);
/* Leaves `from` with no nodes, stacks or total. `to` must be all zeros. */
void profile_move_stacks(struct profile *to, struct profile *from);

/* Each gives the index of an equal item, which it adds if there is none. */
uint32_t profile_string(struct profile *profile, const char *text);
uint32_t profile_module(struct profile *profile, enum code_kind kind, const char *path,
                        const char *build_id);
/* These two fill in `definition.function` and `function.namesake`. Add a function to each. */
uint32_t profile_definition(struct profile *profile, struct definition definition);
uint32_t profile_function(struct profile *profile, struct function function);
/* A NULL or empty file gives NO_PLACE. */
uint32_t profile_place(struct profile *profile, const char *file, uint32_t line, uint32_t column);
uint32_t profile_place_in(struct profile *profile, uint32_t file, uint32_t line, uint32_t column);
uint32_t profile_location(struct profile *profile, struct location location);
/* The location of a frame that is no code, such as a process. */
uint32_t profile_label(struct profile *profile, uint32_t module, const char *name,
                       enum category category);
/* The node for `location` under `parent`, below those of the calls that it was inlined into. */
uint32_t profile_node(struct profile *profile, uint32_t parent, uint32_t location);

/* Returns the stack. */
uint32_t profile_add_cost(struct profile *profile, uint32_t leaf, uint32_t thread,
                          struct cost cost);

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

static inline const struct definition *function_definition(const struct profile *profile,
                                                           uint32_t function)
{
    return &profile->definitions.items[profile->functions.items[function].definition];
}

/* The name without tier or file. */
static inline const char *readable_name(const struct profile *profile, uint32_t function)
{
    return profile_text(profile, function_definition(profile, function)->name);
}

/* What a view takes for one function. */
enum grouping {
    BY_LOGGED_NAME,
    BY_DEFINITION,
};

/* The function that stands for all of its group. */
static inline uint32_t function_group(const struct profile *profile, uint32_t function,
                                      enum grouping grouping)
{
    return grouping == BY_DEFINITION ? function_definition(profile, function)->function
                                     : profile->functions.items[function].namesake;
}

static inline enum activity activity_in(const struct thread *thread, const struct node *leaf)
{
    return thread->category == CATEGORY_COLLECTOR  ? ACTIVITY_COLLECTING
           : thread->category == CATEGORY_COMPILER ? ACTIVITY_COMPILING
                                                   : leaf->activity;
}

static inline enum activity stack_activity(const struct profile *profile, const struct stack *stack)
{
    return activity_in(&profile->threads.items[stack->thread], &profile->nodes.items[stack->leaf]);
}

static inline void cost_add(struct cost *sum, struct cost cost)
{
    sum->samples += cost.samples;
    sum->period = saturating_add(sum->period, cost.period);
}

#endif
