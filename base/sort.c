#include "base/sort.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

#define DIGIT_BITS 8u
#define DIGIT_VALUES (1u << DIGIT_BITS)
#define ITEMS_AHEAD 16u

static void distribute(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
    size_t starts[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        starts[from[i].key >> shift & (DIGIT_VALUES - 1)]++;
    for (size_t digit = 0, total = 0; digit < DIGIT_VALUES; digit++) {
        size_t these = starts[digit];
        starts[digit] = total;
        total += these;
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & (DIGIT_VALUES - 1)]++] = from[i];
}

void sort_keyed(struct keyed *items, size_t count)
{
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
        sorted &= items[i - 1].key <= items[i].key;
    }
    if (sorted)
        return;
    struct keyed *spare = memory_resize(NULL, count, sizeof *spare);
    struct keyed *from = items;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        struct keyed *to = from == items ? spare : items;
        distribute(from, to, count, shift);
        varying &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}

static uint64_t key_at(const char *field)
{
    uint64_t key;
    memcpy(&key, field, sizeof key);
    return key;
}

void sort_by_field(void *items, size_t count, size_t item_size, size_t key_offset)
{
    char *bytes = items;
    size_t in_order = 1;
    while (in_order < count && key_at(bytes + (in_order - 1) * item_size + key_offset) <=
                                   key_at(bytes + in_order * item_size + key_offset))
        in_order++;
    if (in_order >= count)
        return;
    struct keyed *order = memory_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){key_at(bytes + i * item_size + key_offset), i};
    sort_keyed(order, count);
    char *before = memory_copy(items, count * item_size);
    for (size_t i = 0; i < count; i++) {
        if (count - i > ITEMS_AHEAD)
            __builtin_prefetch(before + order[i + ITEMS_AHEAD].value * item_size);
        memcpy(bytes + i * item_size, before + order[i].value * item_size, item_size);
    }
    free(before);
    free(order);
}
