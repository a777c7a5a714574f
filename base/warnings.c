#include "base/warnings.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

static struct warning *find_or_add(struct warnings *warnings, const struct warning_kind *kind)
{
    ARRAY_FOR_EACH(warning, &warnings->by_kind)
        if (warning->kind == kind)
            return warning;
    struct warning *added = ARRAY_PUSH(&warnings->by_kind);
    for (; warnings->is_sorted && added > warnings->by_kind.items &&
           strcmp(added[-1].kind->name, kind->name) > 0;
         added--)
        *added = added[-1];
    *added = (struct warning){.kind = kind};
    return added;
}

static bool comes_before(const struct warning_case *a, const struct warning_case *b)
{
    if (a->offset != b->offset)
        return a->offset < b->offset;
    int order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return (order ? order : strcmp(a->detail, b->detail)) < 0;
}

static void sort_in_last_case(struct warning *warning)
{
    struct warning_case *place = ARRAY_LAST(&warning->cases);
    struct warning_case added = *place;
    for (; place > warning->cases.items && comes_before(&added, place - 1); place--)
        *place = place[-1];
    *place = added;
    if (warning->cases.count > WARNING_CASES_KEPT) {
        free(ARRAY_LAST(&warning->cases)->file);
        free(ARRAY_LAST(&warning->cases)->detail);
        warning->cases.count--;
    }
}

static struct warning_case *add_case(struct warning *warning, const char *file, uint64_t offset)
{
    struct warning_case *added = ARRAY_PUSH(&warning->cases);
    *added = (struct warning_case){.file = file ? string_copy(file) : NULL, .offset = offset};
    return added;
}

void warnings_add(struct warnings *warnings, const struct warning_kind *kind, const char *file,
                  uint64_t offset, const char *format, ...)
{
    pthread_mutex_lock(&adding);
    struct warning *warning = find_or_add(warnings, kind);
    warning->count++;
    if (warning->cases.count < WARNING_CASES_KEPT ||
        (warnings->is_sorted && offset <= ARRAY_LAST(&warning->cases)->offset)) {
        va_list arguments;
        va_start(arguments, format);
        add_case(warning, file, offset)->detail = string_vformat(format, arguments);
        va_end(arguments);
        if (warnings->is_sorted)
            sort_in_last_case(warning);
    }
    pthread_mutex_unlock(&adding);
}

void warnings_merge(struct warnings *into, const struct warnings *from)
{
    pthread_mutex_lock(&adding);
    ARRAY_FOR_EACH(source, &from->by_kind) {
        struct warning *warning = find_or_add(into, source->kind);
        warning->count += source->count;
        ARRAY_FOR_EACH(one, &source->cases)
            if (warning->cases.count < WARNING_CASES_KEPT)
                add_case(warning, one->file, one->offset)->detail = string_copy(one->detail);
    }
    pthread_mutex_unlock(&adding);
}

uint64_t warnings_count(const struct warnings *warnings, const struct warning_kind *kind)
{
    ARRAY_FOR_EACH(warning, &warnings->by_kind)
        if (warning->kind == kind)
            return warning->count;
    return 0;
}

bool warnings_reach(const struct warnings *warnings, enum severity severity)
{
    ARRAY_FOR_EACH(warning, &warnings->by_kind)
        if (warning->kind->severity >= severity && !warning->kind->is_always_allowed)
            return true;
    return false;
}

void warnings_free(struct warnings *warnings)
{
    ARRAY_FOR_EACH(warning, &warnings->by_kind) {
        ARRAY_FOR_EACH(one, &warning->cases) {
            free(one->file);
            free(one->detail);
        }
        free(warning->cases.items);
    }
    free(warnings->by_kind.items);
    *warnings = (struct warnings){0};
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_QUIRK] = "quirk",
        [SEVERITY_DAMAGE] = "damage",
        [SEVERITY_FAILURE] = "failure",
    };
    return names[severity];
}
