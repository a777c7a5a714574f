#include "report/compilations.h"

#include <unistd.h>

#include "analysis/compilation_list.h"
#include "base/files/file.h"
#include "report/choice.h"
#include "report/warning_kinds.h"

struct lister {
    struct profile *profile;
    const struct scan *scan;
    const struct sample_choice *choice;
    struct resolver *resolver;
    /* The chosen ones. Each takes its compilations from the first origin that has any. */
    struct number_map *pids;
    uint64_t origin;
};

static int earlier_first(const void *left, const void *right)
{
    const struct compilation *a = left;
    const struct compilation *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->function, b->function);
}

static bool take(void *context, const struct logged_compilation *logged)
{
    struct lister *lister = context;
    uint64_t *origin = number_map_find(lister->pids, logged->pid, 0);
    if (!origin || (*origin && *origin != lister->origin))
        return true;
    *origin = lister->origin;
    int64_t time = scan_elapsed(lister->scan, logged->time);
    if (!choice_takes_time(lister->choice, time))
        return true;
    uint32_t function = resolver_logged_function(lister->resolver, logged->name);
    enum tier tier = lister->profile->functions.items[function].tier;
    if (tier != TIER_NONE && tier != TIER_INTERPRETED)
        *ARRAY_PUSH(&lister->profile->compilations) =
            (struct compilation){time, logged->pid, function, logged->size, logged->instance};
    return true;
}

/* A folder has no list if an earlier version made it. */
static void take_lists(struct lister *lister, const struct binaries *binaries)
{
    struct string_set paths = {0};
    ARRAY_FOR_EACH(binary, &binaries->list) {
        if (!(*binary)->is_image || !(*binary)->file.elf)
            continue;
        char *folder = path_directory((*binary)->file.path);
        char *path = string_format("%s/" COMPILATION_LIST_NAME, folder);
        string_set_add(&paths, path);
        free(path);
        free(folder);
    }
    ARRAY_FOR_EACH(path, &paths.strings) {
        struct error error;
        lister->origin++;
        if (access(*path, F_OK) == 0 && !compilation_list_read(*path, take, lister, &error))
            warnings_add(binaries->search.warnings, &warning_compilations_refused, NULL, NO_OFFSET,
                         "%s", error.message);
    }
    string_set_free(&paths);
}

void list_compilations(struct profile *profile, const struct analysis *analysis,
                       const struct binaries *binaries, const struct sample_choice *choice,
                       struct resolver *resolver, struct number_map *pids)
{
    struct lister lister = {profile, &analysis->scan, choice, resolver, pids, .origin = 1};
    compilations_visit(analysis, take, &lister);
    take_lists(&lister, binaries);
    ARRAY_SORT(&profile->compilations, earlier_first);
}
