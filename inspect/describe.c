#include "inspect/describe.h"

#include "inject/image.h"

bool dump_is_64_bit(const struct dump *dump)
{
    return image_machine_is_64_bit((uint16_t)dump->header.elf_machine, true);
}

bool dump_counts_ticks(const struct dump *dump)
{
    return dump->header.flags & JITDUMP_FLAG_COUNTER_TIME;
}

const char *dump_time_unit(const struct dump *dump)
{
    return dump_counts_ticks(dump) ? "ticks" : "nanoseconds";
}
