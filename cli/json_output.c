#include "cli/json_output.h"

#define JSON_VERSION 1u

void json_warnings(struct json *json, const char *key, const struct warnings *warnings)
{
    json_begin_array(json, key);
    ARRAY_FOR_EACH(warning, &warnings->by_kind) {
        json_begin_object(json, NULL);
        json_string(json, "name", warning->kind->name);
        json_string(json, "severity", severity_name(warning->kind->severity));
        json_unsigned(json, "count", warning->count);
        json_string(json, "cost", warning->kind->cost);
        json_string(json, "remedy", warning->kind->remedy);
        json_string(json, "stock_perf", warning->kind->stock_perf);
        json_begin_array(json, "cases");
        ARRAY_FOR_EACH(one, &warning->cases) {
            json_begin_object(json, NULL);
            json_string(json, "file", one->file);
            if (one->offset == NO_OFFSET)
                json_string(json, "offset", NULL);
            else
                json_unsigned(json, "offset", one->offset);
            json_string(json, "detail", one->detail);
            json_end_object(json);
        }
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

struct json json_begin_output(const char *format)
{
    return json_begin_document(stdout, format, JSON_VERSION);
}

void json_end_output(struct json *json, const struct warnings *warnings, bool passed)
{
    json_warnings(json, "warnings", warnings);
    json_bool(json, "passed", passed);
    json_end_document(json);
}
