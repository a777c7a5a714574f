#include "cli/outcome.h"

#include <inttypes.h>

#include "base/text.h"

bool outcome_passes(const struct outcome_options *options, const struct warnings *warnings)
{
    return !warnings_reach(warnings, options->strict ? SEVERITY_QUIRK : SEVERITY_FAILURE);
}

static void print_case(const struct warning_kind *kind, const struct warning_case *one)
{
    struct error located;
    error_describe(&located, one->file, one->offset, "%s", one->detail);
    if (kind->severity == SEVERITY_FAILURE)
        print_error("%s [%s]", located.message, kind->name);
    else
        print_warning("%s [%s]", located.message, kind->name);
}

/* A quirk costs little, so one example of it is enough. */
static size_t cases_to_show(const struct warning *warning, enum verbosity verbosity)
{
    size_t most = warning->kind->severity == SEVERITY_QUIRK ? 1 : WARNING_CASES_SHOWN;
    return verbosity == VERBOSITY_VERBOSE || warning->cases.count < most ? warning->cases.count
                                                                         : most;
}

static void print_in_full(const struct warning *warning, enum verbosity verbosity)
{
    size_t shown = cases_to_show(warning, verbosity);
    for (size_t i = 0; i < shown; i++)
        print_case(warning->kind, &warning->cases.items[i]);
    if (warning->count > shown)
        fprintf(stderr, "    (and %" PRIu64 " more)\n", warning->count - shown);
    fprintf(stderr, "    %s\n    %s\n", warning->kind->cost, warning->kind->remedy);
}

void outcome_print_warnings(const struct outcome_options *options, const struct warnings *warnings)
{
    bool is_brief = options->verbosity == VERBOSITY_NORMAL && !options->strict;
    ARRAY(const char *) repaired = {0};
    ARRAY_FOR_EACH(warning, &warnings->by_kind)
        if (is_brief && warning->kind->is_repaired)
            *ARRAY_PUSH(&repaired) = warning->kind->name;
        else if (options->verbosity != VERBOSITY_QUIET ||
                 warning->kind->severity == SEVERITY_FAILURE)
            print_in_full(warning, options->verbosity);
    if (repaired.count) {
        char *names = text_join(repaired.items, repaired.count, "] [");
        print_note(options->verbosity, "repaired the runtime's quirks (-v explains): [%s]", names);
        free(names);
    }
    free(repaired.items);
}
