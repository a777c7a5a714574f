#include <inttypes.h>

#include "cli/commands.h"
#include "cli/dump_tool.h"
#include "inspect/lookup.h"
#include "inspect/show.h"

enum {
    KEY_KIND = FIRST_OWN_KEY,
    KEY_SINCE,
    KEY_UNTIL,
    KEY_TIME,
    KEY_LINES,
    KEY_UNWINDING,
    KEY_BYTES,
    KEY_NORMALISE,
    KEY_NORMALIZE,
};

static const struct command_option options[] = {
    {KEY_KIND, "kind", "KIND,...",
     "only these: load, move, debug, close, unwind, producer,\n"
     "inline-tree, entry-counts, removal, link, object,\nsource, gap, filler, extension, unknown"},
    FILTER_OPTIONS,
    {KEY_SINCE, "since", "TIME", "only records from this time on"},
    {KEY_UNTIL, "until", "TIME", "only records up to this time"},
    {KEY_TIME, "time", "TIME", "say what was at --address at this time, or at the 'end'"},
    {KEY_LINES, "lines", NULL, "list line entries and inlined calls"},
    {KEY_UNWINDING, "unwinding", NULL, "decode unwinding data into rows"},
    {KEY_BYTES, "bytes", NULL, "give code and unwinding data in hexadecimal"},
    {KEY_NORMALISE, "normalise", NULL, "leave out pids, times and addresses, for a golden file"},
    {KEY_NORMALIZE, "normalize", NULL, "the same as --normalise"},
    STRIP_OPTION,
    DUMP_TOOL_OPTIONS,
    {0},
};

struct request {
    struct show_options show;
    bool is_lookup;
    uint64_t time;
};

static void take_option(struct request *request, const struct arguments *arguments, int key)
{
    struct show_options *show = &request->show;
    if (key == KEY_KIND)
        show->kinds |= arguments_choice_bits(arguments, record_kind_names, RECORD_KIND_COUNT);
    else if (key == KEY_SINCE)
        show->since = arguments_time(arguments);
    else if (key == KEY_UNTIL)
        show->until = arguments_time(arguments);
    else if (key == KEY_TIME)
        request->time = arguments_time(arguments);
    else if (key == KEY_STRIP)
        arguments_pattern(arguments, &show->strip);
    request->is_lookup |= key == KEY_TIME;
    show->lines |= key == KEY_LINES;
    show->unwinding |= key == KEY_UNWINDING;
    show->bytes |= key == KEY_BYTES;
    show->normalised |= key == KEY_NORMALISE || key == KEY_NORMALIZE;
}

static void settle(struct request *request, const struct arguments *arguments)
{
    struct show_options *show = &request->show;
    const struct function_filter *filter = &show->filter;
    if (request->is_lookup && !filter->by_address)
        usage_error(arguments, "--time needs --address; for a span, use --since and --until");
    if (request->is_lookup &&
        (show->kinds || show->since || show->until != UINT64_MAX || show->normalised ||
         filter->name_part || filter->patterns.list.count))
        usage_error(arguments, "--time goes with no filter but --address and --process");
    if (request->is_lookup && (show->unwinding || show->bytes || show->strip.list.count))
        usage_error(arguments, "--time does not go with --unwinding, --bytes or --strip");
    if (show->normalised && show->bytes)
        usage_error(arguments, "--bytes does not go with --normalise, since code holds addresses");
    if (!show->kinds)
        show->kinds = ALL_RECORD_KINDS;
    if (show->lines && show->kinds >> RECORD_LOAD & 1)
        show->kinds |= 1u << RECORD_DEBUG | 1u << RECORD_INLINE_TREE;
    if (show->unwinding && show->kinds >> RECORD_LOAD & 1)
        show->kinds |= 1u << RECORD_UNWIND;
}

static int show(struct dump_tool *tool, const struct request *request, const char *path)
{
    struct dump *dump = dump_tool_open(tool, path);
    if (!dump)
        return STATUS_FAILED;
    const struct function_filter *filter = &request->show.filter;
    dump_tool_begin_output(tool, request->is_lookup ? "jitdump-lookup" : "jitdump-show");
    if (!request->is_lookup)
        show_dump(dump, &request->show, &tool->listing, &tool->warnings);
    else if (!lookup_address(dump, filter, request->time, &tool->listing, &tool->warnings) &&
             !tool->outcome.wants_json)
        printf("no code was at 0x%" PRIx64 " at that time\n", filter->address);
    dump_close(dump);
    /* Warnings hold paths and offsets, which have no place in a golden file. */
    if (request->show.normalised && tool->outcome.wants_json) {
        json_end_document(&tool->json);
        tool->listing.json = NULL;
    }
    return dump_tool_finish(tool, true);
}

static int run(struct arguments *arguments)
{
    struct dump_tool tool = dump_tool_defaults();
    struct request request = {.show.until = UINT64_MAX};
    for (int key; (key = dump_tool_next_option(&tool, arguments));)
        if (!filter_options_take(&request.show.filter, arguments, key))
            take_option(&request, arguments, key);
    arguments_expect(arguments, 1);
    settle(&request, arguments);
    int status = show(&tool, &request, arguments->words[0]);
    filter_free(&request.show.filter);
    patterns_free(&request.show.strip);
    return status;
}

const struct command show_command = {
    .name = "show",
    .summary = "list a dump's records, or say what was at an address",
    .operands = "DUMP",
    .details = "Each line starts with the record's offset in the file. A TIME is a number as the\n"
               "dump has it, or seconds with a decimal point as 'perf script' prints them.",
    .example = "jitdump show --name fib --lines jit-1234.dump\n"
               "  jitdump show --address 7f3a5c001040 --time 5230.125 jit-1234.dump",
    .options = options,
    .run = run,
};
