/* A cost, as every view's JSON spells it. */
#ifndef REPORT_COST_JSON_H
#define REPORT_COST_JSON_H

#include "base/json.h"
#include "report/profile.h"

static inline void json_cost(struct json *json, const char *key, struct cost cost)
{
    json_begin_object(json, key);
    json_unsigned(json, "samples", cost.samples);
    json_unsigned(json, "period", cost.period);
    json_end_object(json);
}

#endif
