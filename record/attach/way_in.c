#include "record/attach/way_in.h"

static const struct way_in *const ways[WAY_IN_COUNT] = {
    [WAY_IN_NONE] = NULL,
};

const struct way_in *way_in_of(const struct runtime *runtime)
{
    return ways[runtime->way_in];
}
