#include "inspect/function_filter.h"

bool filter_takes_pid(const struct function_filter *filter, uint32_t pid)
{
    ARRAY_FOR_EACH(wanted, &filter->pids)
        if (*wanted == pid)
            return true;
    return !filter->pids.count;
}

bool filter_takes_name(const struct function_filter *filter, const char *name)
{
    return (!filter->name_part || strstr(name, filter->name_part)) &&
           (!filter->patterns.list.count || patterns_match(&filter->patterns, name));
}

bool filter_takes_load(const struct function_filter *filter, const struct dump *dump,
                       const struct dump_load *load)
{
    return filter_takes_pid(filter, load->pid) &&
           filter_covers(filter, load->address, load->size) &&
           filter_takes_name(filter, dump_load_name(dump, load));
}

void filter_free(struct function_filter *filter)
{
    patterns_free(&filter->patterns);
    free(filter->pids.items);
}
