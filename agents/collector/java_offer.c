#include "agents/collector/java_offer.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agents/collector/program.h"
#include "agents/collector/settings.h"

#define ENTRY_START JAVA_OPTIONS "="

/* NULL if there is none, or if the options have it already. */
static const char *pending_offer(char *const *environment, const char *options)
{
    return options && users_java_options(environment, options)
               ? NULL
               : variable_in(environment, OFFER_JAVA);
}

char *java_options_with_offer(char *users)
{
    /* The caller may keep it, so it is never freed. */
    static char *_Atomic latest;
    const char *offer = pending_offer(environ, users);
    char *both;
    if (!offer || asprintf(&both, "%s %s", offer, users ? users : "") < 0)
        return users;
    char *known = latest;
    if (known && strcmp(known, both) == 0) {
        free(both);
        return known;
    }
    latest = both;
    return both;
}

/* The offer begins with -agentpath:PATH= */
static bool can_read_agent(const char *offer)
{
    char path[PATH_MAX];
    const char *colon = strchr(offer, ':');
    size_t length = colon ? strcspn(colon + 1, "=") : sizeof path;
    if (length >= sizeof path)
        return false;
    *(char *)mempcpy(path, colon + 1, length) = '\0';
    return access(path, R_OK) == 0;
}

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment[count])
        count++;
    return count;
}

size_t room_with_java_offer(const char *program, bool search_path, char *const *environment)
{
    const char *libraries = variable_in(environment, "LD_PRELOAD");
    const char *users = variable_in(environment, JAVA_OPTIONS);
    const char *offer = pending_offer(environment, users);
    if (!offer || !program || (libraries && strstr(libraries, COLLECTOR_LIBRARY)) ||
        !can_read_agent(offer) || program_is_foreign(program, search_path))
        return 0;
    return (count_entries(environment) + 2) * sizeof(char *) + sizeof ENTRY_START " " +
           strlen(offer) + (users ? strlen(users) : 0);
}

char **environment_with_java_offer(char *const *environment, void *room)
{
    const char *users = variable_in(environment, JAVA_OPTIONS);
    char **kept = room;
    char *entry = (char *)(kept + count_entries(environment) + 2);
    char *end = stpcpy(stpcpy(entry, ENTRY_START), variable_in(environment, OFFER_JAVA));
    if (users)
        stpcpy(stpcpy(end, " "), users);
    for (; *environment; environment++)
        if (strncmp(*environment, ENTRY_START, strlen(ENTRY_START)) != 0)
            *kept++ = *environment;
    *kept++ = entry;
    *kept = NULL;
    return room;
}
