#include "agents/collector/preloads.h"

#include <paths.h>
#include <stdlib.h>
#include <unistd.h>

#include "agents/collector/program.h"
#include "agents/collector/settings.h"
#include "agents/collector/stubs.h"
#include "agents/collector/variables.h"

#define PRELOAD "LD_PRELOAD"
/* One of these follows libraries that were put back. The loader sees only separators. */
#define BEFORE_USERS " :: :: "
#define WAS_UNSET " ::: "
/* It fills the place of a removed entry, as some programs find auxv by counting the entries. */
#define NO_PRELOAD "JITDUMP_RUN_NO_PRELOAD"
#define SECOND_SHELL " exec " _PATH_BSHELL " -c -- "
#define QUOTED_QUOTE "'\\''"
#define LONGEST_ARGUMENT (128u << 10)

static size_t name_length(const char *libraries)
{
    return strcspn(libraries, PRELOAD_SEPARATORS);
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
            !library_is_there(libraries, stub_fixed_length(libraries, name_length(libraries)),
                              environment))
            return false;
    return true;
}

/* The place of LD_PRELOAD, or NULL. Of several, the loader takes the last. */
static char **preload_place(char *const *environment)
{
    char **place = NULL;
    for (; environment && *environment; environment++)
        if (value_of(*environment, PRELOAD))
            place = (char **)environment;
    return place;
}

static const char *preloads_in(char *const *environment)
{
    char **place = preload_place(environment);
    return place ? value_of(*place, PRELOAD) : NULL;
}

static size_t length_of(const char *value)
{
    return value ? strlen(value) : 0;
}

static size_t entry_size(const struct preload_change *change)
{
    return sizeof NO_PRELOAD "=" BEFORE_USERS + stubs_longest(change->libraries) +
           stubs_longest(change->ours);
}

static void measure(struct preload_change *change, char *const *environment)
{
    while (environment[change->entry_count])
        change->entry_count++;
    change->room = (change->entry_count + 3) * sizeof(char *) + entry_size(change) +
                   sizeof ASAN_VARIABLE "=" ASAN_ANY_ORDER ":" + length_of(change->asan_options);
}

