#include "record/preload.h"

#include <string.h>

#include "agents/collector/settings.h"
#include "base/files/file.h"
#include "record/helpers.h"

/*
 * A static program passes LD_PRELOAD on unseen, and a library for glibc would abort a program for
 * musl. So it names an empty stub, from which only glibc goes on to the library.
 */
#ifdef __GLIBC__
#define STUB_PREFIX "stub-"
#else
#define STUB_PREFIX ""
#endif

/* The second is for the collector, should a script replace the first. */
static const char *const lists[] = {"LD_PRELOAD", COLLECTOR_PRELOADS};

static void withdraw_namesake(const char *library)
{
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
        const char *inherited = getenv(lists[i]);
        char *libraries = string_copy(inherited ? inherited : "");
        for (char *rest = libraries, *other; (other = strsep(&rest, ": "));)
            if (strcmp(path_base(other), path_base(library)) == 0)
                environment_withdraw(lists[i], other);
        free(libraries);
    }
}

/* LD_PRELOAD is split at spaces and colons, but the search path only at colons and semicolons. */
static bool preload(const char *library, struct environment *environment, struct error *error)
{
    bool has_space = strchr(library, ' ');
    if (strchr(library, ':') || (has_space && strchr(library, ';')))
        return FAIL(error, library, NO_OFFSET,
                    "cannot be preloaded from such a path; install jitdump elsewhere");
    withdraw_namesake(library);
    if (has_space)
        environment_prepend(environment, "LD_LIBRARY_PATH", path_directory(library), ':');
    for (size_t i = 0; i < LENGTH_OF(lists); i++)
        environment_prepend(environment, lists[i],
                            string_copy(has_space ? path_base(library) : library), ':');
    environment_prepend(environment, ASAN_VARIABLE, string_copy(ASAN_ANY_ORDER), ':');
    return true;
}

bool preload_helper(const char *name, struct environment *environment, struct error *error)
{
    char *library = find_helper(name);
    char *stub_name = string_format(STUB_PREFIX "%s", name);
    char *stub = library ? find_helper_beside(stub_name, library) : NULL;
    bool usable = stub ? preload(stub, environment, error)
                       : FAIL(error, library ? stub_name : name, NO_OFFSET,
                              "is not in lib/jitdump/ beside this program; install jitdump again");
    if (usable)
        withdraw_namesake(library);
    free(stub);
    free(stub_name);
    free(library);
    return usable;
}
