/* The settings that `perf config` keeps. */
#ifndef INJECT_PERF_CONFIG_H
#define INJECT_PERF_CONFIG_H

/* The value of SECTION.KEY, or NULL. Free the result. */
char *perf_config_value(const char *section, const char *key);

#endif
