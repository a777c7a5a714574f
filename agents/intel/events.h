/* What a runtime passes to a collector for Intel's JIT profiling API. */
#ifndef AGENTS_INTEL_EVENTS_H
#define AGENTS_INTEL_EVENTS_H

enum intel_event {
    INTEL_SHUTDOWN = 2,
    INTEL_LOAD = 13,
    INTEL_UNLOAD = 14, /* LLVM passes the method's id alone */
    INTEL_UPDATE = 15, /* a load of which only the id and the code's place are set */
    INTEL_INLINE_LOAD = 16,
    INTEL_UPDATE_V2 = 17, /* starts with the address that changed */
    INTEL_LOAD_V2 = 21,
    INTEL_LOAD_V3 = 22,
};

/* The code from the end of the entry before up to `end` came from this line. */
struct intel_line {
    unsigned end, line;
};

struct intel_code {
    const char *name;
    const void *address;
    unsigned size;
    unsigned line_count;
    const struct intel_line *lines;
};

struct intel_load {
    unsigned method;
    struct intel_code code;
    unsigned class_id;
    const char *class_name, *file;
};

/* The third version only adds a field after these. */
struct intel_load_v2 {
    unsigned method;
    struct intel_code code;
    const char *class_name, *file, *module;
};

struct intel_inline_load {
    unsigned method, parent;
    struct intel_code code;
    const char *class_name, *file;
};

/* The runtime looks these up. Each returns 1 for "collecting" or "taken". */
__attribute__((visibility("default"))) unsigned Initialize(void);
__attribute__((visibility("default"))) int NotifyEvent(unsigned event, void *data);

#endif
