/*
 * A map names identifiers, and V8 says where a function's parameters start. So the identifier that
 * gave the function its name is found by reading back from there.
 */
#include "sourcemap/function_names.h"

#define LONGEST_CLASS (256u << 10)
/* What esbuild and tsx wrap a function in to keep its name, which leaves it without one in V8. */
#define NAME_KEEPER "__name"

static const char *word_before(const struct code *code, const char *at)
{
    return code_before_word(code_before_blanks(code, at));
}

/* Steps back over "async function *", or any part of that. */
static const char *expression_start(const struct code *code, const char *at)
{
    const char *end = code_before_blanks(code, at);
    at = end[-1] == '*' ? end - 1 : at;
    at = code_has_word(word_before(code, at), "function") ? word_before(code, at) : at;
    return code_has_word(word_before(code, at), "async") ? word_before(code, at) : at;
}

/* The X of "X = " or "X: " before an expression, or NULL. */
static const char *target_of(const struct code *code, const char *expression)
{
    const char *end = code_before_blanks(code, expression);
    return end[-1] == '=' || end[-1] == ':' ? word_before(code, end - 1) : NULL;
}

static const char *class_named(const struct code *code, const char *member, const char *name)
{
    for (const char *at = member; at >= code_start(code) && member - at < LONGEST_CLASS; at--) {
        if (*at != 'c' || !code_has_word(at, "class"))
            continue;
        const char *own = at + strlen("class"), *target = target_of(code, at);
        own += strspn(own, " ");
        if (code_has_word(own, name))
            return own;
        if (target && code_has_word(target, name))
            return target;
    }
    return NULL;
}

static const char *naming_identifier(const struct code *code, const char *start, const char *name)
{
    const char *own = word_before(code, start), *expression = expression_start(code, start);
    if (!*name)
        return expression[-1] == '(' &&
                       code_has_word(word_before(code, expression - 1), NAME_KEEPER)
                   ? target_of(code, word_before(code, expression - 1))
                   : NULL;
    if (code_has_word(own, name))
        return own;
    const char *target = target_of(code, expression);
    if (target && code_has_word(target, name))
        return target;
    return *start != '(' || code_has_word(own, "constructor") ? class_named(code, start, name)
                                                              : NULL;
}

char *original_function_name(const struct code *code, const struct source_map *map, uint64_t start,
                             const char *logged)
{
    const char *at = code_at(code, start);
    const char *identifier = at ? naming_identifier(code, at, logged) : NULL;
    if (!identifier)
        return string_copy(logged);
    uint64_t position = code_position(code, identifier);
    const struct map_segment *segment = source_map_find(map, position);
    if (segment && segment->generated == position && segment->name != NO_INDEX)
        return string_copy(map->names.items[segment->name]);
    size_t length = 0;
    while (is_word_letter(identifier[length]))
        length++;
    return memchr(identifier, CODE_OTHER_LETTER, length)
               ? string_copy(logged)
               : memory_require(strndup(identifier, length));
}
