#include "unwind/sites.h"

#include "analysis/dump_name.h"
#include "perfdata/recorded_host.h"
#include "unwind/frames.h"
#include "unwind/replaced_frame.h"
#include "unwind/stack_base.h"
#include "unwind/stand_ins.h"

static bool *find_programs(const struct processes *processes)
{
    bool *runs_program = memory_zeroed(processes->list.count + 1, sizeof(bool));
    ARRAY_FOR_EACH(mapping, &processes->mappings) {
        struct dump_name marker;
        if (!runs_program[mapping->process] && mapping->kind == MEMORY_FILE &&
            mapping_holds_code(processes, mapping))
            runs_program[mapping->process] =
                !dump_name_parse(mapping_file(processes, mapping)->path, &marker);
    }
    for (size_t i = 0; i < processes->list.count; i++)
        if (processes->list.items[i].parent != NO_INDEX)
            runs_program[i] |= runs_program[processes->list.items[i].parent];
    return runs_program;
}

void sites_init(struct sites *sites, const struct analysis *analysis,
                const struct naming_options *naming, struct warnings *warnings)
{
    *sites = (struct sites){
        .analysis = analysis,
        .warnings = warnings,
        .machine = target_of_architecture(recorded_architecture(&analysis->scan.recording)).machine,
        .runs_program = find_programs(&analysis->scan.processes),
        .frame_reader = frame_reader_create(),
    };
    pthread_mutex_init(&sites->lock, NULL);
    binaries_init(&sites->binaries, &analysis->scan, naming, warnings);
}

void sites_free(struct sites *sites)
{
    ARRAY_FOR_EACH(site, &sites->list)
        free(*site);
    unwind_rules_free(&sites->rules);
    free(sites->list.items);
    free(sites->runs_program);
    number_map_free(&sites->index);
    number_map_free(&sites->unwound_loads);
    frame_reader_destroy(sites->frame_reader);
    binaries_free(&sites->binaries);
    pthread_mutex_destroy(&sites->lock);
}

/* Returns whether the site is new, so that the caller must fill it in. */
static bool find_in(struct sites *sites, const void *holder, uint64_t offset,
                    const struct stack_frame *frame, struct site **site)
{
    uint64_t *known = number_map_at(&sites->index, (uintptr_t)holder | frame->follows_call, offset);
    bool is_new = !*known;
    if (is_new) {
        *ARRAY_PUSH(&sites->list) = memory_zeroed(1, sizeof **site);
        *known = sites->list.count;
    }
    *site = sites->list.items[*known - 1];
    return is_new;
}

static void read_call(const struct sites *sites, struct site *site, struct cursor code,
                      uint64_t offset, const struct stack_frame *frame)
{
    code = cursor_slice(&code, offset + 1, 1);
    site->code = code;
    site->ends_call = frame->follows_call && code_ends_with_call(sites->machine, code);
}

static bool wants_prologue(const struct sites *sites, const struct site *site)
{
    return !site->rule && sites->machine == EM_X86_64 && sites->analysis->scan.has_copied_stacks;
}

static void read_prologue(struct sites *sites, struct site *site, struct cursor function,
                          uint64_t offset, const struct stack_frame *frame)
{
    if (!wants_prologue(sites, site) || offset >= function.left)
        return;
    struct frame_shape shape = code_frame_shape(function, (size_t)offset, !frame->follows_call);
    site->has_no_frame_pointer = !shape.may_have_frame_pointer;
    site->skips_caller = site->has_no_frame_pointer ||
                         (!shape.has_frame_pointer && code_is_frameless_leaf(function));
    /* A caller has a frame, even if we did not see it made. */
    if (!shape.has_frame_pointer && (shape.size || !frame->follows_call))
        site->guess = unwind_rules_keep(&sites->rules,
                                        unwind_rule_for_shape(cpu_find(EM_X86_64, true), &shape));
}

static void read_rule_in_dump(struct sites *sites, struct site *site, const struct dump *dump,
                              const struct dump_load *load, uint32_t offset)
{
    struct target target =
        target_of_dump(dump, recorded_architecture(&sites->analysis->scan.recording));
    /* Each site of a function reads the same data, and one warning is enough. */
    bool is_first = !(*number_map_at(&sites->unwound_loads, (uintptr_t)load, 0))++;
    struct frames frames = frames_read(sites->frame_reader, dump, load, target.is_64_bit,
                                       is_first ? sites->warnings : NULL);
    struct frames_cfi table;
    Dwarf_Frame *state = NULL;
    if (frames_cfi_open(&table, dump, target, frames))
        dwarf_cfi_addrframe(table.cfi, offset, &state);
    site->rule = unwind_rules_keep(&sites->rules, unwind_rule_create(state));
    site->skips_caller =
        unwind_rule_skips_caller(site->rule, cpu_find(sites->machine, target.is_64_bit));
    free(state);
    frames_cfi_close(&table);
}

