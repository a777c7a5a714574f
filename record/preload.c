#include "record/preload.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "base/files/file.h"
#include "record/helpers.h"

/*
 * A static program passes LD_PRELOAD on unseen, and a library for glibc would abort a program for
 * musl. So it names an empty stub, from which only glibc goes on to the library.
 */
#ifdef __GLIBC__
#define PRELOADED_PREFIX STUB_PREFIX
#else
#define PRELOADED_PREFIX ""
#endif

/* The second is for the collector, should a script replace the first. */
static const char *const lists[] = {"LD_PRELOAD", COLLECTOR_PRELOADS};

static void withdraw_namesake(const char *library)
{
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
        const char *inherited = getenv(lists[i]);
        char *libraries = string_copy(inherited ? inherited : "");
        for (char *rest = libraries, *other; (other = strsep(&rest, PRELOAD_SEPARATORS));)
            if (strcmp(path_base(other), path_base(library)) == 0)
                environment_withdraw(lists[i], other);
        free(libraries);
    }
}

static char *find_stub(const char *folder, const char *name, const char *library,
                       struct error *error)
{
    char *stub_name = string_format("%s" PRELOADED_PREFIX "%s", folder, name);
    char *stub = library ? find_helper_beside(stub_name, library) : NULL;
    if (!stub)
        error_describe(error, library ? stub_name : name, NO_OFFSET,
                       "is not in lib/jitdump/ beside this program; install jitdump again");
    free(stub_name);
    return stub;
}

static bool has_platform_stubs(const char *name, const char *library, struct error *error)
{
    static const char *const folders[] = {"x86_64/", "haswell/", "xeon_phi/", "i686/"};
    for (size_t i = 0; i < LENGTH_OF(folders); i++) {
        char *stub = find_stub(folders[i], name, library, error);
        if (!stub)
            return false;
        free(stub);
    }
    return true;
}

/*
 * Another name for a file whose path LD_PRELOAD cannot hold. It works only while we run, and not in
 * every namespace, so a copy is better. Root would follow it in anyone's process with our old pid.
 */
static char *through_descriptor(const char *path)
{
    char *own = geteuid() ? realpath("/proc/self", NULL) : NULL;
    char *folder = path_directory(path);
    int fd = own ? open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;
    char *name = fd >= 0 ? string_format("%s/fd/%d/%s", own, fd, path_base(path)) : NULL;
    free(folder);
    free(own);
    return name;
}

static bool preload(const char *stub, struct environment *environment, struct error *error)
{
    char *name = strpbrk(stub, PRELOAD_SEPARATORS) ? through_descriptor(stub) : string_copy(stub);
    if (!name)
        return FAIL(error, stub, NO_OFFSET,
                    "cannot be preloaded from such a path; install jitdump elsewhere");
    withdraw_namesake(stub);
    for (size_t i = 0; i < LENGTH_OF(lists); i++)
        environment_prepend(environment, lists[i], string_copy(name), ':');
    environment_prepend(environment, ASAN_VARIABLE, string_copy(ASAN_ANY_ORDER), ':');
    free(name);
    return true;
}

bool preload_helper(const char *name, struct environment *environment, struct error *error)
{
    char *library = find_helper(name);
    char *stub = find_stub("", name, library, error);
    bool usable = stub && (!HAS_PLATFORM_STUBS || has_platform_stubs(name, library, error)) &&
                  preload(stub, environment, error);
    if (usable)
        withdraw_namesake(library);
    free(stub);
    free(library);
    return usable;
}
