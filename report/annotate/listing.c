/* An annotation as text. */
#include <inttypes.h>

#include "base/files/file.h"
#include "base/text.h"
#include "report/annotate/annotation.h"
#include "report/definitions.h"

#define FEW_ROWS 3u
#define LONGEST_IDLE_STRETCH 40u /* of lines that are shown although none has a sample */
#define WIDEST_LINE 200u
#define HOT_PERCENT 10.0
#define BLANK_COSTS "                          "

struct listing {
    const struct annotation *annotation;
    const struct profile *profile;
    const struct place *start; /* of the function */
    size_t context;
    bool uses_colour;
};

static double share(const struct listing *listing, struct cost cost)
{
    return percent_of(cost.period, listing->annotation->tally.whole.total.period);
}

static void print_costs(const struct listing *listing, const struct weight *weight)
{
    if (!weight || !weight->total.samples) {
        fputs(BLANK_COSTS, stdout);
        return;
    }
    bool is_red = listing->uses_colour && share(listing, weight->total) >= HOT_PERCENT;
    printf("%s%6.2f%% %6.2f%% %9" PRIu64 "%s ", is_red ? "\033[31m" : "",
           share(listing, weight->self), share(listing, weight->total), weight->total.samples,
           is_red ? "\033[0m" : "");
}

static void print_titles(const char *rest)
{
    printf("%7s %7s %9s %s\n", "Self", "Total", "Samples", rest);
}

static void begin_heading(const struct listing *listing)
{
    fputs(listing->uses_colour ? "\n\033[1m" : "\n", stdout);
}

static void end_heading(const struct listing *listing)
{
    puts(listing->uses_colour ? "\033[0m" : "");
}

static const char *after_characters(const char *text, size_t count)
{
    for (uint32_t code; count && *text; count--)
        text += max_u64(text_decode(text, &code), 1);
    return text;
}

/* Of a minified file's one line, it shows the part where the function starts. */
static void print_line(const struct listing *listing, const struct annotated_file *file,
                       uint64_t line, const struct weight *weight)
{
    const char *whole = line <= file->text.lines.count ? file->text.lines.items[line - 1] : "";
    const char *text = whole;
    if (file->name == listing->start->file && line == listing->start->line &&
        listing->start->column > WIDEST_LINE)
        text = after_characters(whole, listing->start->column - WIDEST_LINE / 10);
    const char *end = after_characters(text, WIDEST_LINE);
    print_costs(listing, weight);
    printf("%6" PRIu64 "%s%s%.*s%s\n", line, *text ? "  " : "", text > whole ? "..." : "",
           (int)(end - text), text, *end ? "..." : "");
}

static void print_idle_lines(const struct listing *listing, const struct annotated_file *file,
                             uint64_t first, uint64_t end)
{
    for (uint64_t line = first; line < end && line <= file->text.lines.count; line++)
        print_line(listing, file, line, NULL);
}

/* The lines from `first` up to `end`, which have no samples and lie between two that are shown. */
static void print_stretch(const struct listing *listing, const struct annotated_file *file,
                          uint64_t first, uint64_t end, uint64_t around)
{
    if (end - first <= (listing->context == USUAL_CONTEXT ? LONGEST_IDLE_STRETCH : 2 * around)) {
        print_idle_lines(listing, file, first, end);
        return;
    }
    print_idle_lines(listing, file, first, first + around);
    if (!file->lack)
        puts(BLANK_COSTS "   ...");
    print_idle_lines(listing, file, end - around, end);
}

static void print_file(const struct listing *listing, const struct annotated_file *file)
{
    begin_heading(listing);
    fputs(file->path, stdout);
    end_heading(listing);
    if (file->lack)
        puts(file->lack);
    if (file->text.is_newer)
        puts("This file is newer than the recording, so the shares may be beside the wrong lines.");
    print_titles("  Line");
    uint64_t around = listing->context == USUAL_CONTEXT ? FEW_ROWS : listing->context;
    uint64_t next = 0; /* the first line that is not dealt with, once there is one */
    if (file->name == listing->start->file && listing->start->line &&
        (!file->line_count || listing->start->line < file->lines->line)) {
        print_line(listing, file, listing->start->line, NULL);
        next = (uint64_t)listing->start->line + 1;
    }
    for (size_t i = 0; i < file->line_count; i++) {
        uint64_t line = file->lines[i].line;
        if (next)
            print_stretch(listing, file, next, line, around);
        else
            print_idle_lines(listing, file, max_u64(saturating_subtract(line, around), 1), line);
        print_line(listing, file, line, &file->lines[i].weight);
        next = line + 1;
    }
    print_idle_lines(listing, file, next, next + around);
}

static void print_gaps(const struct listing *listing)
{
    const struct tally *tally = &listing->annotation->tally;
    if (!tally->gaps.count)
        return;
    begin_heading(listing);
    fputs("Time for which no line is known", stdout);
    end_heading(listing);
    print_titles("  Where");
    ARRAY_FOR_EACH(gap, &tally->gaps) {
        print_costs(listing, &gap->weight);
        printf("  in %s code", gap->tier == TIER_NONE ? "its" : tier_names[gap->tier]);
        if (gap->inlined != NO_INDEX)
            printf(", where %s was inlined", readable_name(listing->profile, gap->inlined));
        putchar('\n');
    }
}

