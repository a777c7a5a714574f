/* The input is a name: a function's as a runtime or a compiler spells it, or a dump's. */
#include <string.h>

#include "analysis/dump_name.h"
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "native/demangle.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *name = string_format("%.*s", (int)size, size ? (const char *)bytes : "");
    struct reading reading = spelling_read(name);
    REQUIRE(reading.tier < TIER_COUNT && reading.category < CATEGORY_COUNT);
    reading_free(&reading);

    struct warnings warnings = {0};
    free(demangle(&(struct demangler){0}, name, &warnings));
    warnings_free(&warnings);

    struct dump_name dump;
    REQUIRE(!dump_name_parse(name, &dump) || dump.length <= strlen(dump.base));
    free(name);
    return 0;
}
