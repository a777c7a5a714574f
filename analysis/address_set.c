#include "analysis/address_set.h"

#include "base/search.h"

void address_set_add(struct address_set *set, uint64_t start, uint64_t end)
{
    *ARRAY_PUSH(&set->ranges) = (struct keyed){start, end};
}

void address_set_add_mappings(struct address_set *set, const struct processes *processes,
                              uint32_t process, bool (*wanted)(const struct mapping *mapping))
{
    const struct process *owner = &processes->list.items[process];
    for (size_t i = 0; i < owner->mapping_count; i++) {
        const struct mapping *mapping = &processes->mappings.items[owner->first_mapping + i];
        if (wanted(mapping))
            address_set_add(set, mapping->span.start, mapping->span.end);
    }
}

void address_set_settle(struct address_set *set)
{
    struct keyed *ranges = set->ranges.items;
    sort_keyed(ranges, set->ranges.count);
    size_t kept = 0;
    for (size_t i = 0; i < set->ranges.count; i++) {
        if (kept && ranges[i].key <= ranges[kept - 1].value)
            ranges[kept - 1].value = max_u64(ranges[kept - 1].value, ranges[i].value);
        else
            ranges[kept++] = ranges[i];
    }
    set->ranges.count = kept;
}

size_t address_set_seek(const struct address_set *set, uint64_t address)
{
    return COUNT_PASSING(set->ranges.count, i, set->ranges.items[i].value <= address);
}

bool address_set_meets(const struct address_set *set, uint64_t start, uint64_t end)
{
    size_t index = address_set_seek(set, start);
    return index < set->ranges.count && set->ranges.items[index].key < end;
}
