/* "java.util.HashMap.get(Object)", or "Ljava/util/HashMap;get(..." from perf's own agent. */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"
#include "jitdump/layout.h"

static const struct category_rule libraries[] = {
    {"java.", CATEGORY_LIBRARY}, {"javax.", CATEGORY_LIBRARY},   {"jdk.", CATEGORY_LIBRARY},
    {"sun.", CATEGORY_LIBRARY},  {"com.sun.", CATEGORY_LIBRARY}, {0},
};

/* "Lshop/Cart;add(I)V" becomes "shop.Cart.add". Free the result. */
static char *from_signature(const char *logged, const char *parameters)
{
    char *name = string_format("%.*s", (int)(parameters - logged - 1), logged + 1);
    for (char *next = name; (next = strpbrk(next, "/;"));)
        *next = '.';
    return name;
}

/* No name says which of HotSpot's compilers made the code. */
static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    (void)entry;
    const char *parameters = strchr(logged, '(');
    size_t length = parameters ? (size_t)(parameters - logged) : 0;
    bool is_signature = *logged == 'L' && memchr(logged, ';', length);
    /* A perf map's names begin with the type of the result. */
    const char *space = memchr(logged, ' ', length);
    const char *method = space ? space + 1 : logged;
    if (!is_signature && !(parameters && memchr(method, '.', (size_t)(parameters - method)) &&
                           text_ends_with(logged, ")")))
        return false;
    *reading = (struct reading){.tier = TIER_COMPILED};
    if (is_signature) {
        method = reading->name = from_signature(logged, parameters);
        reading->variant = string_copy(parameters);
    }
    category_by_prefix(libraries, method, &reading->category);
    /* It only passes a call on to the method that is the lambda's body. */
    if (strstr(method, "$$Lambda"))
        reading->category = CATEGORY_LIBRARY;
    return true;
}

static const struct category_rule stubs[] = {{JITDUMP_INTERPRETER, CATEGORY_INTERPRETER}, {0}};

static const struct category_rule files[] = {
    {"libjli.", CATEGORY_RUNTIME}, {"libjava.", CATEGORY_RUNTIME}, {0}};

static const struct category_rule symbols[] = {
    {"CompileBroker::", CATEGORY_COMPILER},
    {"VM_G1", CATEGORY_COLLECTOR},
    {"VM_GenCollect", CATEGORY_COLLECTOR},
    {"VM_Serial", CATEGORY_COLLECTOR},
    {"VM_Parallel", CATEGORY_COLLECTOR},
    {"VM_GC_", CATEGORY_COLLECTOR},
    {"VM_Z", CATEGORY_COLLECTOR},
    {"VM_Shenandoah", CATEGORY_COLLECTOR},
    {"ConcurrentGCThread::run", CATEGORY_COLLECTOR},
    {0},
};

static const struct category_rule threads[] = {
    {"C1 Compiler", CATEGORY_COMPILER},
    {"C2 Compiler", CATEGORY_COMPILER},
    {"JVMCI", CATEGORY_COMPILER},
    {"GC Thread#", CATEGORY_COLLECTOR},
    {"G1 ", CATEGORY_COLLECTOR},
    {"ZWorker", CATEGORY_COLLECTOR},
    {"ZDriver", CATEGORY_COLLECTOR},
    {"Shenandoah ", CATEGORY_COLLECTOR},
    {0},
};

const struct spelling jvm_spelling = {.read = read_name,
                                      .has_unmarked_stubs = true,
                                      .stubs = stubs,
                                      .files = files,
                                      .symbols = symbols,
                                      .threads = threads};