static void print_remarks(const struct listing *listing, const struct instruction *instruction)
{
    const struct profile *profile = listing->profile;
    const struct location *location = &profile->locations.items[instruction->location];
    const struct place *place = &profile->places.items[location->place];
    if (place->line)
        printf(" %s:%" PRIu32, path_base(profile_text(profile, place->file)), place->line);
    if (location->inlined_into != NO_INDEX)
        printf(" in %s", readable_name(profile, location->function));
    if (instruction->callee != NO_INDEX)
        printf(" -> %s", readable_name(profile, instruction->callee));
}

static void print_instruction(const struct listing *listing, const struct code *code,
                              const struct instruction *instruction)
{
    print_costs(listing, &instruction->weight);
    printf("%14" PRIx64 "  ", code->address + instruction->offset);
    int width = instruction->text
                    ? printf("%s", instruction->text)
                    : printf("(%" PRIu32 " byte%s of data, or of unknown instructions)",
                             instruction->size, plural(instruction->size));
    if (instruction->location != NO_INDEX) {
        printf("%*s", width < 40 ? 40 - width : 1, "");
        print_remarks(listing, instruction);
    }
    putchar('\n');
}

static void print_instructions(const struct listing *listing, const struct assembly *assembly,
                               const struct code *code)
{
    /* What holds an inlined or an interpreted function is mostly other code. */
    bool is_whole = assembly->tally->is_own && assembly->tally->tier != TIER_INTERPRETED;
    size_t around = listing->context == USUAL_CONTEXT && !is_whole ? FEW_ROWS : listing->context;
    const struct instruction *all = assembly->instructions.items;
    size_t count = assembly->instructions.count, last = SIZE_MAX, next = 0;
    bool was_shown = true;
    for (size_t i = 0; i < count; i++) {
        while (next < count && (next < i || all[next].location == NO_INDEX))
            next++;
        last = next == i ? i : last;
        bool is_shown = (next < count && next - i <= around) || (last <= i && i - last <= around);
        if (is_shown)
            print_instruction(listing, code, &all[i]);
        else if (was_shown)
            printf(BLANK_COSTS "%14s\n", "...");
        was_shown = is_shown;
    }
}

static void print_assembly(const struct listing *listing, const struct assembly *assembly)
{
    const struct profile *profile = listing->profile;
    const struct code_tally *tally = assembly->tally;
    const struct code *code = &profile->codes.items[tally->code];
    begin_heading(listing);
    printf("%s %s", tally->is_own ? "Code of" : "Inlined into",
           function_name(profile, code->function));
    end_heading(listing);
    printf("%.2f%% of the function's time; %" PRIu32 " bytes", share(listing, tally->weight.total),
           code->size);
    if (tally->tier != TIER_NONE)
        printf(", %s", tier_names[tally->tier]);
    if (function_module(profile, code->function)->kind == CODE_JIT)
        printf(", in process %" PRId32, (int32_t)code->pid);
    if (code->time > 0)
        printf(" from %.3f s", (double)code->time / 1e9);
    putchar('\n');
    if (assembly->lack) {
        puts(assembly->lack);
        return;
    }
    print_titles("       Address  Instruction");
    print_instructions(listing, assembly, code);
}

static void print_overview(const struct listing *listing, const struct definition *definition)
{
    const struct profile *profile = listing->profile;
    const struct weight *whole = &listing->annotation->tally.whole;
    char *source = definition_source(profile, definition);
    printf("%s  %s", profile_text(profile, definition->name),
           *source ? source
                   : profile_text(profile, profile->modules.items[definition->module].path));
    free(source);
    printf("\n%.2f%% of the profile with its callees (%" PRIu64 " sample%s), and %.2f%% by itself."
           " The shares below are of the first.\n",
           percent_of(whole->total.period, profile->total.period), whole->total.samples,
           plural(whole->total.samples), percent_of(whole->self.period, profile->total.period));
}

void annotation_print(const struct annotation *annotation, size_t context, bool uses_colour)
{
    const struct profile *profile = annotation->profile;
    const struct definition *definition = &profile->definitions.items[annotation->tally.definition];
    const struct listing listing = {annotation, profile, &profile->places.items[definition->place],
                                    context, uses_colour};
    print_overview(&listing, definition);
    ARRAY_FOR_EACH(file, &annotation->files)
        print_file(&listing, file);
    print_gaps(&listing);
    if (!annotation->tally.lines.count)
        puts(profile->modules.items[definition->module].kind == CODE_NATIVE
                 ? "Build it with -g, or give --debug-dir, to see its lines."
                 : "No lines were logged for the code that ran.");
    ARRAY_FOR_EACH(assembly, &annotation->assemblies)
        print_assembly(&listing, assembly);
    if (annotation->has_assembly && !annotation->assemblies.count)
        puts("\nNone of its instructions are known.");
}
