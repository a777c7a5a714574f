#include "analysis/spellings/spelling.h"

#include "base/text.h"

bool category_by_prefix(const struct category_rule *rules, const char *text,
                        enum category *category)
{
    for (; rules && rules->prefix; rules++)
        if (text_starts_with(text, rules->prefix)) {
            *category = rules->category;
            return true;
        }
    return false;
}

void reading_free(struct reading *reading)
{
    free(reading->name);
    free(reading->variant);
    free(reading->file);
}
