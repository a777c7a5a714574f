#include "inspect/baseline.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

#define MAGIC "jitdump-baseline"
#define UTF8_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define LONGEST_LINE (4 * JITDUMP_MAX_NAME_LENGTH + 256) /* a name with every byte escaped */

struct parser {
    struct cursor rest;
    const char *path;
    struct error *error;
    size_t line_number;
    struct buffer line;
    struct name_rules unapplied; /* shares the caller's compiled patterns */
    uint64_t function_count;
};

#define REFUSE(parser, format, ...)                                                                \
    FAIL((parser)->error, (parser)->path, NO_OFFSET, "line %zu: " format, (parser)->line_number,   \
         __VA_ARGS__)
#define SAVE_AGAIN "save the baseline again with 'jitdump diff --save-baseline'"

bool baseline_starts(const void *bytes, size_t size)
{
    struct cursor cursor = cursor_over(bytes, size, false);
    uint32_t magic = cursor_u32(&cursor);
    bool is_dump = magic == JITDUMP_MAGIC || magic == __builtin_bswap32(JITDUMP_MAGIC);
    return !is_dump && memmem(bytes, size, MAGIC, strlen(MAGIC));
}

/* With its ending, which is LF, CR LF or CR. */
static size_t line_length(const struct cursor *text)
{
    size_t length = 0;
    while (length < text->left && length <= LONGEST_LINE) {
        uint8_t byte = text->next[length++];
        if (byte == '\n' || (byte == '\r' && (length == text->left || text->next[length] != '\n')))
            break;
    }
    return length;
}

/* The next line without the blanks around it. NULL at the end, or for one that is no text. */
static char *next_line(struct parser *parser)
{
    struct cursor *rest = &parser->rest;
    if (!rest->left)
        return NULL;
    size_t length = line_length(rest);
    parser->line_number++;
    if (length > LONGEST_LINE || memchr(rest->next, 0, length))
        return NULL;
    const uint8_t *start = cursor_take(rest, length);
    while (length && strchr(BLANKS "\r\n", start[length - 1]))
        length--;
    parser->line.count = 0;
    buffer_bytes(&parser->line, start, length);
    buffer_u8(&parser->line, 0);
    char *line = (char *)parser->line.items;
    if (parser->line_number == 1 && text_starts_with(line, UTF8_MARK))
        line += strlen(UTF8_MARK);
    return line + strspn(line, BLANKS);
}

static char *next_statement(struct parser *parser)
{
    char *line = next_line(parser);
    while (line && (!*line || *line == '#'))
        line = next_line(parser);
    return line;
}

/* These step over one field and the blanks after it. */
static bool take_word(char **line, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(*line, word, length) != 0 || !strchr(BLANKS, (*line)[length]))
        return false;
    *line += length + strspn(*line + length, BLANKS);
    return true;
}

static bool take_number(char **line, uint64_t *value)
{
    char *end = *line;
    for (*value = 0; isdigit((unsigned char)*end); end++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *end - '0', value))
            return false;
    if (end == *line || !strchr(BLANKS, *end))
        return false;
    *line = end + strspn(end, BLANKS);
    return true;
}

/* Undoes write_escaped(), in place. What that never writes is refused, as an editor's doing. */
static bool unescape(struct parser *parser, char *text)
{
    if (text[text_plain_length(text)])
        return REFUSE(parser, "'%.100s' has a tab or is not UTF-8; " SAVE_AGAIN, text);
    char *out = text;
    for (const char *in = text; *in; out++) {
        if (*in != '\\') {
            *out = *in++;
            continue;
        }
        bool valid = in[1] == 'x' && isxdigit((unsigned char)in[2]) &&
                     isxdigit((unsigned char)in[3]) && strncmp(in, "\\x00", 4) != 0;
        if (!valid)
            return REFUSE(parser, "'%.4s' is not an escape from \\x01 to \\xff; " SAVE_AGAIN, in);
        *out = (char)strtoul((char[]){in[2], in[3], 0}, NULL, 16);
        in += 4;
    }
    *out = 0;
    return true;
}

/* Patterns from the file are only compared, never compiled: some take exponential time. */
static bool note_applied(struct parser *parser, const char *option, struct patterns *patterns,
                         char *text)
{
    if (parser->function_count)
        return REFUSE(parser, "'%s' comes after the first function; " SAVE_AGAIN, option);
    if (!unescape(parser, text))
        return false;
    ARRAY_FOR_EACH(pattern, &patterns->list)
        if (strcmp(pattern->text, text) == 0) {
            size_t after = (size_t)(ARRAY_LAST(&patterns->list) - pattern);
            memmove(pattern, pattern + 1, after * sizeof *pattern);
            patterns->list.count--;
            return true;
        }
    return REFUSE(parser, "the baseline was saved with --%s '%.200s'; give that here too", option,
                  text);
}

