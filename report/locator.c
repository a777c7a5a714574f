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
    return profile_function(profile, function);
}

static uint32_t find_function(struct locator *locator, uint32_t module, const char *symbol)
{
    uint64_t *known = number_map_at(&locator->functions, module, (uintptr_t)symbol);
    if (!*known)
        *known = (uint64_t)add_function(locator, module, symbol) + 1;
    return (uint32_t)(*known - 1);
}

uint32_t locator_find(struct locator *locator, uint32_t module, const struct source_frames *frames)
{
    uint32_t location = NO_INDEX;
    ARRAY_FOR_EACH(frame, &frames->list) {
        uint32_t function = find_function(locator, module, frame->name);
        uint32_t place = locator->options->needs_lines
                             ? profile_place(locator->profile, frame->file, frame->line)
                             : NO_PLACE;
        location = profile_location(locator->profile, (struct location){function, place, location});
        if (!locator->options->shows_inlined)
            break;
    }
    return location;
}

void locator_free(struct locator *locator)
{
    number_map_free(&locator->functions);
}
