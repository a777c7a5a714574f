/* The input is a dump with source texts. Whatever their names, their files stay with the images. */
#include "cli/commands.h"
#include "jitdump/source_texts.h"
#include "tests/fuzz/harness.h"

static void check_text(const struct dump *dump, const struct dump_source_text *source)
{
    struct cursor text = dump_read_source_text(dump, source);
    REQUIRE(!text.overrun && text.next + text.left <= dump->bytes + dump->size);
    const struct dump_load just_after = {.offset = source->offset + 1};
    REQUIRE(dump_find_source_text(dump, &just_after, source->name) == source);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file("jit-1.dump", bytes, size);
    struct error error;
    struct dump *dump = dump_open("jit-1.dump", &(struct dump_options){0}, &error);
    if (!dump)
        return 0;
    ARRAY_FOR_EACH(source, &dump->source_texts)
        check_text(dump, source);
    if (dump->source_texts.count) {
        REQUIRE(harness_run(&extract_command, "extract -q -o images jit-1.dump") == 0);
        REQUIRE(harness_count_files() <= 2);
    }
    dump_close(dump);
    return 0;
}
