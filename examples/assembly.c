#include "assembly.h"

#include "source.h"

static size_t next_note(size_t *count)
{
    if (*count == MAX_NOTES)
        die("a function has too many statements");
    return (*count)++;
}

void append(struct assembly *assembly, uint64_t value, uint32_t size)
{
    if (assembly->size + size > MAX_CODE_SIZE)
        die("a function has too much code");
    for (uint32_t i = 0; i < size; i++)
        assembly->code[assembly->size++] = (uint8_t)(value >> 8 * i);
}

void patch(struct assembly *assembly, uint32_t offset, uint32_t bits)
{
    for (uint32_t i = 0; i < sizeof bits; i++)
        assembly->code[offset + i] |= (uint8_t)(bits >> 8 * i);
}

void note_line(struct assembly *assembly, const char *file, uint32_t line)
{
    assembly->lines[next_note(&assembly->line_count)] =
        (struct jitwriter_line){.offset = assembly->size, .line = line, .file = file};
}

void note_step(struct assembly *assembly, enum jitwriter_step_kind kind, uint32_t reg,
               int32_t amount)
{
    assembly->steps[next_note(&assembly->step_count)] = (struct jitwriter_unwind_step){
        .offset = assembly->size, .kind = kind, .reg = reg, .amount = amount};
}

/* Ends the present stretch of code. The function's own stretches need no range. */
static void switch_site(struct assembly *assembly, uint32_t site)
{
    uint32_t size = assembly->size - assembly->site_start;
    if (assembly->site && size)
        assembly->ranges[next_note(&assembly->range_count)] = (struct jitwriter_inline_range){
            .offset = assembly->site_start, .size = size, .site = assembly->site};
    assembly->site = site;
    assembly->site_start = assembly->size;
}

void begin_inlined_call(struct assembly *assembly, const char *callee, const char *file,
                        uint32_t line)
{
    assembly->sites[next_note(&assembly->site_count)] = (struct jitwriter_inline_site){
        .parent = assembly->site, .name = callee, .call_file = file, .call_line = line};
    switch_site(assembly, (uint32_t)assembly->site_count);
}

void end_inlined_call(struct assembly *assembly)
{
    switch_site(assembly, assembly->sites[assembly->site - 1].parent);
}
