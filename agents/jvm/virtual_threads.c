/*
 * Once any agent is loaded, HotSpot tells JVMTI of every switch between virtual threads. A flag
 * stops that, but cannot go on the command line, since a JVM that lacks it would not start. So it
 * is set through the tables in which HotSpot describes its own data to debuggers.
 */
#include "agents/jvm/virtual_threads.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define FLAG "DoJVMTIVirtualThreadTransitions"

/* `table` is "Struct" or "Type". Returns an exported number that gives the layout of its rows. */
static uint64_t layout_of(const char *table, const char *what)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%sEntry%s", table, what);
    const uint64_t *value = dlsym(RTLD_DEFAULT, name);
    return value ? *value : 0;
}

static void *pointer_at(const char *place)
{
    void *pointer;
    memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

/* Returns one cell of the row for this type and field, or for the type itself. NULL if none. */
static const char *find_cell(const char *type, const char *field, const char *column)
{
    const char *table = field ? "Struct" : "Type";
    const char *rows = dlsym(RTLD_DEFAULT, field ? "gHotSpotVMStructs" : "gHotSpotVMTypes");
    uint64_t stride = layout_of(table, "ArrayStride");
    uint64_t type_column = layout_of(table, "TypeNameOffset");
    uint64_t field_column = layout_of("Struct", "FieldNameOffset");
    const char *row = rows && stride ? pointer_at(rows) : NULL;
    for (; row && pointer_at(row + type_column); row += stride)
        if (strcmp(pointer_at(row + type_column), type) == 0 &&
            (!field || strcmp(pointer_at(row + field_column), field) == 0))
            return row + layout_of(table, column);
    return NULL;
}

static const void *find_static(const char *type, const char *field)
{
    const char *cell = find_cell(type, field, "AddressOffset");
    return cell ? pointer_at(cell) : NULL;
}

static const uint64_t *find_number(const char *type, const char *field, const char *column)
{
    return (const void *)find_cell(type, field, column);
}

static bool is_another_agent(const char *argument)
{
    static const char *const options[] = {"-agentlib:", "-agentpath:", "-javaagent:", "-Xrun"};
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++)
        if (strncmp(argument, options[i], strlen(options[i])) == 0)
            return !strstr(argument, "jitdump-jvm");
    return false;
}

/* A debugger needs the notices, and with any other agent the JVM pays for them without us too. */
static bool may_set_flag(void)
{
    char **const *arguments = find_static("Arguments", "_jvm_args_array");
    const int *count = find_static("Arguments", "_num_jvm_args");
    if (!arguments || !count)
        return false;
    for (int i = 0; i < *count; i++)
        if (is_another_agent((*arguments)[i]) || strstr((*arguments)[i], FLAG))
            return false;
    return true;
}

void spare_virtual_threads(void)
{
    const char *const *flags = find_static("JVMFlag", "flags");
    const size_t *count = find_static("JVMFlag", "numFlags");
    const uint64_t *size = find_number("JVMFlag", NULL, "SizeOffset");
    const uint64_t *name_at = find_number("JVMFlag", "_name", "OffsetOffset");
    const uint64_t *value_at = find_number("JVMFlag", "_addr", "OffsetOffset");
    if (!flags || !count || !size || !name_at || !value_at || !may_set_flag())
        return;
    for (size_t i = 0; i < *count; i++) {
        const char *flag = *flags + i * *size, *name = pointer_at(flag + *name_at);
        if (name && strcmp(name, FLAG) == 0)
            *(bool *)pointer_at(flag + *value_at) = false;
    }
}
