#include "report/locator.h"

#include "base/files/file.h"

/* What stands for a module's code that has no name. Free the result. */
static char *stand_in_name(const struct profile *profile, const struct module *module)
{
    const char *base = path_base(profile_text(profile, module->path));
    if (module->kind == CODE_JIT)
        return string_copy("[unnamed JIT code]");
    return *base == '[' ? string_copy(base) : string_format("[%s]", base);
}

static void define(struct profile *profile, struct function *function)
{
    static const enum category of_kind[] = {[CODE_JIT] = CATEGORY_UNKNOWN,
                                            [CODE_NATIVE] = CATEGORY_NATIVE,
                                            [CODE_KERNEL] = CATEGORY_KERNEL,
                                            [CODE_UNKNOWN] = CATEGORY_UNKNOWN};
    enum code_kind kind = profile->modules.items[function->module].kind;
    struct reading reading = {.category = of_kind[kind]};
    if (kind == CODE_JIT && function->is_named)
        reading = spelling_read(profile_text(profile, function->name));
    struct definition definition = {.module = function->module, .category = reading.category};
    definition.name = reading.name ? profile_string(profile, reading.name) : function->name;
    definition.place = profile_place(profile, reading.file, reading.line, reading.column);
    function->definition = profile_definition(profile, definition);
    function->tier = reading.tier;
    reading_free(&reading);
}

static uint32_t add_function(struct locator *locator, uint32_t module, const char *symbol)
{
    struct profile *profile = locator->profile;
    struct function function = {.module = module, .is_named = symbol};
    char *name = NULL;
    if (!symbol)
        symbol = name = stand_in_name(profile, &profile->modules.items[module]);
    else if (locator->options->demangles)
        name = demangle(&locator->demangler, symbol, locator->warnings);
    function.symbol = profile_string(profile, symbol);
    function.name = name ? profile_string(profile, name) : function.symbol;
    free(name);
    define(profile, &function);
    return profile_function(profile, function);
}

uint32_t locator_function(struct locator *locator, uint32_t module, const char *symbol)
{
    uint64_t *known = number_map_at(&locator->functions, module, (uintptr_t)symbol);
    if (!*known)
        *known = (uint64_t)add_function(locator, module, symbol) + 1;
    return (uint32_t)(*known - 1);
}

static uint32_t place_of(const struct locator *locator, const struct source_frame *frame)
{
    if (!locator->options->needs_lines || !frame->line)
        return NO_PLACE;
    return profile_place(locator->profile, frame->file, frame->line,
                         locator->needs->needs_columns ? frame->column : 0);
}

uint32_t locator_find(struct locator *locator, struct holder holder,
                      const struct source_frames *frames)
{
    struct profile *profile = locator->profile;
    struct location location = {
        .inlined_into = NO_INDEX, .code = holder.code, .offset = holder.offset};
    ARRAY_FOR_EACH(frame, &frames->list) {
        location.function = locator_function(locator, holder.module, frame->name);
        location.place = place_of(locator, frame);
        if (frame == frames->list.items)
            location.tier = holder.is_stand_in ? TIER_INTERPRETED
                                               : profile->functions.items[location.function].tier;
        location.inlined_into = profile_location(profile, location);
        if (!locator->options->shows_inlined)
            break;
    }
    return location.inlined_into;
}

void locator_free(struct locator *locator)
{
    number_map_free(&locator->functions);
}
