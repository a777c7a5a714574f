#include "agents/jvm/patterns.h"

#include <string.h>

bool matches(const struct frame_map *map, size_t at, const char *pattern)
{
    for (; *pattern; pattern++, at++)
        if (at >= map->size || (*pattern != '?' && map->code[at] != (uint8_t)*pattern))
            return false;
    return true;
}

size_t find(const struct frame_map *map, size_t from, size_t to, const char *pattern)
{
    for (to = to < map->size ? to : map->size; from < to; from++) {
        const uint8_t *first = memchr(map->code + from, *pattern, to - from);
        if (!first)
            break;
        from = (size_t)(first - map->code);
        if (matches(map, from, pattern))
            return from;
    }
    return NOWHERE;
}

size_t polling_return_size(const struct frame_map *map, size_t at)
{
    /* cmp rsp, [r15 + N], with N of either size; ja to a safepoint; ret */
    static const char *const returns[] = {"\x49\x3b\x67?\x0f\x87????\xc3",
                                          "\x49\x3b\xa7????\x0f\x87????\xc3"};
    for (size_t i = 0; i < sizeof returns / sizeof *returns; i++)
        if (matches(map, at, returns[i]))
            return strlen(returns[i]);
    return 0;
}

void map_up_to_enter(struct frame_map *map, size_t from, size_t enter)
{
    frame_map_set(map, from, enter + 1, FRAME_ON_STACK);
    frame_map_set(map, enter + 1, enter + strlen(ENTER), FRAME_ON_STACK + 1);
}
