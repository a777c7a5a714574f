#include "record/collector.h"

#include <unistd.h>

#include "agents/collector/settings.h"
#include "record/helpers.h"
#include "record/preload.h"

static void pass(struct environment *environment, const char *name, const char *value)
{
    if (value)
        environment_set(environment, name, string_copy(value));
}

bool collector_switch_on(const struct workspace *workspace, const struct environment *for_runtimes,
                         struct environment *environment, struct error *error)
{
    pass(environment, COLLECTOR_FOLDER, workspace->directory.path);
    pass(environment, COLLECTOR_GUESTS, workspace->guests);
    pass(environment, COLLECTOR_ASKED_PYTHON,
         environment_value(for_runtimes, "PYTHON_PERF_JIT_SUPPORT"));
    char *intel = find_helper(INTEL_LIBRARY);
    if (intel)
        environment_suggest(environment,
                            sizeof(void *) == 8 ? "INTEL_JIT_PROFILER64" : "INTEL_JIT_PROFILER32",
                            intel);
    return preload_helper(COLLECTOR_LIBRARY, environment, error);
}

static bool has_note(const struct workspace *workspace, const char *name)
{
    char *guests_note = workspace->guests ? string_format("%s/%s", workspace->guests, name) : NULL;
    bool is_there = faccessat(workspace->directory.fd, name, F_OK, 0) == 0 ||
                    (guests_note && access(guests_note, F_OK) == 0);
    free(guests_note);
    return is_there;
}

bool collector_wants_copied_stacks(const struct workspace *workspace)
{
    return has_note(workspace, NOTE_PYTHON_SWITCHED_ON) || has_note(workspace, NOTE_JVM_STARTED);
}

bool collector_take_notes(const struct workspace *workspace)
{
    unlinkat(workspace->directory.fd, NOTE_JVM_STARTED, 0);
    unlinkat(workspace->directory.fd, NOTE_PYTHON_SWITCHED_ON, 0);
    return unlinkat(workspace->directory.fd, NOTE_PYTHON_KEPT_JIT, 0) == 0;
}
