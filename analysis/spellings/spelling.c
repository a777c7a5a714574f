#include "analysis/spellings/spelling.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "jitdump/v8_names.h"

struct reading spelling_read(const char *logged)
{
    static const enum tier tiers[] = {TIER_INTERPRETED, TIER_BASELINE, TIER_MIDDLE, TIER_OPTIMISED};
    struct v8_name name;
    if (text_starts_with(logged, "Builtin:"))
        return (struct reading){.category = CATEGORY_RUNTIME};
    if (text_starts_with(logged, "BytecodeHandler:"))
        return (struct reading){.category = CATEGORY_INTERPRETER};
    if (!v8_name_parse(logged, &name))
        return (struct reading){.tier = TIER_COMPILED};
    size_t file = v8_name_file_start(&name);
    return (struct reading){
        .name = file > 1 ? string_format("%.*s", (int)file - 1, name.function)
                         : string_copy("(anonymous)"),
        .file = string_format("%.*s", (int)(name.file_end - file), name.function + file),
        .line = v8_line_of(name.start),
        .column = (uint32_t)name.start,
        .tier = tiers[name.tier],
        .category =
            text_starts_with(name.function + file, "node:") ? CATEGORY_LIBRARY : CATEGORY_USER,
    };
}

void reading_free(struct reading *reading)
{
    free(reading->name);
    free(reading->file);
}
