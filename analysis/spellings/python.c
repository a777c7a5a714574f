/* "py::Shop.add:/srv/shop.py". The code is a mere trampoline, which calls the interpreter. */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"
#include "jitdump/layout.h"

static bool is_standard_library(const char *file)
{
    return text_starts_with(file, "<frozen ") ||
           ((strstr(file, "/lib/python3") || strstr(file, "/lib64/python3")) &&
            !strstr(file, "/site-packages/") && !strstr(file, "/dist-packages/"));
}

static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    (void)entry;
    const char *name = text_starts_with(logged, JITDUMP_PYTHON_PREFIX)
                           ? logged + strlen(JITDUMP_PYTHON_PREFIX)
                           : NULL;
    const char *colon = name ? strchr(name, ':') : NULL;
    if (!colon)
        return false;
    *reading = (struct reading){
        .name = string_format("%.*s", (int)(colon - name), name),
        .file = string_copy(colon + 1),
        .tier = TIER_INTERPRETED,
        .category = is_standard_library(colon + 1) ? CATEGORY_LIBRARY : CATEGORY_USER,
    };
    return true;
}

static const struct category_rule symbols[] = {
    {"_PyEval_EvalFrameDefault", CATEGORY_INTERPRETER},
    {"_TAIL_CALL_", CATEGORY_INTERPRETER},
    {"gc_collect", CATEGORY_COLLECTOR},
    {"_PyGC_Collect", CATEGORY_COLLECTOR},
    {"_Py_RunGC", CATEGORY_COLLECTOR},
    {"_PyPegen_run_parser", CATEGORY_COMPILER},
    {"_PyAST_Compile", CATEGORY_COMPILER},
    {0},
};

const struct spelling python_spelling = {
    .read = read_name,
    .symbols = symbols,
    .unnamed_calls = {"jitdump_unnamed_python_call", "[unnamed Python calls]"},
};
