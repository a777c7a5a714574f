/* Writes flamegraph.html, then the profile, then flamegraph.js, which reads it. */
#include <string.h>

#include "base/json.h"
#include "report/call_tree.h"
#include "report/export/exports.h"

#define EMBED(name, path)                                                                          \
    extern const char(name)[] __attribute__((visibility("hidden")));                               \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n"             \
            ".incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(flamegraph_page, "report/page/flamegraph.html");
EMBED(flamegraph_script, "report/page/flamegraph.js");

#define DIGIT_BITS 5u
#define MORE_DIGITS (1u << DIGIT_BITS)

struct page {
    FILE *out;
    uint64_t period_unit;
};

/* Lowest digit first. A large profile has millions of these, and JSON would be twice the size. */
static void write_number(FILE *out, uint64_t value)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; value >= MORE_DIGITS; value >>= DIGIT_BITS)
        putc_unlocked(digits[value % MORE_DIGITS + MORE_DIGITS], out);
    putc_unlocked(digits[value], out);
}

static void write_call(void *context, const struct call *call)
{
    const struct page *page = context;
    write_number(page->out, call->depth);
    write_number(page->out, (uint64_t)call->function * 2 + call->is_inlined);
    write_number(page->out, call->total.samples);
    write_number(page->out, call->total.period / page->period_unit);
    write_number(page->out, call->place);
    write_number(page->out, call->call_place);
}

/* The greatest common divisor of the periods. */
static uint64_t find_period_unit(const struct profile *profile)
{
    uint64_t unit = 0;
    ARRAY_FOR_EACH(stack, &profile->stacks)
        for (uint64_t other = stack->cost.period; other;) {
            uint64_t rest = unit % other;
            unit = other;
            other = rest;
        }
    return max_u64(unit, 1);
}

static void write_tables(const struct profile *profile, uint64_t period_unit, FILE *out)
{
    struct json json = json_begin_document(out, "jitdump-flamegraph", 1);
    json_unsigned(&json, "title", profile->title);
    json_unsigned(&json, "event", profile->event);
    json_bool(&json, "periodIsTime", profile->period_is_time);
    json_unsigned(&json, "periodUnit", period_unit);
    json_begin_array(&json, "strings");
    ARRAY_FOR_EACH(text, &profile->strings.strings)
        json_string(&json, NULL, *text);
    json_end_array(&json);
    json_begin_array(&json, "modules");
    ARRAY_FOR_EACH(module, &profile->modules) {
        json_begin_object(&json, NULL);
        json_string(&json, "kind", code_kind_names[module->kind]);
        json_unsigned(&json, "path", module->path);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_document(&json);
}

/* Without a "<", nothing in a script element can end it. */
static void write_tables_as_script(const struct profile *profile, uint64_t period_unit, FILE *out)
{
    char *text = NULL;
    size_t size;
    FILE *memory = memory_require(open_memstream(&text, &size));
    write_tables(profile, period_unit, memory);
    bool failed = ferror(memory);
    const char *rest = memory_require(fclose(memory) || failed ? NULL : text);
    for (const char *end; (end = strchr(rest, '<')); rest = end + 1) {
        fwrite(rest, 1, (size_t)(end - rest), out);
        fputs("\\u003c", out);
    }
    fputs(rest, out);
    free(text);
}

void export_flamegraph(const struct profile *profile, const struct export_style *style, FILE *out)
{
    struct page page = {out, find_period_unit(profile)};
    fputs(flamegraph_page, out);
    fputs("<script id=\"tables\" type=\"application/json\">", out);
    write_tables_as_script(profile, page.period_unit, out);
    fputs("</script>\n<script id=\"functions\" type=\"text/plain\">", out);
    ARRAY_FOR_EACH(function, &profile->functions) {
        write_number(out, function->name);
        write_number(out, function->module);
    }
    fputs("</script>\n<script id=\"places\" type=\"text/plain\">", out);
    ARRAY_FOR_EACH(place, &profile->places) {
        write_number(out, place->file);
        write_number(out, place->line);
    }
    fputs("</script>\n<script id=\"calls\" type=\"text/plain\">", out);
    call_tree_walk(profile, style->grouping, write_call, &page);
    fprintf(out, "</script>\n<script>\n%s</script>\n</body>\n</html>\n", flamegraph_script);
}
