/* A page is the viewer, and then for each profile its numbers and its tables of text. */
#include "report/page/page.h"

#include "report/export/exports.h"
#include "report/own_code.h"
#include "report/page/excerpts.h"
#include "report/page/packing.h"

/* module.mk makes it from the files in viewer/. */
extern const unsigned char page_viewer[];

static void write_names(struct json *json, const char *key, const char *const *names, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_string(json, NULL, names[i]);
    json_end_array(json);
}

static void write_tables(const struct profile *profile, const struct packed *packed,
                         const struct source_shelf *sources, FILE *out)
{
    struct json json = json_begin_document(out, "jitdump-page", 1);
    json_string(&json, "title", profile_text(profile, profile->title));
    json_string(&json, "event", profile_text(profile, profile->event));
    json_bool(&json, "periodIsTime", profile->period_is_time);
    json_unsigned(&json, "periodUnit", packed->period_unit);
    json_unsigned(&json, "tickLength", packed->tick_length);
    json_signed(&json, "firstCompilation", packed->first_compilation);
    write_names(&json, "categories", activity_names, ACTIVITY_COUNT);
    json_begin_array(&json, "standInCategories");
    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        json_unsigned(&json, NULL, stand_in_activity(activity));
    json_end_array(&json);
    write_names(&json, "tiers", tier_names, TIER_COUNT);
    json_begin_array(&json, "strings");
    ARRAY_FOR_EACH(string, &packed->strings)
        json_string(&json, NULL, profile_text(profile, *string));
    json_end_array(&json);
    if (sources)
        write_excerpts(&json, "sources", profile, sources);
    json_end_document(&json);
}

/* Without a "<", nothing in a script element can end it. */
static void write_script_text(const char *json, FILE *out)
{
    for (const char *end; (end = strchr(json, '<')); json = end + 1) {
        fwrite(json, 1, (size_t)(end - json), out);
        fputs("\\u003c", out);
    }
    fputs(json, out);
}

static void write_profile(struct page_run run, struct page_functions *functions,
                          const struct source_shelf *sources, FILE *out)
{
    struct packed packed = pack_profile(run, functions);
    char *tables = NULL;
    size_t size;
    FILE *memory = memory_require(open_memstream(&tables, &size));
    write_tables(run.profile, &packed, sources, memory);
    bool failed = ferror(memory);
    failed |= fclose(memory) != 0;

    fputs("<script class=\"profile\" type=\"text/plain\">", out);
    fwrite(packed.numbers.items, 1, packed.numbers.count, out);
    fputs("</script>\n<script type=\"application/json\">", out);
    write_script_text(memory_require(failed ? NULL : tables), out);
    fputs("</script>\n", out);
    free(tables);
    free(packed.numbers.items);
    free(packed.strings.items);
}

static void write_page(const struct page_run *runs, size_t count,
                       const struct source_shelf *sources, FILE *out)
{
    struct page_functions functions = {0};
    fputs((const char *)page_viewer, out);
    for (size_t i = 0; i < count; i++)
        write_profile(runs[i], &functions, sources, out);
    fputs("</html>\n", out);
    number_map_free(&functions.by_match);
}

void export_flamegraph(const struct profile *profile, const struct export_style *style, FILE *out)
{
    write_page(&(struct page_run){.profile = profile}, 1, style->sources, out);
}

void page_write_comparison(struct page_run before, struct page_run after, FILE *out)
{
    write_page((struct page_run[]){after, before}, 2, NULL, out);
}
