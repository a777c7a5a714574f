/* A process's mappings as /proc lists them, under the names that the kernel gives to perf. */
#ifndef LIBJITSAMPLER_LINUX_MAPS_H
#define LIBJITSAMPLER_LINUX_MAPS_H

#include "libjitsampler/system.h"

/* Leaves out writable data. -ENOENT: the file is missing or empty. */
int jsmp_scan_maps_file(const char *path, jsmp_mapping_visitor *visit, void *context);

#endif
