/* What an injection did: for a person, on standard error, or as JSON on standard output. */
#ifndef CLI_INJECT_SUMMARY_H
#define CLI_INJECT_SUMMARY_H

#include "cli/inject.h"

void inject_summary_print(const struct injection *injection, const struct inject_request *request);
void inject_summary_json(const struct injection *injection, const struct inject_request *request);

#endif
