#include "agents/jvm/options.h"

#include <string.h>

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

struct agent_options read_options(const char *text)
{
    struct agent_options options = {0};
    while (text && *text && *text != '/') {
        size_t length = strcspn(text, ",");
        if (is_word(text, length, "verbose"))
            options.is_verbose = true;
        else if (is_word(text, length, "stacks"))
            options.wants_stacks = true;
        else if (is_word(text, length, "leased"))
            options.is_leased = true;
        else
            options.has_unknown_word = true;
        text += length + (text[length] == ',');
    }
    options.directory = text && *text ? text : NULL;
    return options;
}
