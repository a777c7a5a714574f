/* "instance int32 [Shop] Shop.Cart`1[System.__Canon]::Add(class Shop.Item)[OptimizedTier1]". */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *ending;
    enum tier tier;
} tiers[] = {
    {"[QuickJitted]", TIER_BASELINE},
    {"[MinOptJitted]", TIER_BASELINE},
    {"[InstrumentedTier]", TIER_BASELINE},
    {"[InstrumentedTierOptimized]", TIER_MIDDLE},
    {"[Optimized]", TIER_OPTIMISED},
    {"[OptimizedTier1]", TIER_OPTIMISED},
    {"[OptimizedTier1OSR]", TIER_OPTIMISED},
    {"[PreJIT]", TIER_PRECOMPILED},
    {")", TIER_COMPILED},
};

static const struct category_rule libraries[] = {
    {"System.", CATEGORY_LIBRARY},
    {"System]", CATEGORY_LIBRARY},
    {"Microsoft.AspNetCore", CATEGORY_LIBRARY},
    {"Microsoft.Extensions.", CATEGORY_LIBRARY},
    {"Microsoft.Win32.", CATEGORY_LIBRARY},
    {"Microsoft.CSharp]", CATEGORY_LIBRARY},
    {0},
};

/* Leaves out a generic's count and arguments, so that its instances are one method. */
static void append_method(struct buffer *out, const char *text, const char *end)
{
    for (size_t depth = 0; text < end; text++) {
        depth += *text == '[';
        if (*text == '`')
            text += strspn(text + 1, "0123456789");
        else if (!depth && !(text[0] == ':' && text[1] == ':'))
            buffer_u8(out, *text == ':' || *text == '+' ? '.' : (uint8_t)*text);
        depth -= depth && *text == ']';
    }
}

/* Leaves out each type's assembly and namespace, and the word that says what kind of type it is. */
static void append_parameters(struct buffer *out, const char *text, const char *end)
{
    for (size_t word = out->count; text < end; text++) {
        if (text_starts_with(text, "class ") || text_starts_with(text, "valuetype "))
            text = strchr(text, ' ');
        else if (*text == '`')
            text += strspn(text + 1, "0123456789");
        else if (*text == '[' && out->count == word)
            text += strcspn(text, "]");
        else if (*text == '.' || *text == '/')
            out->count = word;
        else
            buffer_bytes(out, *text == ',' ? ", " : text, *text == ',' ? 2 : 1);
        word = strchr("(,<", *text) ? out->count : word;
    }
}

static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    (void)entry;
    const char *method = strstr(logged, "::");
    const char *type = method ? memmem(logged, (size_t)(method - logged), " [", 2) : NULL;
    const char *assembly = type ? type + 2 : NULL;
    type = type ? memmem(type, (size_t)(method - type), "] ", 2) : NULL;
    const char *parameters = type ? strchr(method, '(') : NULL;
    const char *end = parameters ? strrchr(parameters, ')') : NULL;
    size_t row = 0;
    while (end && row < LENGTH_OF(tiers) && !text_ends_with(logged, tiers[row].ending))
        row++;
    if (!end || row == LENGTH_OF(tiers))
        return false;
    struct buffer name = {0};
    append_method(&name, type + 2, parameters);
    append_parameters(&name, parameters, end + 1);
    buffer_u8(&name, 0);
    *reading = (struct reading){.name = (char *)name.items,
                                .variant = string_format("%.*s", (int)(type - assembly), assembly),
                                .tier = tiers[row].tier};
    category_by_prefix(libraries, assembly, &reading->category);
    if (text_starts_with(method, "::IL_STUB_")) {
        reading->category = CATEGORY_RUNTIME;
        reading->tier = TIER_NONE;
    }
    return true;
}

static const struct category_rule files[] = {
    {"libclrjit.", CATEGORY_COMPILER},
    {"libclrgc", CATEGORY_COLLECTOR},
    {"libhostfxr.", CATEGORY_RUNTIME},
    {"libhostpolicy.", CATEGORY_RUNTIME},
    {0},
};

/* Microsoft's builds have these only in their debug files. */
static const struct category_rule symbols[] = {
    {"WKS::GCHeap::GarbageCollect", CATEGORY_COLLECTOR},
    {"WKS::gc_heap::garbage_collect", CATEGORY_COLLECTOR},
    {"MethodDesc::JitCompileCode", CATEGORY_COMPILER},
    {0},
};

static const struct category_rule threads[] = {
    {".NET Tiered Com", CATEGORY_COMPILER},
    {".NET Server GC", CATEGORY_COLLECTOR},
    {".NET BGC", CATEGORY_COLLECTOR},
    {0},
};

const struct spelling dotnet_spelling = {.read = read_name,
                                         .has_unmarked_stubs = true,
                                         .files = files,
                                         .symbols = symbols,
                                         .threads = threads};
