/* The input is a perf map. */
#include "analysis/sources/perf_map.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file("perf-1.map", bytes, size);
    struct input input;
    struct error error;
    if (!input_open(&input, "perf-1.map", 0, &error))
        return 0;
    struct dump *map = perf_map_read(&input, "perf-1.map", &error);
    input_close(&input);
    if (!map)
        return 0;
    ARRAY_FOR_EACH(entry, &map->loads)
        REQUIRE(entry->address + entry->size > entry->address &&
                !strpbrk(dump_load_name(map, entry), "\r\n"));
    perf_map_close(map);
    return 0;
}
