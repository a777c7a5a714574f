#include "inject/hottest.h"

#include "jitdump/kinship.h"

static int hotter_first(const void *left, const void *right)
{
    const struct hot_function *a = left;
    const struct hot_function *b = right;
    return a->samples != b->samples ? COMPARE(b->samples, a->samples) : strcmp(a->name, b->name);
}

size_t hottest_functions(const struct plan *plan, const struct timeline *timeline,
                         struct hot_function *hottest, size_t most)
{
    struct string_set names = {0};
    ARRAY(struct hot_function) all = {0};
    ARRAY_FOR_EACH(function, &plan->functions) {
        if (!function->samples)
            continue;
        const struct dump *dump = timeline->sources->list.items[function->source].dump;
        const char *name = source_maps_name(
            timeline->sources->maps, dump, dump_frame_name(dump, planned_load(timeline, function)));
        uint32_t number = string_set_add(&names, name);
        if (number >= all.count)
            *ARRAY_PUSH(&all) = (struct hot_function){name, function->samples};
        else
            all.items[number].samples += function->samples;
    }
    ARRAY_SORT(&all, hotter_first);
    size_t count = 0;
    for (; count < most && count < all.count; count++)
        hottest[count] = all.items[count];
    free(all.items);
    string_set_free(&names);
    return count;
}
