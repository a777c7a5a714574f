#include "agents/collector/offers.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "agents/collector/host.h"
#include "agents/collector/settings.h"
#include "agents/collector/variables.h"
#include "base/interpose.h"

#define SYMBOL_NAMES_WITHIN ((size_t)1 << 20) /* of a file's start */

static char *followed_by(const char *ours, const char *rest)
{
    char *both;
    return asprintf(&both, "%s %s", ours, rest ? rest : "") < 0 ? NULL : both;
}

static atomic_bool yjit_will_announce;

static bool is_yes(const char *value)
{
    return value &&
           (!strcmp(value, "1") || !strcasecmp(value, "true") || !strcasecmp(value, "yes"));
}

/*
 * The option switches YJIT on, so a second one switches it off again. The user's options and
 * RubyVM::YJIT.enable then have the last word. Only the variable would not.
 */
static char *ruby_options(const char *users)
{
    if (!loaded_file_holds(host_exports("ruby_options"), "--yjit-perf", SIZE_MAX) ||
        command_has("--disable*rubyopt*") || command_has("--disable[-=]all"))
        return NULL;
    yjit_will_announce = !command_has("--yjit-perf*") && !(users && strstr(users, "--yjit-perf"));
    return followed_by(is_yes(variable_in(environ, "RUBY_YJIT_ENABLE"))
                           ? "--yjit-perf"
                           : "--yjit-perf --disable-yjit",
                       users);
}

/* YJIT prints its map's path on standard output. */
INTERPOSE(ssize_t, write, int fd, const void *bytes, size_t size)
{
    static const char announcement[] = "YJIT perf map: ";
    if (yjit_will_announce && fd == STDOUT_FILENO && size > strlen(announcement) &&
        memcmp(bytes, announcement, strlen(announcement)) == 0) {
        yjit_will_announce = false;
        return (ssize_t)size;
    }
    return next_write()(fd, bytes, size);
}

/* It shares a line with the user's code, whose errors so keep their line numbers. */
static char *lua_start(const char *users)
{
    const void *luajit = host_exports("luaJIT_setmode");
    if (!loaded_file_holds(luajit, "=LUA_INIT", SIZE_MAX) || command_has("-E"))
        return NULL;
    return followed_by("pcall(package.loadlib(os.getenv('" OFFER_LUAJIT "'), 'jitdump_attach'));",
                       users && *users == '@' ? "return dofile(os.getenv('LUA_INIT'):sub(2))"
                                              : users);
}

const char *users_java_options(const char *options)
{
    const char *ours = variable_in(environ, OFFER_JAVA);
    if (!ours || !options || strncmp(options, ours, strlen(ours)) != 0)
        return NULL;
    const char *rest = options + strlen(ours);
    return rest + (*rest == ' ');
}

/* Anything but a JVM might pass them on to one that cannot load the agent, and would not start. */
static char *java_options(char *users)
{
    static char *_Atomic latest; /* the caller may keep it, so it is never freed */
    const char *offer = variable_in(environ, OFFER_JAVA);
    char *both = offer && !users_java_options(users) && host_has_library("/libjvm.")
                     ? followed_by(offer, users)
                     : NULL;
    if (!both)
        return users;
    char *known = latest;
    if (known && strcmp(known, both) == 0) {
        free(both);
        return known;
    }
    latest = both;
    return both;
}

static struct offer {
    const char *variable;
    const char *offered_in;
    char *(*make)(const char *users);
    atomic_bool was_read;
} offers[] = {
    {"RUBYOPT", OFFER_RUBY, ruby_options, false},
    {"LUA_INIT", OFFER_LUAJIT, lua_start, false},
};

/* The runtime reads its variable first. The program that it runs then sees the true value. */
char *offered_value(const char *name, char *value)
{
    if (strcmp(name, JAVA_OPTIONS) == 0)
        return java_options(value);
    for (struct offer *offer = offers; offer < offers + sizeof offers / sizeof *offers; offer++) {
        if (strcmp(name, offer->variable) != 0 || !variable_in(environ, offer->offered_in) ||
            atomic_exchange(&offer->was_read, true))
            continue;
        char *made = offer->make(value);
        return made ? made : value;
    }
    return value;
}

/* An emulator without a JIT refuses the option, and only erl knows which one it will start. */
char *offered_erlang_option(const char *program)
{
    const char *name = program ? strrchr(program, '/') : NULL;
    bool fits = name && strncmp(name, "/beam.", strlen("/beam.")) == 0 &&
                variable_in(environ, OFFER_ERLANG) && file_holds(program, "jit-%d.dump");
    return fits ? (char *)"-JPperf" : NULL;
}

/*
 * Bun does not call getenv(). It refuses an option that it does not know, which it may have
 * inherited from a newer Bun, and it aborts when asked for a dump in a folder of the user's.
 * Its programs can have any name, but their symbols have Bun's version.
 */
__attribute__((constructor)) static void offer_to_bun(void)
{
    int before = errno;
    const void *bun = variable_in(environ, OFFER_BUN) ? host_exports("napi_module_register") : NULL;
    if (loaded_file_holds(bun, "BUN_1.", SYMBOL_NAMES_WITHIN)) {
        if (!loaded_file_holds(bun, "useJITDump", SIZE_MAX))
            unsetenv("BUN_JSC_useJITDump");
        else if (!variable_in(environ, "BUN_JSC_jitDumpDirectory"))
            setenv("BUN_JSC_useJITDump", "1", 0);
    }
    errno = before;
}
