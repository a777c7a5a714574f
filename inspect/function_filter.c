#include "inspect/function_filter.h"

bool filter_takes_name(const struct function_filter *filter, const char *name)
{
    return (!filter->name_part || strstr(name, filter->name_part)) &&
           (!filter->patterns.list.count || patterns_match(&filter->patterns, name));
}

bool filter_takes_load(const struct function_filter *filter, const struct dump *dump,
                       const struct dump_load *load)
{
    return (!filter->by_pid || load->pid == filter->pid) &&
           filter_covers(filter, load->address, load->size) &&
           filter_takes_name(filter, dump_load_name(dump, load));
}
