/* Every command's JSON is one object on standard output, and ends with the same two fields. */
#ifndef CLI_JSON_OUTPUT_H
#define CLI_JSON_OUTPUT_H

#include "base/json.h"
#include "base/warnings.h"

struct json json_begin_output(const char *format);
void json_end_output(struct json *json, const struct warnings *warnings, bool passed);

/* Further warnings, in the shape of those at the end. */
void json_warnings(struct json *json, const char *key, const struct warnings *warnings);

#endif
