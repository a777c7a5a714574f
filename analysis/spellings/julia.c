/* "julia_sort!_1234". Methods of one name differ only in the line where their code begins. */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"

/* The _ before the number that ends the name, or NULL. */
static const char *serial_number(const char *name)
{
    const char *end = strrchr(name, '_');
    return end && end[1] >= '0' && end[1] <= '9' && end > strchr(name, '_') ? end : NULL;
}

static bool is_method(const char *name)
{
    return (text_starts_with(name, "julia_") || text_starts_with(name, "japi1_") ||
            text_starts_with(name, "japi3_")) &&
           serial_number(name);
}

static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    if (!is_method(logged))
        return false;
    const char *name = strchr(logged, '_') + 1;
    const char *end = serial_number(logged);
    *reading = (struct reading){.name = string_format("%.*s", (int)(end - name), name),
                                .tier = TIER_OPTIMISED};
    if (!entry.file)
        return true;
    reading->file = string_copy(entry.file);
    reading->line = entry.line;
    /* Base's files have relative paths, and so has what is typed at the prompt or after -e. */
    const char *relative = text_starts_with(entry.file, "./") ? entry.file + 2 : entry.file;
    if ((*relative != '/' && text_ends_with(relative, ".jl")) || strstr(relative, "/stdlib/v"))
        reading->category = CATEGORY_LIBRARY;
    return true;
}

static const struct category_rule stubs[] = {
    {"jfptr_", CATEGORY_RUNTIME},     {"jlcapi_", CATEGORY_RUNTIME}, {"jlplt_", CATEGORY_RUNTIME},
    {"tojlinvoke", CATEGORY_RUNTIME}, {"jsysw_", CATEGORY_RUNTIME},  {0},
};

static const struct category_rule files[] = {
    {"libjulia-codegen.", CATEGORY_COMPILER},
    {"libLLVM", CATEGORY_COMPILER},
    {"sys.so", CATEGORY_RUNTIME},
    {0},
};

static const struct category_rule symbols[] = {
    {"ijl_gc_collect", CATEGORY_COLLECTOR},
    {"jl_gc_collect", CATEGORY_COLLECTOR},
    {"jl_parallel_gc_threadfun", CATEGORY_COLLECTOR},
    {"jl_concurrent_gc_threadfun", CATEGORY_COLLECTOR},
    {"jl_compile_method_internal", CATEGORY_COMPILER},
    {"jl_type_infer", CATEGORY_COMPILER},
    {"fl_", CATEGORY_COMPILER},
    {0},
};

const struct spelling julia_spelling = {.read = read_name,
                                        .needs_entry = is_method,
                                        .stubs = stubs,
                                        .files = files,
                                        .symbols = symbols};
