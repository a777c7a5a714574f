#include "sourcemap/witness.h"

#include "base/files/whole_file.h"
#include "base/number.h"
#include "jitdump/lines.h"
#include "jitdump/v8_names.h"
#include "sourcemap/fit.h"

/* With fewer loads than this, the starts of their functions are too little to go by. */
#define FEW_LOADS 32u
#define YEAR_2001 (UINT64_C(978307200) * SECOND)

uint64_t position_in_code(uint64_t logged, uint32_t shift)
{
    return v8_line_of(logged) == 1 && (uint32_t)logged > shift ? logged - shift : logged;
}

static void add_load(struct witness *witness, const struct dump_load *load)
{
    struct v8_name name;
    if (!v8_name_parse(dump_load_name(witness->dump, load), &name) || !name.start)
        return;
    size_t start = v8_name_file_start(&name);
    char *file = memory_require(strndup(name.function + start, name.file_end - start));
    uint32_t number = string_set_add(&witness->files, file);
    if (number == witness->loads.count) {
        memset(ARRAY_PUSH(&witness->loads), 0, sizeof *witness->loads.items);
        witness->has_seen_tsx |= strstr(file, "/tsx/dist/") != NULL;
    }
    *ARRAY_PUSH(&witness->loads.items[number]) = load;
    free(file);
}

static uint32_t find_file(struct witness *witness, const char *file)
{
    if (!witness->has_read)
        ARRAY_FOR_EACH(load, &witness->dump->loads) {
            add_load(witness, load);
            dump_release_passed(witness->dump, load);
        }
    witness->has_read = true;
    return string_set_find(&witness->files, file);
}

bool witness_has_seen_tsx(struct witness *witness)
{
    find_file(witness, "");
    return witness->has_seen_tsx;
}

/* V8 dates its header by the calendar, in microseconds, just before it logs its first code. */
uint64_t witness_load_time(struct witness *witness, const char *file)
{
    const struct dump *dump = witness->dump;
    uint32_t number = find_file(witness, file);
    uint64_t began = dump->header.timestamp * 1000;
    if (began < YEAR_2001)
        return file_modified(&dump->status);
    const struct dump_load *first = dump->loads.items;
    const struct dump_load *load = number == NO_INDEX ? first : *witness->loads.items[number].items;
    return saturating_add(began, saturating_subtract(load->time, first->time));
}

static bool fits(const struct witness *witness, uint32_t file, const struct code *code,
                 uint32_t shift)
{
    struct fit functions = {0}, tokens = {0};
    struct line_table lines = {0};
    ARRAY_FOR_EACH(load, &witness->loads.items[file]) {
        struct v8_name name;
        v8_name_parse(dump_load_name(witness->dump, *load), &name);
        fit_add_function(&functions, code, position_in_code(name.start, shift));
        if (witness->loads.items[file].count >= FEW_LOADS)
            continue;
        dump_read_lines(witness->dump, *load, &lines, NULL);
        ARRAY_FOR_EACH(row, &lines.rows)
            if (row->column && strcmp(row->file, witness->files.strings.items[file]) == 0)
                fit_add_token(&tokens, code,
                              position_in_code(v8_position(row->line, row->column), shift));
    }
    free(lines.rows.items);
    /* Now and then V8 logs the wrong file for a line that was inlined. */
    return fit_holds(&functions) && tokens.misfits * 4 <= tokens.count;
}

/* Most functions start at the bracket of their parameters. */
static size_t count_brackets(const struct witness *witness, uint32_t file, const struct code *code,
                             uint32_t shift)
{
    size_t count = 0;
    ARRAY_FOR_EACH(load, &witness->loads.items[file]) {
        struct v8_name name;
        v8_name_parse(dump_load_name(witness->dump, *load), &name);
        const char *at = code_at(code, position_in_code(name.start, shift));
        count += at && *at == '(';
    }
    return count;
}

bool witness_confirms(struct witness *witness, const char *file, const struct code *code,
                      uint32_t *shift)
{
    uint32_t number = find_file(witness, file);
    if (number == NO_INDEX)
        return false;
    *shift = code->has_mark &&
             count_brackets(witness, number, code, 1) > count_brackets(witness, number, code, 0);
    return fits(witness, number, code, *shift);
}

void witness_free(struct witness *witness)
{
    string_set_free(&witness->files);
    ARRAY_FOR_EACH(loads, &witness->loads)
        free(loads->items);
    free(witness->loads.items);
}
