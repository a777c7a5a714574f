/* "JS:*hot /srv/app.js:3:21" and "JS:hot-7-turbofan", which is WebAssembly. */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"
#include "jitdump/v8_names.h"

static bool read_wasm(const char *function, struct reading *reading)
{
    const char *tier = strrchr(function, '-');
    if (!tier || (strcmp(tier, "-liftoff") != 0 && strcmp(tier, "-turbofan") != 0))
        return false;
    const char *index = memrchr(function, '-', (size_t)(tier - function));
    index = index ? index : tier;
    *reading = (struct reading){.name = string_format("%.*s", (int)(index - function), function),
                                .variant = string_format("%.*s", (int)(tier - index), index),
                                .tier = tier[1] == 'l' ? TIER_BASELINE : TIER_OPTIMISED};
    return true;
}

static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    static const enum tier tiers[] = {[V8_INTERPRETED] = TIER_INTERPRETED,
                                      [V8_BASELINE] = TIER_BASELINE,
                                      [V8_MAGLEV] = TIER_MIDDLE,
                                      [V8_TURBOFAN] = TIER_OPTIMISED};
    (void)entry;
    struct v8_name name;
    if (!v8_name_parse(logged, &name))
        return false;
    if (!name.start && read_wasm(strchr(logged, ':') + 1, reading))
        return true;
    *reading = (struct reading){.tier = tiers[name.tier]};
    size_t file = v8_name_file_start(&name);
    if (!file) {
        reading->name = *name.function ? string_copy(name.function) : NULL;
        return true;
    }
    const char *path = name.function + file;
    reading->name = file > 1 ? memory_require(strndup(name.function, file - 1))
                    : name.start == v8_position(1, 1) ? string_copy(TOP_LEVEL_NAME)
                                                      : string_copy(ANONYMOUS_NAME);
    reading->file = memory_require(strndup(path, name.file_end - file));
    reading->line = v8_line_of(name.start);
    reading->column = (uint32_t)name.start;
    if (!*reading->file)
        reading->variant = string_copy(path);
    if (text_starts_with(path, "node:") || text_starts_with(path, "ext:"))
        reading->category = CATEGORY_LIBRARY;
    return true;
}

static const struct category_rule stubs[] = {
    {V8_INTERPRETER, CATEGORY_INTERPRETER},
    {"BytecodeHandler:", CATEGORY_INTERPRETER},
    {"Builtin:", CATEGORY_RUNTIME},
    {"RegExp:", CATEGORY_RUNTIME},
    {"RegExp.", CATEGORY_RUNTIME},
    {"Handler:", CATEGORY_RUNTIME},
    {"Stub:", CATEGORY_RUNTIME},
    {"JS:js-to-wasm", CATEGORY_RUNTIME},
    {"JS:wasm-to-js", CATEGORY_RUNTIME},
    {"JS:c-wasm-entry", CATEGORY_RUNTIME},
    {0},
};

#define INTERNAL "v8::internal::"

/* The ways in to each job. What they call is judged by them. */
static const struct category_rule symbols[] = {
    {"Builtins_InterpreterEntryTrampoline", CATEGORY_INTERPRETER},
    {INTERNAL "Heap::CollectGarbage", CATEGORY_COLLECTOR},
    {INTERNAL "Heap::PerformGarbageCollection", CATEGORY_COLLECTOR},
    {INTERNAL "Scaveng", CATEGORY_COLLECTOR},
    {INTERNAL "MarkCompactCollector::", CATEGORY_COLLECTOR},
    {INTERNAL "MinorMark", CATEGORY_COLLECTOR},
    {INTERNAL "ConcurrentMarking", CATEGORY_COLLECTOR},
    {INTERNAL "IncrementalMarking", CATEGORY_COLLECTOR},
    {INTERNAL "MarkingVisitorBase<", CATEGORY_COLLECTOR},
    {INTERNAL "Sweeper::", CATEGORY_COLLECTOR},
    {INTERNAL "ArrayBufferSweeper::Sweep", CATEGORY_COLLECTOR},
    {INTERNAL "Evacuat", CATEGORY_COLLECTOR},
    {INTERNAL "PageEvacuationJob::", CATEGORY_COLLECTOR},
    {INTERNAL "PointersUpdatingJob::", CATEGORY_COLLECTOR},
    {INTERNAL "compiler::", CATEGORY_COMPILER},
    {INTERNAL "maglev::", CATEGORY_COMPILER},
    {INTERNAL "baseline::", CATEGORY_COMPILER},
    {INTERNAL "Compiler::", CATEGORY_COMPILER},
    {INTERNAL "OptimizingCompile", CATEGORY_COMPILER},
    {INTERNAL "OptimizedCompilationJob::", CATEGORY_COMPILER},
    {INTERNAL "BackgroundCompileTask::", CATEGORY_COMPILER},
    {INTERNAL "Parser", CATEGORY_COMPILER},
    {INTERNAL "PreParser", CATEGORY_COMPILER},
    {INTERNAL "Scanner::", CATEGORY_COMPILER},
    {INTERNAL "interpreter::BytecodeGenerator::", CATEGORY_COMPILER},
    {INTERNAL "RegExpImpl::Compile", CATEGORY_COMPILER},
    {INTERNAL "wasm::WasmCompilationUnit::", CATEGORY_COMPILER},
    {INTERNAL "wasm::CompileLazy", CATEGORY_COMPILER},
    {0},
};

const struct spelling v8_spelling = {.read = read_name, .stubs = stubs, .symbols = symbols};
