#include "inspect/extract.h"
#include "analysis/target.h"
#include "base/files/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/dump_tool.h"
#include "inject/image/image.h"

static const struct command_option options[] = {
    {'o', "output", "DIR", "where to put the images; required"},
    FILTER_OPTIONS,
    {KEY_CLASS, "class", "32|64", "the images' ELF class (the machine's, or else 64)"},
    DUMP_TOOL_OPTIONS,
    {0},
};

static int extract(struct dump_tool *tool, struct extraction *extraction)
{
    struct error error;
    if (!extraction_run(extraction, &tool->warnings, &error)) {
        warnings_free(&tool->warnings);
        return fail_with(&error);
    }
    dump_tool_begin_output(tool, "jitdump-extract");
    if (tool->outcome.wants_json) {
        json_string(&tool->json, "image_directory", extraction->directory);
        json_unsigned(&tool->json, "text_offset", IMAGE_TEXT_OFFSET);
    }
    extraction_list(extraction, &tool->listing);
    int status = dump_tool_finish(tool, true);
    print_note(tool->outcome.verbosity, "wrote %zu image%s to %s", extraction->images.count,
               plural(extraction->images.count), extraction->directory);
    return status;
}

static int run(struct arguments *arguments)
{
    struct dump_tool tool = dump_tool_defaults();
    struct function_filter filter = {0};
    struct extraction extraction = {.filter = &filter};
    unsigned class_bits = 0;
    for (int key; (key = dump_tool_next_option(&tool, arguments));)
        if (key == KEY_CLASS)
            class_bits = arguments_class_bits(arguments);
        else if (!filter_options_take(&filter, arguments, key))
            extraction.directory = arguments->value;
    arguments_expect(arguments, 1);
    if (!extraction.directory || path_is_dash(extraction.directory))
        usage_error(arguments, "name a directory for the images with -o");
    int status = STATUS_FAILED;
    struct dump *dump = dump_tool_open(&tool, arguments->words[0]);
    if (dump) {
        extraction.dump = dump;
        extraction.is_64_bit = class_bits ? class_bits == 64 : dump_is_64_bit(dump);
        status = extract(&tool, &extraction);
    }
    extraction_free(&extraction);
    dump_close(dump);
    filter_free(&filter);
    return status;
}

const struct command extract_command = {
    .name = "extract",
    .summary = "write an ELF image of each function, for objdump and gdb",
    .operands = "DUMP",
    .details = "Each image is named jitted-PID-INDEX.so, and has the function's code, name, lines\n"
               "and unwinding data. The list on standard output says which is which.",
    .example = "jitdump extract --name fib -o images jit-1234.dump && objdump -dl images/*.so",
    .options = options,
    .run = run,
};
