#include "sourcemap/code.h"

#include <ctype.h>

#include "base/search.h"
#include "base/text.h"
#include "jitdump/v8_names.h"

#define BYTE_ORDER_MARK 0xfeffu
#define LINE_SEPARATOR 0x2028u
#define PARAGRAPH_SEPARATOR 0x2029u
#define LAST_SINGLE_UNIT 0xffffu

static void end_line(struct code *code)
{
    buffer_u8(&code->units, '\n');
    *ARRAY_PUSH(&code->line_starts) = code->units.count;
}

void code_init(struct code *code, const char *text, size_t size)
{
    *code = (struct code){0};
    ARRAY_RESERVE(&code->units, size + 3);
    end_line(code);
    for (size_t i = 0, length; i < size; i += length) {
        uint32_t character = (uint8_t)text[i];
        length = character < 0x80 ? 1 : max_u64(text_decode(text + i, &character), 1);
        if (!i && character == BYTE_ORDER_MARK) {
            code->has_mark = true;
        } else if (character == '\n' || (character == '\r' && text[i + 1] != '\n') ||
                   character == LINE_SEPARATOR || character == PARAGRAPH_SEPARATOR) {
            end_line(code);
        } else if ((uint8_t)text[i] < 0x80) {
            buffer_u8(&code->units, (uint8_t)character);
        } else {
            size_t units = length > 1 && character > LAST_SINGLE_UNIT ? 2 : 1;
            memset(buffer_extend(&code->units, units), CODE_OTHER_LETTER, units);
        }
    }
    end_line(code);
    buffer_u8(&code->units, 0);
}

void code_free(struct code *code)
{
    free(code->units.items);
    free(code->line_starts.items);
}

const char *code_at(const struct code *code, uint64_t position)
{
    uint32_t line = v8_line_of(position), column = (uint32_t)position;
    if (!line || !column || line >= code->line_starts.count)
        return NULL;
    uint64_t offset = code->line_starts.items[line - 1] + column - 1;
    return offset < code->line_starts.items[line] ? (const char *)code->units.items + offset : NULL;
}

uint64_t code_position(const struct code *code, const char *at)
{
    uint64_t offset = (uint64_t)(at - (const char *)code->units.items);
    size_t line = count_up_to(code->line_starts.items, code->line_starts.count, offset);
    return v8_position((uint32_t)line, (uint32_t)(offset - code->line_starts.items[line - 1] + 1));
}

bool code_has_word(const char *at, const char *word)
{
    return text_starts_with(at, word) && !is_word_letter(at[-1]) &&
           !is_word_letter(at[strlen(word)]);
}

const char *code_before_blanks(const struct code *code, const char *end)
{
    while (end > code_start(code) && isspace((unsigned char)end[-1]))
        end--;
    return end;
}

const char *code_before_word(const char *end)
{
    while (is_word_letter(end[-1]))
        end--;
    return end;
}
