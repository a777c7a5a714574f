/* The input is a baseline. One that is accepted must survive being saved and read again. */
#include "inspect/baseline.h"
#include "inspect/diff.h"
#include "tests/fuzz/harness.h"

struct text {
    char *bytes;
    size_t size;
};

static struct text save(const struct summary *summary, const struct name_rules *rules)
{
    struct text text;
    FILE *out = memory_require(open_memstream(&text.bytes, &text.size));
    baseline_write(summary, rules, out);
    REQUIRE(fclose(out) == 0);
    return text;
}

static void print_difference(const struct summary *old, const struct summary *new)
{
    struct diff diff;
    diff_compute(&diff, old, new, &(struct diff_limits){.total_growth = 5, .function_growth = 5},
                 3);
    diff_print(&diff, stdout);
    diff_print_markdown(&diff, stdout);
    struct json json = json_begin_document(stdout, "fuzz", 1);
    diff_json(&diff, &json);
    json_end_document(&json);
    free(diff.functions.items);
}

static void check_round_trip(const struct summary *summary, const struct name_rules *rules)
{
    struct text first = save(summary, rules);
    struct summary again = {0};
    struct error error;
    REQUIRE(baseline_parse(first.bytes, first.size, "saved", rules, &again, &error));
    struct text second = save(&again, rules);
    REQUIRE(first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0);
    free(first.bytes);
    free(second.bytes);
    summary_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct name_rules rules;
    static struct summary other;
    struct error error;
    if (!rules.strip.list.count) {
        REQUIRE(patterns_add(&rules.strip, "^JS:", &error));
        REQUIRE(patterns_add(&rules.ignore, "^stub", &error));
        summary_add(&other, &rules, "fib", &(struct code_totals){2, 140, 100, 2, 1, 1, 1, 1});
    }
    struct summary summary = {0};
    if (baseline_parse((const char *)bytes, size, "baseline", &rules, &summary, &error)) {
        check_round_trip(&summary, &rules);
        print_difference(&other, &summary);
        print_difference(&summary, &other);
    } else {
        fprintf(stderr, "error: %s\n", error.message);
    }
    summary_free(&summary);
    return 0;
}
