#include "report/compilations.h"

#include "jitdump/kinship.h"
#include "report/choice.h"

static int earlier_first(const void *left, const void *right)
{
    const struct compilation *a = left;
    const struct compilation *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->function, b->function);
}

void list_compilations(struct profile *profile, const struct analysis *analysis,
                       const struct sample_choice *choice, struct resolver *resolver)
{
    const struct scan *scan = &analysis->scan;
    struct number_map pids = {0};
    ARRAY_FOR_EACH(stack, &profile->stacks)
        number_map_at(&pids, profile->threads.items[stack->thread].pid, 0);
    ARRAY_FOR_EACH(source, &analysis->sources.list) {
        uint32_t pid = scan->processes.list.items[source->process].pid;
        if (source->state != SOURCE_USED || !number_map_find(&pids, pid, 0))
            continue;
        ARRAY_FOR_EACH(load, &source->dump->loads) {
            dump_release_passed(source->dump, load);
            int64_t time = scan_elapsed(scan, clock_convert(&source->clock, load->time));
            if (!dump_starts_function(source->dump, load) || dump_load_is_stand_in(load) ||
                !choice_takes_time(choice, time))
                continue;
            const char *name = source_maps_name(analysis->sources.maps, source->dump,
                                                dump_function_name(source->dump, load));
            uint32_t function = resolver_logged_function(resolver, name);
            if (profile->functions.items[function].tier != TIER_NONE)
                *ARRAY_PUSH(&profile->compilations) =
                    (struct compilation){time, pid, function, load->size};
        }
    }
    number_map_free(&pids);
    ARRAY_SORT(&profile->compilations, earlier_first);
}
