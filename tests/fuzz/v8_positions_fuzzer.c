/*
 * The input is what the V8 agent copies from the heap, in the place of which this file stands: a
 * function's name, a script's line ends, the inlined calls and the positions. The first three each
 * follow a byte with their size.
 */
#include "agents/v8/host.h"
#include "agents/v8/positions.h"
#include "base/cursor.h"
#include "base/memory.h"
#include "tests/fuzz/harness.h"

#define CODE_SIZE 1000u

enum part {
    NAME,
    LINE_ENDS,
    INLININGS,
    POSITIONS,
    PART_COUNT
};

static struct cursor parts[PART_COUNT];
static bool is_newer;

const char *v8_version(void)
{
    return is_newer ? "14.1" : "11.3";
}

heap_object heap_element(struct heap *heap, heap_object array, uint32_t index)
{
    (void)heap;
    return array + index % 2;
}

bool heap_read_function(struct heap *heap, heap_object object, struct heap_function *function)
{
    (void)heap;
    *function = (struct heap_function){.key = object};
    return true;
}

bool heap_read_script(struct heap *heap, heap_object object, struct heap_script *script)
{
    (void)heap;
    (void)object;
    *script = (struct heap_script){.name_length = 4, .first_line = -1, .line_ends = LINE_ENDS};
    return true;
}

void *heap_copy_array(struct heap *heap, heap_object array, size_t element_size, size_t *count)
{
    (void)heap;
    *count = parts[array].left / element_size;
    return *count ? memcpy(memory_zeroed(*count, element_size), parts[array].next,
                           *count * element_size)
                  : NULL;
}

static void check_function(const struct jitwriter_function *function)
{
    for (size_t i = 0; i < function->line_count; i++)
        REQUIRE(function->lines[i].file && function->lines[i].offset < CODE_SIZE &&
                (!i || function->lines[i].offset >= function->lines[i - 1].offset));
    for (size_t i = 0; i < function->inline_site_count; i++)
        REQUIRE(function->inline_sites[i].parent <= i);
    uint32_t end = 0;
    for (size_t i = 0; i < function->inline_range_count; i++) {
        struct jitwriter_inline_range range = function->inline_ranges[i];
        REQUIRE(range.offset >= end && range.size && range.site &&
                range.site <= function->inline_site_count);
        end = range.offset + range.size;
        REQUIRE(end <= CODE_SIZE);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct cursor input = cursor_over(bytes, size, false);
    for (int part = NAME; part < POSITIONS; part++) {
        size_t length = cursor_u8(&input);
        const uint8_t *start = cursor_take(&input, length);
        if (!start)
            return 0;
        parts[part] = cursor_over(start, length, false);
    }
    parts[POSITIONS] = input;
    is_newer = parts[NAME].left % 2;
    char *name = strndup((const char *)parts[NAME].next, parts[NAME].left);
    struct origins origins = {0};
    origins_add(&origins, NULL, 0, name);
    struct jitwriter_function function = {.size = CODE_SIZE};
    struct optimised code = {.tier_mark = '*', .positions = POSITIONS, .inlinings = INLININGS};
    positions_describe(&origins, NULL, &code, &function);
    check_function(&function);
    positions_free(&function);
    origins_free(&origins);
    free(name);
    return 0;
}
