#include "inspect/findings.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"
#include "inspect/causes.h"

bool finding_exists(const char *name)
{
    for (const struct warning_kind *const *kind = every_warning_kind; *kind; kind++)
        if (strcmp((*kind)->name, name) == 0)
            return true;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (strcmp(cause_kinds[cause].name, name) == 0)
            return true;
    return false;
}

void findings_allow(struct findings *findings, const struct string_set *names)
{
    struct warnings kept = {0};
    ARRAY_FOR_EACH(warning, &findings->counted.by_kind) {
        bool allowed = warning->kind->is_always_allowed ||
                       string_set_find(names, warning->kind->name) != NO_INDEX;
        warnings_merge(allowed ? &findings->allowed : &kept,
                       &(struct warnings){.by_kind = {.items = warning, .count = 1}});
    }
    warnings_free(&findings->counted);
    findings->counted = kept;
}

static void print_finding(const struct warning *warning, size_t most_cases, FILE *out)
{
    const struct warning_kind *kind = warning->kind;
    size_t shown = (size_t)min_u64(most_cases, warning->cases.count);
    for (size_t i = 0; i < shown; i++) {
        const struct warning_case *one = &warning->cases.items[i];
        struct error line;
        error_describe(&line, one->file, one->offset, "%s: %s", severity_name(kind->severity),
                       one->detail);
        text_print_plain(out, line.message);
        fprintf(out, " [%s]\n", kind->name);
    }
    if (warning->count > shown)
        fprintf(out, "    (and %" PRIu64 " more)\n", warning->count - shown);
    if (kind->stock_perf)
        fprintf(out, "    perf inject: %s\n", kind->stock_perf);
    fprintf(out, "    jitdump:     %s\n    remedy:      %s\n", kind->cost, kind->remedy);
}

void findings_print(const struct findings *findings, size_t most_cases, FILE *out)
{
    static const enum severity worst_first[] = {SEVERITY_FAILURE, SEVERITY_DAMAGE, SEVERITY_QUIRK};
    for (size_t i = 0; i < LENGTH_OF(worst_first); i++)
        ARRAY_FOR_EACH(warning, &findings->counted.by_kind)
            if (warning->kind->severity == worst_first[i])
                print_finding(warning, most_cases, out);
    ARRAY_FOR_EACH(warning, &findings->allowed.by_kind)
        fprintf(out, "allowed: %s (%" PRIu64 ")\n", warning->kind->name, warning->count);
}

void findings_free(struct findings *findings)
{
    warnings_free(&findings->counted);
    warnings_free(&findings->allowed);
}
