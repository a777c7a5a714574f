#include "native/kernel_symbols.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files/input.h"
#include "base/files/text_file.h"
#include "native/build_id_cache.h"
#include "native/warning_kinds.h"
#include "perfdata/recorded_host.h"

#define LIVE_SYMBOLS "/proc/kallsyms"
#define LIVE_NOTES "/sys/kernel/notes"
#define PAGE 4096u

static bool read_live_file(const char *path, struct buffer *text, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_SYSTEM(error, path, "open");
    bool ok = text_file_read(fd, path, text, error);
    close(fd);
    return ok;
}

static bool read_copy(const char *path, struct buffer *text, struct error *error)
{
    if (strcmp(path, LIVE_SYMBOLS) == 0)
        return read_live_file(path, text, error);
    struct input input;
    if (!input_open(&input, path, INPUT_ANY_OWNER, error))
        return false;
    bool ok = text_file_read(input.fd, path, text, error);
    input_close(&input);
    return ok;
}

static struct build_id recorded_id(const struct recording *recording,
                                   const struct kernel_layout *layout)
{
    struct cursor table = recording_feature(recording, PERFDATA_FEATURE_BUILD_ID);
    const char *path;
    for (struct build_id id; !layout->build_id.size && build_id_next_recorded(&table, &path, &id);)
        if (strcmp(path, KERNEL_PATH) == 0 || strstr(path, "/vmlinux"))
            return id;
    return layout->build_id;
}

struct build_id kernel_running_build_id(void)
{
    struct buffer notes = {0};
    struct build_id running = {0};
    struct error unused;
    if (read_live_file(LIVE_NOTES, &notes, &unused))
        running = build_id_from_notes(cursor_over(notes.items, notes.count - 1, false));
    free(notes.items);
    return running;
}

static bool is_running(const struct recording *recording, const struct build_id *id)
{
    struct build_id running = id->size ? kernel_running_build_id() : *id;
    return running.size ? build_id_equal(id, &running) : recorded_under_this_kernel(recording);
}

static bool read_recorded_build(struct buffer *text, const struct recording *recording,
                                const struct kernel_layout *layout, struct error *error)
{
    struct build_id id = recorded_id(recording, layout);
    if (is_running(recording, &id))
        return read_live_file(LIVE_SYMBOLS, text, error);
    char *cached = build_id_cache_path(&id, "kallsyms");
    bool ok = cached && read_copy(cached, text, error);
    free(cached);
    return ok || FAIL(error, recording->name, NO_OFFSET,
                      id.size ? "was recorded under another kernel"
                              : "does not show that it is of this kernel");
}

static struct symbols *table_for(struct kernel_symbols *symbols, const char *module)
{
    if (!module)
        return &symbols->core;
    uint32_t number = string_set_add(&symbols->module_names, module);
    ARRAY_RESERVE(&symbols->modules, 1);
    if (number == symbols->modules.count)
        *ARRAY_PUSH(&symbols->modules) = (struct symbols){0};
    return &symbols->modules.items[number];
}

/* Lines are "ADDRESS TYPE NAME", and perhaps a tab and "[MODULE]". Returns the anchor's address. */
static uint64_t parse(struct kernel_symbols *symbols, const char *anchor)
{
    uint64_t anchor_address = 0;
    char *rest = (char *)symbols->text.items;
    for (char *line; (line = text_file_next_line(&rest));) {
        uint64_t address;
        if (!text_file_hex(&line, &address) || !address || !line[0] || line[1] != ' ')
            continue;
        char *name = line + 2;
        char *module = strchr(name, '\t');
        if (module)
            *module++ = 0;
        if (!module && strcmp(name, anchor) == 0)
            anchor_address = address;
        if (!strchr("tTwW", *line) || *name == '$')
            continue;
        struct symbols *table = table_for(symbols, module);
        *ARRAY_PUSH(&table->list) = (struct symbol){
            .start = address,
            .end = UINT64_MAX,
            .name = name,
            .is_unsized = true,
        };
    }
    return anchor_address;
}

static bool take_symbols(struct kernel_symbols *symbols, const struct recording *recording,
                         const struct kernel_layout *layout, const char *path, struct error *error)
{
    if (!layout->anchor || !layout->anchor_address)
        return FAIL(error, recording->name, NO_OFFSET,
                    "does not say where the kernel lay (see kernel.kptr_restrict)");
    if (!(path ? read_copy(path, &symbols->text, error)
               : read_recorded_build(&symbols->text, recording, layout, error)))
        return false;
    uint64_t anchor_address = parse(symbols, layout->anchor);
    if (!anchor_address)
        return FAIL(error, path ? path : LIVE_SYMBOLS, NO_OFFSET,
                    "gives no address for %s (see kernel.kptr_restrict)", layout->anchor);
    symbols->shift = anchor_address - layout->anchor_address;
    symbols_finish(&symbols->core);
    /* Nothing says where the last function ends, and what follows is not the kernel's own. */
    struct symbols *core = &symbols->core;
    if (core->order_count) {
        struct symbol *last = &core->list.items[core->order[core->order_count - 1].value];
        last->end = saturating_add(last->start, PAGE);
    }
    ARRAY_FOR_EACH(module, &symbols->modules)
        symbols_finish(module);
    return true;
}

void kernel_symbols_load(struct kernel_symbols *symbols, const struct recording *recording,
                         const struct kernel_layout *layout, const char *path,
                         struct warnings *warnings)
{
    *symbols = (struct kernel_symbols){0};
    struct error error;
    if (take_symbols(symbols, recording, layout, path, &error))
        return;
    kernel_symbols_free(symbols);
    warnings_add(warnings, &warning_no_kernel_symbols, NULL, NO_OFFSET, "%s", error.message);
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
    free(symbols->text.items);
    symbols_free(&symbols->core);
    string_set_free(&symbols->module_names);
    ARRAY_FOR_EACH(module, &symbols->modules)
        symbols_free(module);
    free(symbols->modules.items);
    *symbols = (struct kernel_symbols){0};
}

/* A module that was loaded anew may be another build, so it must still lie where it did. */
static const struct symbol *find_in_module(const struct kernel_symbols *symbols,
                                           const struct kernel_part *part, uint64_t address)
{
    uint32_t number = string_set_find(&symbols->module_names, part->name);
    if (number == NO_INDEX || symbols->shift)
        return NULL;
    const struct symbols *module = &symbols->modules.items[number];
    const struct symbol *first = symbols_find(module, part->span.start);
    return first && first->start == part->span.start ? symbols_find(module, address) : NULL;
}

const char *kernel_symbols_find(const struct kernel_symbols *symbols,
                                const struct kernel_part *part, uint64_t address)
{
    if (part && !part->is_module)
        return *part->name ? part->name : NULL;
    const struct symbol *symbol = part ? find_in_module(symbols, part, address)
                                       : symbols_find(&symbols->core, address + symbols->shift);
    return symbol ? symbol->name : NULL;
}
