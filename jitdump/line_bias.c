#include "jitdump/line_bias.h"

#include <elf.h>

#include "jitdump/debug_entries.h"

#define ENOUGH_VOTES 200u
#define MAJORITY 4u /* a biased dump has no vote against it, unless it is damaged too */

static const int64_t biases[] = {sizeof(Elf64_Ehdr), sizeof(Elf32_Ehdr)};

void bias_evidence_add(struct bias_evidence *evidence, const struct dump *dump,
                       const struct dump_load *load)
{
    struct dump_record record;
    if (evidence->in_favour[0] + evidence->against[0] >= ENOUGH_VOTES || dump->producer ||
        !dump_record_at(dump, load->debug_offset, RECORD_DEBUG, &record))
        return;
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    struct debug_reader reader;
    debug_reader_begin(&reader, dump, &record, load);
    for (struct debug_entry entry; debug_reader_next(&reader, &entry);) {
        int64_t distance = (int64_t)(entry.address - load->address);
        if (distance < -biases[0] || distance > load->size + biases[0])
            continue; /* wrong with or without a bias */
        lowest = distance < lowest ? distance : lowest;
        highest = distance > highest ? distance : highest;
    }
    if (lowest > highest)
        return;
    if (!evidence->first_offset)
        evidence->first_offset = load->debug_offset;
    for (size_t i = 0; i < LENGTH_OF(biases); i++) {
        if (lowest < biases[i])
            evidence->against[i]++;
        else if (lowest == biases[i] || highest > load->size)
            evidence->in_favour[i]++;
    }
}

/* LLVM adds 0x40 on every target, and V8 the size of the target's own header. */
static bool may_have_short_header(const struct dump *dump)
{
    uint32_t machine = dump->header.elf_machine;
    return machine == EM_386 || machine == EM_ARM || machine == EM_MIPS || machine == EM_PPC ||
           machine == EM_RISCV;
}

uint64_t bias_evidence_verdict(const struct bias_evidence *evidence, const struct dump *dump)
{
    if (dump->producer || !evidence->first_offset)
        return 0;
    for (size_t i = 0; i < 1u + may_have_short_header(dump); i++) {
        uint32_t in_favour = evidence->in_favour[i] + dump_is_from_v8(dump);
        if (in_favour > MAJORITY * evidence->against[i])
            return (uint64_t)biases[i];
    }
    return 0;
}
