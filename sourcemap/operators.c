#include "sourcemap/operators.h"

#define OPERATOR_SIGNS "+-*/%&|^<>=!"
#define LONGEST_GAP 256 /* of blanks and brackets between an operator and its operand */

/*
 * A minifier puts a variable's value in its place, so the left operand may be from another line.
 * The operator is therefore looked for in the source's text, before the right operand.
 */
uint64_t original_position(const struct code *code, const struct source_map *map,
                           const struct map_segment *segment, uint64_t generated)
{
    const struct map_segment *next = segment + 1;
    if (segment->generated == generated || segment == ARRAY_LAST(&map->segments) ||
        next->source != segment->source || next->generated - generated > LONGEST_GAP)
        return segment->original;
    const struct code *source = &map->sources.items[segment->source].code;
    const char *sign = code_at(code, generated), *operand = code_at(source, next->original);
    if (!sign || !*sign || !strchr(OPERATOR_SIGNS, *sign) || !operand)
        return segment->original;
    const char *at = operand;
    while (at > code_start(source) && operand - at < LONGEST_GAP &&
           strchr(OPERATOR_SIGNS " \t\r\n(", at[-1]))
        at--;
    at = memchr(at, *sign, (size_t)(operand - at));
    return at ? code_position(source, at) : segment->original;
}
