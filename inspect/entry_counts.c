#include "inspect/entry_counts.h"

#include "base/number_map.h"
#include "jitdump/record.h"

void dump_read_entry_counts(const struct dump *dump, struct entry_counts *counts)
{
    struct number_map places = {0}; /* in the list, plus one */
    ARRAY_FOR_EACH(offset, &dump->entry_count_offsets) {
        struct dump_record record;
        if (!dump_record_at(dump, *offset, RECORD_ENTRY_COUNTS, &record))
            continue;
        for (uint64_t i = 0; i < record.entry_count; i++) {
            struct jitdump_entry_count one = record_next_entry_count(&record.rest);
            bool logged = one.code_index != JITDUMP_NO_CODE_INDEX;
            uint64_t *place = number_map_at(&places, one.code_index, logged ? 0 : one.code_address);
            if (!*place) {
                ARRAY_PUSH(&counts->list)->load = NULL;
                *place = counts->list.count;
            }
            counts->list.items[*place - 1] =
                (struct entry_count){*offset, one.code_address, one.code_index, one.entries, NULL};
        }
    }
    for (size_t i = 0; counts->list.count && i < dump->loads.count; i++) {
        const struct dump_load *load = &dump->loads.items[i];
        const uint64_t *place = number_map_find(&places, dump_load_code_index(dump, load), 0);
        if (place)
            counts->list.items[*place - 1].load = load;
    }
    number_map_free(&places);
}
