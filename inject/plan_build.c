#include "inject/plan_build.h"

#include <inttypes.h>

#include "analysis/target.h"
#include "inject/plan_functions.h"
#include "inject/plan_images.h"

static void gather_members(struct plan *plan, const struct timeline *timeline)
{
    size_t total = 0;
    ARRAY_FOR_EACH(planned, &plan->images) {
        planned->first_member = total;
        total += planned->image.function_count;
        planned->image.function_count = 0;
    }
    ARRAY_RESERVE(&plan->members, total);
    plan->members.count = total;
    ARRAY_FOR_EACH(function, &plan->functions) {
        struct planned_image *planned = &plan->images.items[function->image];
        struct image_function *members = &plan->members.items[planned->first_member];
        uint64_t start = planned->image.function_count ? members->address : function->address;
        members[planned->image.function_count++] = (struct image_function){
            planned_load(timeline, function), start + (function->offset - IMAGE_TEXT_OFFSET)};
        planned->image.functions = members;
    }
}

/* A function's image is named as perf names it, with a further number where that is taken. */
static char *name_image(const struct planned_image *planned, size_t number, uint32_t pid,
                        enum image_layout layout, struct number_map *taken)
{
    if (dump_is_perf_map(planned->image.dump))
        return string_format("jitgroup-%" PRIu32 "-%zu" MAP_IMAGE_ENDING, pid, number);
    /* samply labels all code in a jitted-*.so with the file's first symbol. */
    if (layout == LAYOUT_GROUPED)
        return string_format("jitgroup-%" PRIu32 "-%zu.so", pid, number);
    const struct dump *dump = planned->image.dump;
    const struct dump_load *load = planned->image.functions->load;
    uint64_t index = dump_load_code_index(dump, load);
    uint64_t repeats = ++*number_map_at(taken, pid, index);
    dump_release_passed(dump, load);
    if (repeats == 1)
        return string_format("jitted-%" PRIu32 "-%" PRIu64 ".so", pid, index);
    return string_format("jitted-%" PRIu32 "-%" PRIu64 "-%" PRIu64 ".so", pid, index, repeats);
}

/* The pid as the recording has it, where the dump's own is a container's. */
static uint32_t pid_for(const struct planned_image *planned, const struct timeline *timeline)
{
    const struct source *source = &timeline->sources->list.items[planned->source];
    uint32_t pid = timeline->scan->processes.list.items[source->process].pid;
    return source->dump->header.pid == pid ? planned->image.functions->load->pid : pid;
}

void plan_build(struct plan *plan, struct uses *uses, const struct timeline *timeline,
                const struct plan_options *options)
{
    *plan = (struct plan){0};
    plan_functions(plan, uses, timeline, options);
    plan_images(plan, timeline, options->layout);
    gather_members(plan, timeline);
    struct number_map taken = {0};
    ARRAY_FOR_EACH(planned, &plan->images) {
        planned->image.dump = timeline->sources->list.items[planned->source].dump;
        planned->image.target =
            target_of_dump(planned->image.dump, recording_architecture(&timeline->scan->recording));
        if (options->class_bits)
            planned->image.target.is_64_bit = options->class_bits == 64;
        planned->name = name_image(planned, (size_t)(planned - plan->images.items) + 1,
                                   pid_for(planned, timeline), options->layout, &taken);
    }
    number_map_free(&taken);
}

void plan_free(struct plan *plan)
{
    ARRAY_FOR_EACH(planned, &plan->images)
        free(planned->name);
    free(plan->functions.items);
    free(plan->images.items);
    free(plan->members.items);
}
