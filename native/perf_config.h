/* The settings that `perf config` keeps. */
#ifndef NATIVE_PERF_CONFIG_H
#define NATIVE_PERF_CONFIG_H

/* The value of SECTION.KEY, or NULL. Free the result. */
char *perf_config_value(const char *section, const char *key);

#endif
