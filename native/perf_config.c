#include "native/perf_config.h"

#include <strings.h>

#include "base/files/input.h"
#include "base/files/text_file.h"

#define SYSTEM_FILE "/etc/perfconfig"
#define BLANKS " \t"

struct query {
    const char *section;
    const char *key;
    char *value; /* the last one found */
};

/* Outside quotes, a comment ends it and a run of blanks is one space. Free the result. */
static char *parse_value(const char *text)
{
    struct buffer value = {0};
    bool is_quoted = false;
    bool follows_blank = false;
    for (; *text && (is_quoted || !strchr("#;", *text)); text++) {
        bool is_blank = !is_quoted && strchr(BLANKS, *text);
        if (!is_blank && follows_blank && value.count)
            buffer_u8(&value, ' ');
        follows_blank = is_blank;
        if (*text == '"')
            is_quoted = !is_quoted;
        else if (!is_blank)
            buffer_u8(&value, (uint8_t)(*text == '\\' && text[1] ? *++text : *text));
    }
    buffer_u8(&value, 0);
    return (char *)value.items;
}

/* Steps over `word`, in any case, and the blanks after it. */
static bool skip_word(char **rest, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(*rest, word, length) != 0)
        return false;
    *rest += length + strspn(*rest + length, BLANKS);
    return true;
}

static void search_text(char *text, struct query *query)
{
    bool is_in_section = false;
    for (char *line; (line = text_file_next_line(&text));) {
        line += strspn(line, BLANKS);
        if (skip_word(&line, "["))
            is_in_section = skip_word(&line, query->section) && skip_word(&line, "]");
        if (is_in_section && skip_word(&line, query->key) && skip_word(&line, "=")) {
            free(query->value);
            query->value = parse_value(line);
        }
    }
}

/* Like perf, it passes over a file that is neither ours nor root's. */
static void search_file(const char *path, struct query *query)
{
    struct input input;
    struct error ignored;
    if (!input_open(&input, path, 0, &ignored))
        return;
    struct buffer text = {0};
    if (text_file_read(input.fd, path, &text, &ignored)) {
        text.count--;
        buffer_string(&text, "\n"); /* so that the last line counts */
        search_text((char *)text.items, query);
    }
    free(text.items);
    input_close(&input);
}

char *perf_config_value(const char *section, const char *key)
{
    struct query query = {section, key, NULL};
    const char *only_file = getenv("PERF_CONFIG");
    const char *home = getenv("HOME");
    search_file(only_file ? only_file : SYSTEM_FILE, &query);
    if (!only_file && home && *home) {
        char *path = string_format("%s/.perfconfig", home);
        search_file(path, &query);
        free(path);
    }
    return query.value;
}
