#include "inject/plan_images.h"
#include "base/search.h"

/* A larger gap starts a new image. Smaller ones are holes in the file, and cost little. */
#define WIDEST_GAP (64u << 10)
/* Small enough for the threads to share evenly, and for addr2line to open at once. */
#define USUAL_SPAN (2u << 20)
#define LARGEST_SPAN (256u << 20)
/* An address that is reused more often than this would cost an image each time. */
#define GENERATIONS 4u
#define PACKED_ALIGNMENT 16u

/* An image that is being filled, in order of address. */
struct run {
    uint32_t image;
    uint64_t start;
    uint64_t end;
    const struct planned_function *last; /* NULL before the first */
};

struct grouper {
    struct plan *plan;
    const struct timeline *timeline;
    struct run generations[GENERATIONS];
    struct run packed;
};

static void append(struct plan *plan, struct run *run, struct planned_function *function,
                   uint64_t address, bool begins_image)
{
    if (begins_image) {
        *run = (struct run){.image = (uint32_t)plan->images.count, .start = address};
        *ARRAY_PUSH(&plan->images) = (struct planned_image){.source = function->source};
    }
    function->image = run->image;
    function->offset = (uint32_t)(address - run->start) + IMAGE_TEXT_OFFSET;
    plan->images.items[run->image].image.function_count++;
    run->end = address + function->size;
    run->last = function;
}

static bool is_near(const struct run *run, const struct planned_function *function)
{
    if (!run->last || function->address < run->end)
        return false;
    /* To libdw an image claims the bytes before its code, so a cut needs that much room. */
    uint64_t gap = function->address - run->end;
    return gap <= WIDEST_GAP &&
           function->address - run->start < (gap < IMAGE_TEXT_OFFSET ? LARGEST_SPAN : USUAL_SPAN);
}

static void group_for_names(struct grouper *grouper, struct planned_function *function)
{
    for (struct run *run = grouper->generations; run < grouper->generations + GENERATIONS; run++) {
        if (!run->last || run->end <= function->address) {
            append(grouper->plan, run, function, function->address, !is_near(run, function));
            return;
        }
    }
    /* The price of packing: a disassembler may misname the targets of relative calls. */
    struct run *packed = &grouper->packed;
    bool is_full = !packed->last || packed->end - packed->start >= USUAL_SPAN;
    append(grouper->plan, packed, function, is_full ? 0 : align_up(packed->end, PACKED_ALIGNMENT),
           is_full);
}

static size_t forks_before(const struct grouper *grouper, const struct planned_function *function)
{
    const struct timeline *timeline = grouper->timeline;
    uint32_t index = timeline->sources->list.items[function->source].process;
    const struct process *process = &timeline->scan->processes.list.items[index];
    return count_up_to(process->forks.items, process->forks.count, function->time);
}

/*
 * libdw cannot unwind through two images whose extents overlap. So no image spans an address that
 * was reused, or the place where a forked child goes on with code of its own.
 */
static void group_for_unwinding(struct grouper *grouper, struct planned_function *function)
{
    struct run *run = grouper->generations;
    bool joins = is_near(run, function) && !function->is_overlaid && !run->last->is_overlaid &&
                 forks_before(grouper, function) == forks_before(grouper, run->last);
    append(grouper->plan, run, function, function->address, !joins);
}

void plan_images(struct plan *plan, const struct timeline *timeline, enum image_layout layout)
{
    struct grouper grouper = {0};
    ARRAY_FOR_EACH(function, &plan->functions) {
        if (function == plan->functions.items || function->source != function[-1].source)
            grouper = (struct grouper){.plan = plan, .timeline = timeline};
        if (layout == LAYOUT_FUNCTION)
            append(plan, grouper.generations, function, function->address, true);
        else if (timeline->scan->has_copied_stacks)
            group_for_unwinding(&grouper, function);
        else
            group_for_names(&grouper, function);
    }
}
