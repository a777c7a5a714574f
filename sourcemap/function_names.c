/*
 * A map names identifiers, and V8 says where a function's parameters start. So the identifier that
 * gave the function its name is found by reading back from there.
 */
#include "sourcemap/function_names.h"

#include "base/text.h"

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

static size_t word_length(const char *word)
{
    size_t length = 0;
    while (is_word_letter(word[length]))
        length++;
    return length;
}

/* NULL if there is none, or it has letters that the code does not keep. Free the result. */
static char *copy_word(const char *word)
{
    size_t length = word_length(word);
    return length && !memchr(word, CODE_OTHER_LETTER, length)
               ? memory_require(strndup(word, length))
               : NULL;
}

/* The same for what the source calls that identifier. */
static char *original_word(const struct code *code, const struct source_map *map, const char *word)
{
    uint64_t position = code_position(code, word);
    const struct map_segment *segment = source_map_find(map, position);
    return segment && segment->generated == position && segment->name != NO_INDEX
               ? string_copy(map->names.items[segment->name])
               : copy_word(word);
}

/* A minifier drops the name of a function expression that nothing refers to. */
static char *dropped_name(const struct code *code, const struct source_map *map, const char *start)
{
    const char *keyword = word_before(code, start);
    uint64_t position = code_position(code, keyword);
    const struct map_segment *segment = source_map_find(map, position);
    if (!code_has_word(keyword, "function") || !segment || segment->generated != position)
        return NULL;
    const char *at = code_at(&map->sources.items[segment->source].code, segment->original);
    if (!at || !code_has_word(at, "function"))
        return NULL;
    at += strlen("function");
    return copy_word(at + strspn(at, " *"));
}

/* V8 calls a function that is assigned to a property by the path to it: "outer.a.b" for "a.b =". */
static char *property_path(const struct code *code, const struct source_map *map, const char *start,
                           const char *logged)
{
    const char *property = target_of(code, expression_start(code, start));
    const char *last = strrchr(logged, '.');
    if (!property || !last || property[-1] != '.' || !code_has_word(property, last + 1))
        return NULL;
    char *owner = original_word(code, map, code_before_word(property - 1));
    char *own = original_word(code, map, property);
    char *path = owner && own ? string_format("%s.%s", owner, own) : NULL;
    free(owner);
    free(own);
    /* A name that ends so was not minified, and says more. */
    if (path && text_ends_with(logged, path)) {
        free(path);
        return NULL;
    }
    return path;
}

char *original_function_name(const struct code *code, const struct source_map *map, uint64_t start,
                             const char *logged)
{
    const char *at = code_at(code, start);
    char *name = at ? dropped_name(code, map, at) : NULL;
    const char *identifier = at && !name ? naming_identifier(code, at, logged) : NULL;
    if (identifier)
        name = original_word(code, map, identifier);
    else if (at && !name)
        name = property_path(code, map, at, logged);
    return name ? name : string_copy(logged);
}
