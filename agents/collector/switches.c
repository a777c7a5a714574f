/* Keeps the variables that `record` sets from changing more than that a dump is written. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "agents/collector/host.h"
#include "agents/collector/offers.h"
#include "agents/collector/python.h"
#include "agents/collector/python_guard.h"
#include "agents/collector/python_map.h"
#include "agents/collector/run.h"
#include "agents/collector/settings.h"
#include "agents/collector/variables.h"
#include "base/interpose.h"

/* It has no dump, but can write a perf map. */
#define PYTHON_3_12 0x030cu
#define FIRST_SOUND_V8 "14.6" /* Node 26's */

/* This Python's major and minor version, if `record` switched it on; or else 0. */
static unsigned long asked_python(void)
{
    const unsigned long *version = host_exports("Py_Version");
    const char *asked = variable_in(environ, COLLECTOR_ASKED_PYTHON);
    const char *now = variable_in(environ, "PYTHON_PERF_JIT_SUPPORT");
    return version && asked && now && strcmp(now, "0") != 0 ? *version >> 16 : 0;
}

static char *python_switch(char *value)
{
    bool uses_jit = python_uses_jit();
    run_leave_note(uses_jit ? NOTE_PYTHON_KEPT_JIT : NOTE_PYTHON_SWITCHED_ON);
    return uses_jit ? NULL : value;
}

static char *python_3_12_switch(void)
{
    python_map_expect();
    return python_switch((char *)"1");
}

/* The process may have become a user who cannot reach the run's own folder. */
static char *dump_folder(char *value)
{
    const char *folder = strcmp(value, run_own_folder()) == 0 ? run_folder() : NULL;
    return folder ? (char *)folder : value;
}

/* An older V8 reads freed memory as it logs lines, and AddressSanitizer would abort it for that. */
static bool v8_reads_freed_memory(void)
{
    const void *address = host_exports("_ZN2v82V810GetVersionEv");
    const char *(*version)(void);
    memcpy(&version, &address, sizeof version);
    return !version || strverscmp(version(), FIRST_SOUND_V8) < 0;
}

static char *node_options(char *value)
{
    static const char logs[] = "--perf-prof ";
    bool would_abort = strncmp(value, logs, strlen(logs)) == 0 && host_exports("__asan_init") &&
                       host_exports("node_module_register") && v8_reads_freed_memory();
    return would_abort ? value + strlen(logs) : value;
}

INTERPOSE(char *, getenv, const char *name)
{
    /* Allocators read variables as they start, and dlsym() may allocate. */
    char *value = found_getenv ? next_getenv()(name) : variable_in(environ, name);
    int before = errno;
    if (strcmp(name, "PYTHONPERFSUPPORT") == 0)
        python_guard_expect();
    if (value && strcmp(name, "JITDUMPDIR") == 0)
        value = dump_folder(value);
    else if (value && strcmp(name, "NODE_OPTIONS") == 0)
        value = node_options(value);
    else if (value && strcmp(name, "PYTHON_PERF_JIT_SUPPORT") == 0 && asked_python())
        value = python_switch(value);
    else if (!value && strcmp(name, "PYTHONPERFSUPPORT") == 0 && asked_python() == PYTHON_3_12)
        value = python_3_12_switch();
    else
        value = offered_value(name, value);
    errno = before;
    return value;
}

/* HotSpot announces JAVA_TOOL_OPTIONS. It gets to say what it would without our part of them. */
static bool is_jvm_announcement(FILE *out, const char *format, va_list values)
{
    if (format[0] != 'P' || strcmp(format, "Picked up %s: %s\n") != 0)
        return false;
    va_list copy;
    va_copy(copy, values);
    const char *name = va_arg(copy, const char *);
    const char *options = va_arg(copy, const char *);
    va_end(copy);
    const char *users = strcmp(name, JAVA_OPTIONS) == 0 ? users_java_options(options) : NULL;
    if (users)
        run_leave_note(NOTE_JVM_STARTED);
    if (users && *users)
        fprintf(out, "Picked up %s: %s\n", name, users);
    return users != NULL;
}

INTERPOSE(int, vfprintf, FILE *out, const char *format, va_list values)
{
    return is_jvm_announcement(out, format, values) ? 0 : next_vfprintf()(out, format, values);
}

INTERPOSE(int, __vfprintf_chk, FILE *out, int level, const char *format, va_list values)
{
    return is_jvm_announcement(out, format, values)
               ? 0
               : next___vfprintf_chk()(out, level, format, values);
}

/* For a program whose own ASAN_OPTIONS replace ours: it would refuse to start after this library.
 */
EXPORT(const char *, __asan_default_options, void)
{
    return ASAN_ANY_ORDER;
}
