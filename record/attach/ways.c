#include "record/attach/ways.h"

#include "base/files/file.h"

extern const struct way_in dotnet_way_in;
extern const struct way_in hotspot_way_in;
extern const struct way_in jitwriter_way_in;
extern const struct way_in node_way_in;
extern const struct way_in python_way_in;

static const struct way_in *const ways[WAY_IN_COUNT] = {
    [WAY_IN_HOTSPOT] = &hotspot_way_in,     [WAY_IN_DOTNET] = &dotnet_way_in,
    [WAY_IN_NODE] = &node_way_in,           [WAY_IN_PYTHON] = &python_way_in,
    [WAY_IN_JITWRITER] = &jitwriter_way_in,
};

const struct way_in *way_in_of(const struct runtime *runtime)
{
    return ways[runtime->way_in];
}

const struct runtime *runtime_of_running(const struct running *process)
{
    for (size_t i = 0; i < runtime_count; i++) {
        const struct way_in *way = way_in_of(&runtimes[i]);
        if (way && way->recognises && way->recognises(process))
            return &runtimes[i];
    }
    /* Its program's mappings come first. Its name proves nothing: a script can have any. */
    ARRAY_FOR_EACH(mapping, &process->mappings) {
        const struct runtime *runtime =
            mapping->is_executable ? runtime_of_file_name(path_base(mapping->path)) : NULL;
        if (runtime)
            return runtime;
    }
    return NULL;
}
