#include "agents/collector/preloads.h"

#include <stdlib.h>
#include <unistd.h>

#include "agents/collector/program.h"
#include "agents/collector/settings.h"
#include "agents/collector/variables.h"

#define PRELOAD "LD_PRELOAD"
#define SEPARATORS ": "
/* One of these follows libraries that were put back. The loader sees only separators. */
#define BEFORE_USERS " :: :: "
#define WAS_UNSET " ::: "
/* It fills the place of a removed entry, as some programs find auxv by counting the entries. */
#define NO_PRELOAD "JITDUMP_RUN_NO_PRELOAD"

static size_t name_length(const char *libraries)
{
    return strcspn(libraries, SEPARATORS);
}

static const char *next_name(const char *libraries)
{
    const char *end = libraries + name_length(libraries);
    return end + (*end != '\0');
}

static bool is_named(const char *library, const char *end)
{
    size_t length = name_length(library);
    return length >= strlen(end) && memcmp(library + length - strlen(end), end, strlen(end)) == 0;
}

static bool is_helper(const char *library)
{
    return is_named(library, COLLECTOR_LIBRARY) || is_named(library, SAMPLER_LIBRARY);
}

static bool names(const char *libraries, const char *library)
{
    return libraries && strstr(libraries, library);
}

static bool helpers_are_there(const char *libraries, char *const *environment)
{
    for (; *libraries; libraries = next_name(libraries))
        if (is_helper(libraries) &&
            !library_is_there(libraries, name_length(libraries), environment))
            return false;
    return true;
}

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment[count])
        count++;
    return count;
}

static struct preload_change with_room(struct preload_change change, char *const *environment)
{
    const char *libraries = variable_in(environment, PRELOAD);
    const char *ours = variable_in(environment, COLLECTOR_PRELOADS);
    change.room = (count_entries(environment) + 2) * sizeof(char *) + sizeof NO_PRELOAD +
                  sizeof PRELOAD "=" BEFORE_USERS + (libraries ? strlen(libraries) : 0) +
                  (ours ? strlen(ours) : 0);
    return change;
}

/* A static program would pass them on unseen, so it gets none if it was to have no preload. */
static bool should_put_back(const char *program, bool search_path, char *const *environment)
{
    const char *libraries = variable_in(environment, PRELOAD);
    const char *ours = variable_in(environment, COLLECTOR_PRELOADS);
    if (names(libraries, COLLECTOR_LIBRARY) || !names(ours, COLLECTOR_LIBRARY) ||
        !helpers_are_there(ours, environment))
        return false;
    enum fit fit = program_fit(program, search_path);
    return fit == FIT_OR_UNKNOWN || (fit != FOREIGN && libraries && *libraries);
}

struct preload_change preloads_plan(const char *program, bool search_path, char *const *environment)
{
    const char *libraries = variable_in(environment, PRELOAD);
    bool has_helper = names(libraries, COLLECTOR_LIBRARY) || names(libraries, SAMPLER_LIBRARY);
    if (program && has_helper &&
        (!helpers_are_there(libraries, environment) ||
         program_fit(program, search_path) == FOREIGN))
        return with_room((struct preload_change){.kind = PRELOADS_REMOVED}, environment);
    if (program && should_put_back(program, search_path, environment))
        return with_room((struct preload_change){.kind = PRELOADS_PUT_BACK}, environment);
    return (struct preload_change){.kind = PRELOADS_KEPT};
}

static char *copy_other_libraries(char *out, const char *libraries, const char *end)
{
    for (; libraries < end; libraries = next_name(libraries))
        if (!is_helper(libraries))
            out = mempcpy(out, libraries, (size_t)(next_name(libraries) - libraries));
    *out = '\0';
    return out;
}

/* A sampler of the user's own comes first, and ours needs its settings. */
static void write_with_helpers(char *out, char *const *environment)
{
    const char *users = variable_in(environment, PRELOAD);
    bool wants_sampler =
        !names(users, SAMPLER_LIBRARY) && variable_in(environment, "JITSAMPLER_LEASE");
    for (const char *ours = variable_in(environment, COLLECTOR_PRELOADS); *ours;
         ours = next_name(ours))
        if (wants_sampler || !is_named(ours, SAMPLER_LIBRARY))
            out = mempcpy(out, ours, (size_t)(next_name(ours) - ours));
    out -= out[-1] == ':';
    stpcpy(stpcpy(out, users ? BEFORE_USERS : WAS_UNSET), users ? users : "");
}

