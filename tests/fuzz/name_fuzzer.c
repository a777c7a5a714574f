/* The input is a name: a function's as a runtime or a compiler spells it, or a dump's. */
#include <string.h>

#include "analysis/dump_name.h"
#include "analysis/spellings/lookup.h"
#include "base/memory.h"
#include "native/demangle.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *name = string_format("%.*s", (int)size, size ? (const char *)bytes : "");
    struct entry_line entry = {size % 2 ? name : NULL, 1};
    struct reading readings[] = {spelling_read_generated(UINT32_MAX, name, entry),
                                 spelling_read_native(UINT32_MAX, name, name, entry)};
    for (size_t i = 0; i < LENGTH_OF(readings); i++) {
        REQUIRE(readings[i].tier < TIER_COUNT && readings[i].category < CATEGORY_COUNT);
        REQUIRE(!readings[i].name || strlen(readings[i].name) <= 2 * size + sizeof ANONYMOUS_NAME);
        reading_free(&readings[i]);
    }

    struct warnings warnings = {0};
    struct demangler demangler = {0};
    free(demangle(&demangler, name, &warnings));
    demangler_free(&demangler);
    warnings_free(&warnings);

    struct dump_name dump;
    REQUIRE(!dump_name_parse(name, &dump) || dump.length <= strlen(dump.base));
    free(name);
    return 0;
}
