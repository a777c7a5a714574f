#include "report/locator.h"

#include "base/files/file.h"
#include "report/definitions.h"

/* What stands for a module's code that has no name. Free the result. */
static char *stand_in_name(const struct profile *profile, const struct module *module)
{
    const char *base = path_base(profile_text(profile, module->path));
    if (module->kind == CODE_JIT)
        return string_copy("[unnamed JIT code]");
    return *base == '[' ? string_copy(base) : string_format("[%s]", base);
}

/* `string` is the symbol's, or NO_INDEX if that is not known yet. */
static uint32_t add_function(struct locator *locator, uint32_t module, const char *symbol,
                             uint32_t string, struct entry_line entry)
{
    struct profile *profile = locator->profile;
    struct function function = {.module = module, .is_named = symbol};
    char *name = NULL;
    if (!symbol)
        symbol = name = stand_in_name(profile, &profile->modules.items[module]);
    else if (locator->options->demangles || profile->runtimes)
        name = demangle(&locator->demangler, symbol, locator->warnings);
    function.symbol = string == NO_INDEX ? profile_string(profile, symbol) : string;
    function.name =
        name && locator->options->demangles ? profile_string(profile, name) : function.symbol;
    define_function(profile, &function, name ? name : symbol, entry);
    free(name);
    return profile_function(profile, function);
}

/* A compilation comes with its name alone, which may say less than a sample's frame did. */
static uint32_t find_by_text(struct locator *locator, uint32_t module, const char *symbol,
                             struct entry_line entry)
{
    if (!symbol || locator->profile->modules.items[module].kind != CODE_JIT)
        return add_function(locator, module, symbol, NO_INDEX, entry);
    uint32_t string = profile_string(locator->profile, symbol);
    while (locator->generated.count <= string)
        *ARRAY_PUSH(&locator->generated) = 0;
    uint32_t *known = &locator->generated.items[string];
    if (!*known || entry.file)
        *known = add_function(locator, module, symbol, string, entry) + 1;
    return *known - 1;
}

static uint32_t find_function(struct locator *locator, uint32_t module, const char *symbol,
                              struct entry_line entry)
{
    uint64_t *known = number_map_at(&locator->functions, module, (uintptr_t)symbol);
    if (!*known)
        *known = (uint64_t)find_by_text(locator, module, symbol, entry) + 1;
    return (uint32_t)(*known - 1);
}

uint32_t locator_function(struct locator *locator, uint32_t module, const char *symbol)
{
    return find_function(locator, module, symbol, (struct entry_line){0});
}

uint32_t locator_unsampled_function(struct locator *locator, uint32_t module, const char *symbol)
{
    return find_by_text(locator, module, symbol, (struct entry_line){0});
}

static uint32_t place_of(struct locator *locator, const struct source_frame *frame)
{
    if (!locator->options->needs_lines || !frame->line || !frame->file)
        return NO_PLACE;
    uint64_t *file = number_map_at(&locator->files, (uintptr_t)frame->file, 0);
    if (!*file)
        *file = (uint64_t)profile_string(locator->profile, frame->file) + 1;
    return profile_place_in(locator->profile, (uint32_t)(*file - 1), frame->line,
                            locator->needs->needs_columns ? frame->column : 0);
}

uint32_t locator_find(struct locator *locator, struct holder holder,
                      const struct source_frames *frames)
{
    struct profile *profile = locator->profile;
    struct location location = {
        .inlined_into = NO_INDEX, .code = holder.code, .offset = holder.offset};
    ARRAY_FOR_EACH(frame, &frames->list) {
        location.function = find_function(locator, holder.module, frame->name, frame->entry);
        note_sampled_line(profile, location.function, frame->file, frame->line);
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
    free(locator->generated.items);
    number_map_free(&locator->files);
    demangler_free(&locator->demangler);
}