static bool parse_function(struct parser *parser, char *line, struct summary *summary)
{
    char *name = line;
    struct code_totals totals = {0};
    if (!take_number(&name, &totals.loads) || !take_number(&name, &totals.bytes) ||
        !take_number(&name, &totals.largest) || !take_number(&name, &totals.with_lines) ||
        !take_number(&name, &totals.with_unwinding) ||
        (!summary->inlining_unknown && !take_number(&name, &totals.with_inline_trees)))
        return REFUSE(parser, "expected %s whole numbers and a name, not '%.100s'; " SAVE_AGAIN,
                      summary->inlining_unknown ? "five" : "six", line);
    if (!totals.loads || totals.largest > totals.bytes || totals.with_lines > totals.loads ||
        totals.with_unwinding > totals.loads || totals.with_inline_trees > totals.loads)
        return REFUSE(parser, "the figures of '%.100s' contradict each other; " SAVE_AGAIN, name);
    if (!unescape(parser, name))
        return false;
    summary_add(summary, &parser->unapplied, name, &totals);
    parser->function_count++;
    return true;
}

static bool parse_version(struct parser *parser, struct summary *summary)
{
    char *line = next_statement(parser);
    uint64_t version;
    if (!line || !take_word(&line, MAGIC) || !take_number(&line, &version) || *line)
        return REFUSE(parser, "expected '%s %u'; " SAVE_AGAIN, MAGIC, BASELINE_VERSION);
    summary->inlining_unknown = version == 1;
    return version == 1 || version == BASELINE_VERSION ||
           REFUSE(parser, "baseline version %" PRIu64 " is not known; try a newer jitdump",
                  version);
}

static bool parse_statements(struct parser *parser, struct summary *summary)
{
    char *line;
    while ((line = next_statement(parser)) && strcmp(line, "end") != 0) {
        bool ok;
        if (take_word(&line, "strip"))
            ok = note_applied(parser, "strip", &parser->unapplied.strip, line);
        else if (take_word(&line, "ignore"))
            ok = note_applied(parser, "ignore", &parser->unapplied.ignore, line);
        else
            ok = parse_function(parser, line, summary);
        if (!ok)
            return false;
    }
    if (line && next_statement(parser))
        return REFUSE(parser, "text follows '%s'; " SAVE_AGAIN, "end");
    if (parser->rest.left)
        return REFUSE(parser, "has a NUL byte, or is past the limit of %u bytes; " SAVE_AGAIN,
                      LONGEST_LINE);
    return line || REFUSE(parser, "the file is cut short before its '%s'; " SAVE_AGAIN, "end");
}

static struct patterns share(const struct patterns *patterns)
{
    struct patterns copy = {0};
    ARRAY_FOR_EACH(pattern, &patterns->list)
        *ARRAY_PUSH(&copy.list) = *pattern;
    return copy;
}

bool baseline_parse(const char *text, size_t size, const char *path, const struct name_rules *rules,
                    struct summary *summary, struct error *error)
{
    struct parser parser = {
        .rest = cursor_over(text, size, false),
        .path = path,
        .error = error,
        .unapplied = {share(&rules->strip), share(&rules->ignore)},
    };
    bool ok = parse_version(&parser, summary) && parse_statements(&parser, summary);
    free(parser.unapplied.strip.list.items);
    free(parser.unapplied.ignore.list.items);
    free(parser.line.items);
    return ok;
}

/* Ends the line. A space at either end is escaped, since editors trim those. */
static void write_escaped(FILE *out, const char *text)
{
    const char *plain_end = text;
    for (const char *next = text; *next; next++) {
        if (next >= plain_end)
            plain_end = next + text_plain_length(next);
        if (next == plain_end || *next == '\\' || (*next == ' ' && (next == text || !next[1])))
            fprintf(out, "\\x%02x", (unsigned char)*next);
        else
            putc_unlocked(*next, out);
    }
    putc_unlocked('\n', out);
}

static void write_patterns(FILE *out, const char *word, const struct patterns *patterns)
{
    ARRAY_FOR_EACH(pattern, &patterns->list) {
        fprintf(out, "%s ", word);
        write_escaped(out, pattern->text);
    }
}

struct named_totals {
    const char *name;
    const struct code_totals *totals;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct named_totals *)a)->name, ((const struct named_totals *)b)->name);
}

void baseline_write(const struct summary *summary, const struct name_rules *rules, FILE *out)
{
    ARRAY(struct named_totals) sorted = {0};
    for (size_t i = 0; i < summary->functions.count; i++)
        *ARRAY_PUSH(&sorted) =
            (struct named_totals){summary->names.strings.items[i], &summary->functions.items[i]};
    ARRAY_SORT(&sorted, compare_names);
    fprintf(out, "%s %u\n", MAGIC, summary->inlining_unknown ? 1 : BASELINE_VERSION);
    write_patterns(out, "strip", &rules->strip);
    write_patterns(out, "ignore", &rules->ignore);
    fprintf(out, "# loads code_bytes largest_size with_lines with_unwinding %sname\n",
            summary->inlining_unknown ? "" : "with_inline_trees ");
    ARRAY_FOR_EACH(one, &sorted) {
        fprintf(out, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " ",
                one->totals->loads, one->totals->bytes, one->totals->largest,
                one->totals->with_lines, one->totals->with_unwinding);
        if (!summary->inlining_unknown)
            fprintf(out, "%" PRIu64 " ", one->totals->with_inline_trees);
        write_escaped(out, one->name);
    }
    fputs("end\n", out);
    free(sorted.items);
}
