/* /tmp/perf-PID.map: a line of "ADDRESS SIZE NAME" for each place that a function has been. */
#include <stdio.h>

#include "libjitwriter/writer.h"

void jitw_list_in_perf_map(struct jitwriter *writer, size_t index)
{
    if (writer->perf_map.handle == JITW_NO_HANDLE || !writer->names[index])
        return;
    const struct jitw_function *function = &writer->functions[index];
    char numbers[40];
    int length = snprintf(numbers, sizeof numbers, "%s%llx %x ", writer->perf_map_cut ? "\n" : "",
                          (unsigned long long)function->address, (unsigned)function->size);
    struct jitw_buffer line;
    jitw_buffer_init(&line);
    jitw_put(&line, numbers, (size_t)length);
    for (const unsigned char *name = (unsigned char *)writer->names[index]; *name; name++)
        jitw_put_u8(&line, *name < ' ' || *name == 0x7f ? '?' : *name);
    jitw_put_u8(&line, '\n');

    int error = line.error;
    if (!error) {
        error = jitw_perf_map_append(&writer->perf_map, line.bytes, line.size);
        writer->perf_map_cut = error != 0;
    }
    if (error)
        jitw_report_later(writer, error, "list every function in the perf map");
    jitw_buffer_free(&line);
}

int jitw_start_perf_map(struct jitwriter *writer)
{
    if (!(writer->flags & JITWRITER_PERF_MAP))
        return 0;
    int error = jitw_perf_map_open(&writer->perf_map);
    for (size_t i = 0; i < writer->function_count; i++) {
        if (!writer->functions[i].is_removed && writer->functions[i].newest == i + 1)
            jitw_list_in_perf_map(writer, i);
    }
    return error;
}

void jitw_stop_perf_map(struct jitwriter *writer)
{
    jitw_file_close(&writer->perf_map);
    writer->perf_map_cut = false;
}
