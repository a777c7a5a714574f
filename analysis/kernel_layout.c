#include "analysis/kernel_layout.h"

#include "base/files/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "perfdata/sideband.h"

#define KSYMBOL_UNREGISTER 1u

static void add_part(struct kernel_layout *layout, struct span span, const char *name,
                     bool is_module)
{
    if (span.start < span.end)
        *ARRAY_PUSH(&layout->parts) =
            (struct kernel_part){span, string_set_keep(&layout->names, name), is_module};
}

/* From "/lib/modules/.../snd-pcm.ko.xz" to "[snd_pcm]", as kallsyms has it. Free the result. */
static char *module_name(const char *path)
{
    const char *base = path_base(path);
    char *name =
        *base == '[' ? string_copy(base) : string_format("[%.*s]", (int)strcspn(base, "."), base);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

static void take_mapping(struct kernel_layout *layout, const struct mmap_event *event,
                         uint64_t time)
{
    if (text_starts_with(event->path, KERNEL_PATH)) {
        layout->anchor = string_set_keep(&layout->names, event->path + strlen(KERNEL_PATH));
        layout->anchor_address = event->file_offset;
        layout->build_id = build_id_from(event->identity.build_id, event->identity.build_id_size);
    } else if (*event->path == '/' || *event->path == '[') {
        char *name = module_name(event->path);
        add_part(layout, (struct span){event->start, event->start + event->size, time}, name, true);
        free(name);
    }
}

static void take_symbol(struct kernel_layout *layout, struct cursor body, uint64_t time)
{
    uint64_t start = cursor_u64(&body);
    uint32_t size = cursor_u32(&body);
    cursor_u16(&body); /* its type */
    uint16_t flags = cursor_u16(&body);
    const char *name = cursor_string(&body);
    if (!body.overrun)
        add_part(layout, (struct span){start, start + size, time},
                 flags & KSYMBOL_UNREGISTER ? "" : name, false);
}

void kernel_layout_take(struct kernel_layout *layout, const struct record *record, uint64_t time)
{
    struct mmap_event event;
    if (record->type == PERFDATA_KSYMBOL)
        take_symbol(layout, record->body, time);
    else if ((record->type == PERFDATA_MMAP || record->type == PERFDATA_MMAP2) &&
             (record->misc & PERFDATA_MISC_MODE_MASK) == PERFDATA_MISC_KERNEL &&
             mmap_event_parse(record, &event))
        take_mapping(layout, &event, time);
}

void kernel_layout_finish(struct kernel_layout *layout)
{
    ARRAY_SORT_BY(&layout->parts, span.time);
    span_index_build(&layout->index, SPAN_ARRAY(&layout->parts), 0, layout->parts.count, NULL);
}

void kernel_layout_free(struct kernel_layout *layout)
{
    span_index_free(&layout->index);
    free(layout->parts.items);
    string_set_free(&layout->names);
}

const struct kernel_part *kernel_layout_find(const struct kernel_layout *layout, uint64_t address,
                                             uint64_t time, struct span_bounds *bounds)
{
    uint32_t found = span_find(&layout->index, address, time, bounds);
    return found == NO_INDEX ? NULL : &layout->parts.items[found];
}