static struct site *site_in_dump(struct sites *sites, const struct placement *placement,
                                 const struct stack_frame *frame)
{
    const struct timeline *timeline = &sites->analysis->timeline;
    const struct dump *dump = placement_source(timeline, placement)->dump;
    const struct dump_load *load = placement_load(timeline, placement);
    uint32_t offset = (uint32_t)(frame->address - placement->span.start);
    struct site *site;
    if (!find_in(sites, load, offset, frame, &site))
        return site;
    site->content = CONTENT_FUNCTION;
    if (sites->analysis->scan.has_copied_stacks)
        read_rule_in_dump(sites, site, dump, load, offset);
    struct cursor function = cursor_over(dump_load_code(dump, load), load->size, false);
    read_call(sites, site, function, offset, frame);
    site->replaces_frame =
        !site->rule && sites->machine == EM_X86_64 && code_replaces_frame(site->code);
    site->is_interpreter = runs_in_interpreter_frame(dump, load);
    site->is_in_v8_interpreter = frame->follows_call && is_v8_interpreter(dump, load);
    if (!site->is_interpreter)
        read_prologue(sites, site, function, offset, frame);
    return site;
}

static void read_rule_in_file(struct sites *sites, struct site *site)
{
    Elf *elf = site->binary->file.elf;
    GElf_Shdr header;
    Dwarf_Frame *state = binary_eh_frame_state(site->binary, site->offset);
    /* Go's tables are silent on the frame pointer, which it sets up with every frame. */
    bool is_go = !state && elf_find_section(elf, ".go.buildinfo", &header);
    state = state ? state : binary_frame_state(site->binary, site->offset);
    site->rule = unwind_rules_keep(&sites->rules, unwind_rule_create(state));
    const struct cpu *cpu = cpu_find(sites->machine, gelf_getclass(elf) == ELFCLASS64);
    site->skips_caller = unwind_rule_skips_caller(site->rule, cpu) &&
                         (!is_go || unwind_rule_has_no_frame(site->rule, cpu));
    free(state);
}

static void read_prologue_by_symbol(struct sites *sites, struct site *site, struct cursor file,
                                    const struct stack_frame *frame)
{
    uint64_t address;
    if (!wants_prologue(sites, site) ||
        !elf_file_address(&site->binary->file, site->offset, &address))
        return;
    const struct symbol *symbol = binary_symbol_at(site->binary, address);
    if (symbol && !symbol->is_unsized &&
        cursor_take(&file, site->offset - (address - symbol->start)))
        read_prologue(sites, site, cursor_slice(&file, symbol->end - symbol->start, 1),
                      address - symbol->start, frame);
}

static struct site *site_in_file(struct sites *sites, const struct finding *finding,
                                 const struct stack_frame *frame)
{
    const struct mapping *mapping = finding->mapping;
    struct binary *binary = binaries_find(&sites->binaries, mapping);
    uint64_t offset = frame->address - mapping->span.start + mapping->file_offset;
    struct site *site;
    if (!find_in(sites, binary, offset, frame, &site))
        return site;
    *site = (struct site){
        .content = finding->content, .binary = binary, .offset = offset, .is_base = -1};
    read_rule_in_file(sites, site);
    struct cursor code = {0};
    code.next = (const uint8_t *)elf_rawfile(binary->file.elf, &code.left);
    read_call(sites, site, code, offset, frame);
    if (!binary->is_image)
        read_prologue_by_symbol(sites, site, code, frame);
    /* Each function of an image has a mapping of its own. */
    else if (cursor_take(&code, mapping->file_offset))
        read_prologue(sites, site, code, offset - mapping->file_offset, frame);
    return site;
}

struct site *sites_find(struct sites *sites, const struct stack_frame *frame, uint64_t time,
                        struct span_bounds *bounds)
{
    static struct site nothing = {.content = CONTENT_NOTHING};
    static struct site unseen_code = {.content = CONTENT_UNNAMED};
    struct finding finding =
        timeline_find(&sites->analysis->timeline, frame->space, frame->address, time);
    *bounds = finding.bounds;
    if (finding.content == CONTENT_NOTHING)
        return &nothing;
    if (finding.content == CONTENT_UNNAMED || finding.content == CONTENT_MAP_ENTRY)
        return &unseen_code;
    pthread_mutex_lock(&sites->lock);
    struct site *site = finding.content == CONTENT_FUNCTION
                            ? site_in_dump(sites, finding.placement, frame)
                            : site_in_file(sites, &finding, frame);
    pthread_mutex_unlock(&sites->lock);
    return site;
}

bool sites_is_base(struct sites *sites, struct site *site)
{
    if (unwind_rule_is_outermost(site->rule))
        return true;
    if (site->is_base < 0) {
        pthread_mutex_lock(&sites->lock);
        site->is_base = is_stack_base(site->binary, site->offset) ? 1 : 0;
        pthread_mutex_unlock(&sites->lock);
    }
    return site->is_base;
}
