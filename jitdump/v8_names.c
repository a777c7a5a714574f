#include "jitdump/v8_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const char tier_marks[] = {
    [V8_INTERPRETED] = '~', [V8_BASELINE] = '^', [V8_MAGLEV] = '+', [V8_TURBOFAN] = '*'};

size_t v8_length_before_position(const char *text)
{
    size_t length = strlen(text);
    for (int numbers = 0; numbers < 2; numbers++) {
        size_t start = length;
        while (start && text[start - 1] >= '0' && text[start - 1] <= '9')
            start--;
        if (start == length || !start || text[start - 1] != ':')
            break;
        length = start - 1;
    }
    return length;
}

static const char *after_kind(const char *text)
{
    static const char *const kinds[] = {"JS:", "Eval:", "Script:", "Function:", "LazyCompile:"};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (text_starts_with(text, kinds[i]))
            return text + strlen(kinds[i]);
    return NULL;
}

bool v8_name_parse(const char *text, struct v8_name *name)
{
    text = after_kind(text);
    if (!text)
        return false;
    /* An "o" marks code that is entered in mid-loop, and a "'" code made for one closure. */
    const char *at = text + (*text == 'o');
    const char *mark = memchr(tier_marks, *at, sizeof tier_marks);
    *name = (struct v8_name){.tier = mark ? (enum v8_tier)(mark - tier_marks) : V8_INTERPRETED,
                             .is_for_one_closure = mark && at[1] == '\'',
                             .function = mark ? at + 1 + (at[1] == '\'') : text};
    name->file_end = v8_length_before_position(name->function);
    if (name->function[name->file_end]) {
        char *end;
        uint32_t line = (uint32_t)strtoul(name->function + name->file_end + 1, &end, 10);
        name->start = v8_position(line, *end ? (uint32_t)strtoul(end + 1, NULL, 10) : 0);
    }
    return true;
}

char *v8_name_make(const char *function, enum v8_tier tier, bool is_for_one_closure)
{
    return string_format("JS:%c%s%s", tier_marks[tier], is_for_one_closure ? "'" : "", function);
}

size_t v8_name_file_start(const struct v8_name *name)
{
    size_t start = 0;
    for (size_t i = 0; i < name->file_end; i++) {
        if (name->function[i] == ' ')
            start = i + 1;
        else if (start && name->function[i] == '/')
            break;
    }
    return start;
}