struct preload_change preloads_plan(const char *program, bool search_path, char *const *environment)
{
    struct preload_change change = {.libraries = preloads_in(environment),
                                    .ours = variable_in(environment, COLLECTOR_PRELOADS),
                                    .has_sampler_settings =
                                        variable_in(environment, "JITSAMPLER_LEASE")};
    bool has_collector = names(change.libraries, COLLECTOR_LIBRARY);
    bool has_helper = has_collector || names(change.libraries, SAMPLER_LIBRARY);
    bool was_replaced = !has_collector && names(change.ours, COLLECTOR_LIBRARY);
    if (!program || !(has_helper || was_replaced))
        return change;
    bool has_asan = false;
    enum fit fit = program_examine(program, search_path, &has_asan);
    /* A static program would pass them on unseen, so it gets none if it was to have no preload. */
    bool can_take = fit == FIT_OR_UNKNOWN || (fit != FOREIGN && length_of(change.libraries));
    change.is_for_any_platform = fit == OUT_OF_REACH;
    if (has_helper && (fit == FOREIGN || !helpers_are_there(change.libraries, environment)))
        change.kind = PRELOADS_REMOVED;
    else if (was_replaced && can_take && helpers_are_there(change.ours, environment))
        change.kind = PRELOADS_PUT_BACK;
    else if (change.is_for_any_platform && stubs_need_respelling(change.libraries, true))
        change.kind = PRELOADS_RESPELLED;
    const char *options = has_asan ? variable_in(environment, ASAN_VARIABLE) : NULL;
    if (has_asan && !names(options, ASAN_ANY_ORDER))
        change.asan_options = options ? options : "";
    if (change.kind != PRELOADS_KEPT || change.asan_options)
        measure(&change, environment);
    return change;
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
static void write_with_helpers(char *out, const struct preload_change *change)
{
    const char *users = change->libraries;
    bool wants_sampler = !names(users, SAMPLER_LIBRARY) && change->has_sampler_settings;
    for (const char *ours = change->ours; *ours; ours = next_name(ours))
        if (wants_sampler || !is_named(ours, SAMPLER_LIBRARY))
            out = mempcpy(out, ours, (size_t)(next_name(ours) - ours));
    out -= out[-1] == ':';
    stpcpy(stpcpy(out, users ? BEFORE_USERS : WAS_UNSET), users ? users : "");
}

/* False if there is to be no such entry. */
static bool write_entry(char *entry, const struct preload_change *change)
{
    char *value = stpcpy(entry, PRELOAD "=");
    const char *libraries = change->libraries ? change->libraries : "";
    if (change->kind == PRELOADS_PUT_BACK)
        write_with_helpers(value, change);
    else if (change->kind == PRELOADS_RESPELLED)
        stpcpy(value, libraries);
    else
        copy_other_libraries(value, libraries, strchr(libraries, '\0'));
    stubs_respell(value, change->is_for_any_platform);
    return value[strspn(value, PRELOAD_SEPARATORS)];
}

static bool drops(const struct preload_change *change, const char *program, char *entry)
{
    if (value_of(entry, PRELOAD) || value_of(entry, NO_PRELOAD))
        return change->kind != PRELOADS_KEPT;
    if (value_of(entry, ASAN_VARIABLE))
        return change->asan_options;
    /* The kernel may run this program, and all that it starts, in QEMUs that would litter. */
    return change->kind == PRELOADS_REMOVED && !is_qemu(program) && strcmp(entry, QEMU_SWITCH) == 0;
}

char **preloads_change(struct preload_change change, const char *program, char *const *environment,
                       void *room)
{
    char **kept = room;
    char *entry = (char *)(kept + change.entry_count + 3);
    char *for_asan = entry + entry_size(&change);
    for (size_t i = 0; i < change.entry_count && environment[i]; i++)
        if (!drops(&change, program, environment[i]))
            *kept++ = environment[i];
    if (change.kind != PRELOADS_KEPT && write_entry(entry, &change))
        *kept++ = entry;
    if (change.asan_options) {
        stpcpy(stpcpy(for_asan, ASAN_VARIABLE "=" ASAN_ANY_ORDER ":"), change.asan_options);
        *kept++ = for_asan;
    }
    *kept = NULL;
    return room;
}

bool preloads_reach_sampler(const char *program, bool search_path, char *const *environment)
{
    return names(preloads_in(environment), SAMPLER_LIBRARY) &&
           program_fit(program, search_path) == FIT_OR_UNKNOWN;
}

static void hide_return(bool starts_programs_unseen)
{
    const char *libraries = preloads_in(environ);
    const char *was_set = libraries ? strstr(libraries, BEFORE_USERS) : NULL;
    const char *mark = was_set || !libraries ? was_set : strstr(libraries, WAS_UNSET);
    const char *users = mark ? mark + strlen(was_set ? BEFORE_USERS : WAS_UNSET) : NULL;
    char *entry = users && !(*users && starts_programs_unseen)
                      ? malloc(sizeof PRELOAD "=" + strlen(libraries))
                      : NULL;
    if (!entry)
        return;
    char *value = stpcpy(entry, PRELOAD "=");
    stpcpy(copy_other_libraries(value, libraries, mark), users);
    if (!was_set && !*value)
        stpcpy(entry, NO_PRELOAD "=");
    *preload_place(environ) = entry;
}

void preloads_settle(bool starts_programs_unseen)
{
    hide_return(starts_programs_unseen);
    struct preload_change change = {.kind = PRELOADS_RESPELLED,
                                    .libraries = preloads_in(environ),
                                    .is_for_any_platform = starts_programs_unseen};
    char *entry = stubs_need_respelling(change.libraries, starts_programs_unseen)
                      ? malloc(entry_size(&change))
                      : NULL;
    if (!entry)
        return;
    write_entry(entry, &change);
    *preload_place(environ) = entry;
}

void preloads_leave(const char *program)
{
    struct preload_change change = {.kind = PRELOADS_REMOVED, .libraries = preloads_in(environ)};
    measure(&change, environ);
    void *room = malloc(change.room);
    if (room)
        environ = preloads_change(change, program, environ, room);
}

static char *write_quoted(char *out, const char *text)
{
    for (*out++ = '\''; *text; text++)
        out = *text == '\'' ? stpcpy(out, QUOTED_QUOTE) : mempcpy(out, text, 1);
    return stpcpy(out, "'");
}

static char *line_with(const char *libraries, const char *line)
{
    char *whole = malloc(sizeof PRELOAD "=''" SECOND_SHELL "'' sh" +
                         strlen(QUOTED_QUOTE) * (strlen(libraries) + strlen(line)));
    if (!whole)
        return NULL;
    char *end = write_quoted(stpcpy(whole, PRELOAD "="), libraries);
    end = stpcpy(write_quoted(stpcpy(end, SECOND_SHELL), line), " sh");
    if ((size_t)(end - whole) < LONGEST_ARGUMENT)
        return whole;
    free(whole);
    return NULL;
}

char *preloads_for_shell(const char *line)
{
    struct preload_change change = preloads_plan(_PATH_BSHELL, false, environ);
    char *entry = change.kind == PRELOADS_KEPT ? NULL : malloc(entry_size(&change));
    if (!entry)
        return NULL;
    if (!write_entry(entry, &change))
        stpcpy(entry, NO_PRELOAD "=");
    char **place = change.kind == PRELOADS_REMOVED ? preload_place(environ) : NULL;
    if (place) {
        /* For good, as after chroot(). To undo it would race with other threads. */
        *place = entry;
        return NULL;
    }
    char *whole = change.kind != PRELOADS_REMOVED ? line_with(entry + sizeof PRELOAD, line) : NULL;
    free(entry);
    return whole;
}