/* False if there is to be no such entry. */
static bool write_entry(char *entry, struct preload_change change, char *const *environment)
{
    const char *libraries = variable_in(environment, PRELOAD);
    char *value = stpcpy(entry, PRELOAD "=");
    *value = '\0';
    if (change.kind == PRELOADS_PUT_BACK)
        write_with_helpers(value, environment);
    else if (libraries)
        copy_other_libraries(value, libraries, strchr(libraries, '\0'));
    return value[strspn(value, SEPARATORS)];
}

static bool is_preload_entry(char *entry)
{
    return value_of(entry, PRELOAD) || value_of(entry, NO_PRELOAD);
}

char **preloads_change(struct preload_change change, const char *program, char *const *environment,
                       void *room)
{
    /* The kernel may run this program, and all that it starts, in QEMUs that would litter. */
    bool drops_qemu_switch = change.kind == PRELOADS_REMOVED && !is_qemu(program);
    char **kept = room;
    char *entry = (char *)(kept + count_entries(environment) + 2);
    for (char *const *old = environment; *old; old++)
        if (!is_preload_entry(*old) && !(drops_qemu_switch && strcmp(*old, QEMU_SWITCH) == 0))
            *kept++ = *old;
    if (write_entry(entry, change, environment))
        *kept++ = entry;
    *kept = NULL;
    return room;
}

bool preloads_reach_sampler(const char *program, bool search_path, char *const *environment)
{
    return names(variable_in(environment, PRELOAD), SAMPLER_LIBRARY) &&
           program_fit(program, search_path) == FIT_OR_UNKNOWN;
}

/* The place of LD_PRELOAD in `environ`, or else of what fills it; or NULL. */
static char **own_place(void)
{
    char **place = NULL;
    for (char **entry = environ; entry && *entry; entry++)
        if (is_preload_entry(*entry) && !(place && value_of(*place, PRELOAD)))
            place = entry;
    return place;
}

void preloads_hide_return(bool (*starts_programs_unseen)(void))
{
    const char *libraries = variable_in(environ, PRELOAD);
    const char *was_set = libraries ? strstr(libraries, BEFORE_USERS) : NULL;
    const char *mark = was_set || !libraries ? was_set : strstr(libraries, WAS_UNSET);
    const char *users = mark ? mark + strlen(was_set ? BEFORE_USERS : WAS_UNSET) : NULL;
    char *entry = users && !(*users && starts_programs_unseen())
                      ? malloc(sizeof PRELOAD "=" + strlen(libraries))
                      : NULL;
    if (!entry)
        return;
    char *value = stpcpy(entry, PRELOAD "=");
    stpcpy(copy_other_libraries(value, libraries, mark), users);
    if (!was_set && !*value)
        stpcpy(entry, NO_PRELOAD "=");
    *own_place() = entry;
}

void preloads_leave(const char *program)
{
    struct preload_change change =
        with_room((struct preload_change){.kind = PRELOADS_REMOVED}, environ);
    void *room = malloc(change.room);
    if (room)
        environ = preloads_change(change, program, environ, room);
}

struct preload_loan preloads_lend(const char *program)
{
    /* Another thread may keep what getenv() gave it, so an entry that was lent is never freed. */
    static char *_Atomic latest;
    struct preload_change change = preloads_plan(program, false, environ);
    char **place = change.kind == PRELOADS_KEPT ? NULL : own_place();
    char *entry = place ? malloc(change.room) : NULL;
    if (!entry)
        return (struct preload_loan){0};
    if (!write_entry(entry, change, environ))
        stpcpy(entry, NO_PRELOAD "=");
    struct preload_loan loan = {*place, kept_once(&latest, entry)};
    *place = loan.lent;
    return loan;
}

void preloads_end_loan(struct preload_loan loan)
{
    char **place = loan.lent ? own_place() : NULL;
    if (place && *place == loan.lent)
        *place = loan.own;
}
