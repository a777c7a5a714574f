/*
 * Generated code has data in it, and Capstone does not know every instruction. Reading on after
 * either would make up instructions that are not there. So reading keeps to the places where
 * samples prove that one starts, and takes up again at the next of them.
 */
#include "report/annotate/assembly.h"

#include "base/search.h"

static bool calls(const struct profile *profile, const struct offset_tally *tally)
{
    return tally->callee != NO_INDEX &&
           function_module(profile, tally->callee)->kind != CODE_KERNEL;
}

/* A caller's offset is that of the last byte of its call, but the kernel interrupts at a start. */
static uint64_t proven_start(const struct profile *profile, const struct offset_tally *tally)
{
    return (uint64_t)tally->offset + (!tally->weight.self.samples && calls(profile, tally));
}

static void add_samples(struct instruction *instruction, const struct profile *profile,
                        const struct offset_tally *tally)
{
    weight_add(&instruction->weight, &tally->weight);
    instruction->location = tally->location;
    if (calls(profile, tally))
        instruction->callee = tally->callee;
}

static void read_instructions(struct assembly *assembly, const struct profile *profile,
                              struct disassembler *disassembler, const struct offset_tally *next,
                              const struct offset_tally *end)
{
    const struct code *code = &profile->codes.items[assembly->tally->code];
    size_t fixed_size = disassembler_fixed_size(disassembler);
    const struct offset_tally *leaf = next, *proof = next;
    for (uint32_t offset = 0; offset < code->size;) {
        while (leaf < end && (leaf->offset <= offset || !leaf->weight.self.samples))
            leaf++;
        while (proof < end && proven_start(profile, proof) <= offset)
            proof++;
        size_t size = min_u64(leaf < end ? leaf->offset : UINT64_MAX, code->size) - offset;
        char *text =
            disassembler_read(disassembler, code->bytes + offset, &size, code->address + offset);
        if (!text && fixed_size)
            size = min_u64(size, fixed_size);
        else if (!text && proof < end)
            size = min_u64(size, proven_start(profile, proof) - offset);
        struct instruction instruction = {offset, (uint32_t)size, text, NO_INDEX,
                                          .callee = NO_INDEX};
        offset += instruction.size;
        for (; next < end && next->offset < offset; next++)
            add_samples(&instruction, profile, next);
        *ARRAY_PUSH(&assembly->instructions) = instruction;
    }
}

struct assembly assembly_read(const struct profile *profile, const struct tally *tally,
                              const struct code_tally *code, struct disassembler *disassembler,
                              bool is_big_endian)
{
    const struct code *held = &profile->codes.items[code->code];
    const struct offset_tally *offsets = tally->offsets.items;
    size_t first = COUNT_PASSING(tally->offsets.count, i, offsets[i].code < code->code);
    size_t end = COUNT_PASSING(tally->offsets.count, i, offsets[i].code <= code->code);
    struct assembly assembly = {.tally = code};
    if (!held->bytes)
        assembly.lack = "Its code was not logged.";
    else if (!disassembler_choose(disassembler, held->machine, is_big_endian))
        assembly.lack = "Code for its CPU cannot be shown.";
    else
        read_instructions(&assembly, profile, disassembler, offsets + first, offsets + end);
    return assembly;
}

void assembly_free(struct assembly *assembly)
{
    ARRAY_FOR_EACH(instruction, &assembly->instructions)
        free(instruction->text);
    free(assembly->instructions.items);
}
