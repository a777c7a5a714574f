#include "agents/collector/stubs.h"

#include <string.h>

#include "agents/collector/settings.h"

#define STUB_START "/" STUB_PREFIX "libjit"
#define ADDED (sizeof ANY_PLATFORM - 1)

/* Gives the slash before the first stub's name that has the other spelling, or NULL. */
static char *find_other_spelling(const char *libraries, bool for_any_platform)
{
    char *stub = HAS_PLATFORM_STUBS && libraries ? strstr(libraries, STUB_START) : NULL;
    for (; stub; stub = strstr(stub + 1, STUB_START))
        if (for_any_platform !=
            ((size_t)(stub - libraries) >= ADDED && memcmp(stub - ADDED, ANY_PLATFORM, ADDED) == 0))
            break;
    return stub;
}

bool stubs_need_respelling(const char *libraries, bool for_any_platform)
{
    return find_other_spelling(libraries, for_any_platform);
}

size_t stubs_longest(const char *libraries)
{
    size_t length = libraries ? strlen(libraries) : 0;
    return length + length / strlen(STUB_START) * ADDED;
}

void stubs_respell(char *libraries, bool for_any_platform)
{
    for (char *stub; (stub = find_other_spelling(libraries, for_any_platform));) {
        memmove(for_any_platform ? stub + ADDED : stub - ADDED, stub, strlen(stub) + 1);
        if (for_any_platform)
            memcpy(stub, ANY_PLATFORM, ADDED);
    }
}

size_t stub_fixed_length(const char *name, size_t length)
{
    const char *variable = memmem(name, length, ANY_PLATFORM, ADDED);
    return variable ? (size_t)(variable - name) : length;
}
