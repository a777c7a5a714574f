#include "inspect/selection.h"

bool selection_takes_name(const struct selection *selection, const char *name)
{
    return (!selection->name_part || strstr(name, selection->name_part)) &&
           (!selection->patterns.list.count || patterns_match(&selection->patterns, name));
}

bool selection_takes_load(const struct selection *selection, const struct dump *dump,
                          const struct dump_load *load)
{
    return (!selection->by_pid || load->pid == selection->pid) &&
           selection_covers(selection, load->address, load->size) &&
           selection_takes_name(selection, dump_load_name(dump, load));
}
