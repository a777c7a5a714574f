/* V8 opens isolate-ADDRESS-PID-v8.log whenever it writes a dump, even with nothing to log. */
#ifndef AGENTS_COLLECTOR_V8_LOG_H
#define AGENTS_COLLECTOR_V8_LOG_H

#include <stdbool.h>

bool v8_log_is_unwanted(const char *path);

#endif
