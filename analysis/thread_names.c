#include "analysis/thread_names.h"

#include "base/number_map.h"
#include "base/search.h"
#include "base/sort.h"

void thread_names_add_name(struct thread_names *threads, uint32_t tid, uint64_t time,
                           const char *name)
{
    uint32_t number = string_set_add(&threads->names, name);
    *ARRAY_PUSH(&threads->list) = (struct naming){.tid = tid, .time = time, .name = number};
}

void thread_names_add_birth(struct thread_names *threads, uint32_t tid, uint64_t time,
                            uint32_t creator)
{
    *ARRAY_PUSH(&threads->list) = (struct naming){tid, time, NO_INDEX, creator};
}

void thread_names_finish(struct thread_names *threads)
{
    ARRAY_SORT_BY(&threads->list, time);
    struct number_map current = {0};
    ARRAY_FOR_EACH(naming, &threads->list) {
        const uint64_t *inherited = number_map_find(&current, naming->creator, 0);
        if (naming->name == NO_INDEX && inherited)
            naming->name = (uint32_t)*inherited;
        *number_map_at(&current, naming->tid, 0) = naming->name;
    }
    number_map_free(&current);
    ARRAY_SORT_BY(&threads->list, tid);
    threads->tids = memory_zeroed(threads->list.count + 1, sizeof(uint64_t));
    threads->times = memory_zeroed(threads->list.count + 1, sizeof(uint64_t));
    for (size_t i = 0; i < threads->list.count; i++) {
        threads->tids[i] = threads->list.items[i].tid;
        threads->times[i] = threads->list.items[i].time;
    }
}

void thread_names_free(struct thread_names *threads)
{
    free(threads->list.items);
    string_set_free(&threads->names);
    free(threads->tids);
    free(threads->times);
}

uint32_t thread_names_find(const struct thread_names *threads, uint32_t tid, uint64_t time)
{
    size_t end = count_up_to(threads->tids, threads->list.count, tid);
    size_t first = tid ? count_up_to(threads->tids, end, tid - 1) : 0;
    size_t given = count_up_to(threads->times + first, end - first, time);
    return given ? threads->list.items[first + given - 1].name : NO_INDEX;
}
