#include "libjitsampler/preload/filters.h"

#include <link.h>
#include <stddef.h>
#include <sys/syscall.h>

enum {
    LOAD_WORD = 0x20,
    JUMP = 0x05,
    JUMP_IF_EQUAL = 0x15,
    JUMP_IF_ABOVE = 0x25,
    JUMP_IF_AT_LEAST = 0x35,
    JUMP_IF_ANY_BIT = 0x45,
    RETURN = 0x06,
};

#define ACTION_BITS 0xffff0000u
#define ALLOWS 0x7fff0000u
#define FAILS 0x00050000u
#define UNKNOWN 0u
#define NUMBER_OFFSET 0u
#define CPU_OFFSET 4u
#define FIRST_CALL (SYS_read - SYS_read % 1000u) /* mips counts from thousands */
#define UNUSED_CALL (FIRST_CALL + 999u)          /* which a list of allowed calls lacks */
#ifdef SYS_futex
#define FUTEX_CALL SYS_futex
#else
#define FUTEX_CALL SYS_futex_time64
#endif

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static uint32_t own_cpu(void)
{
    return __ehdr_start.e_machine | (sizeof(void *) == 8 ? 0x80000000u : 0) |
           (__ehdr_start.e_ident[EI_DATA] == ELFDATA2LSB ? 0x40000000u : 0);
}

/* UNKNOWN if it depends on more than the call's number. */
static uint32_t action_for(const struct filter *filter, uint32_t number)
{
    uint32_t word = 0;
    for (uint64_t at = 0; at < filter->count; at++) {
        struct filter_step step = filter->steps[at];
        switch (step.code) {
        case LOAD_WORD:
            if (step.operand != NUMBER_OFFSET && step.operand != CPU_OFFSET)
                return UNKNOWN;
            word = step.operand == NUMBER_OFFSET ? number : own_cpu();
            break;
        case JUMP:
            at += step.operand;
            break;
        case JUMP_IF_EQUAL:
            at += word == step.operand ? step.if_true : step.if_false;
            break;
        case JUMP_IF_ABOVE:
            at += word > step.operand ? step.if_true : step.if_false;
            break;
        case JUMP_IF_AT_LEAST:
            at += word >= step.operand ? step.if_true : step.if_false;
            break;
        case JUMP_IF_ANY_BIT:
            at += word & step.operand ? step.if_true : step.if_false;
            break;
        default:
            return step.code == RETURN ? step.operand & ACTION_BITS : UNKNOWN;
        }
    }
    return UNKNOWN;
}

bool filter_is_mild(const struct filter *filter)
{
    static const uint32_t needed[] = {SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_getpid, SYS_exit,
                                      SYS_prctl,        FUTEX_CALL,         UNUSED_CALL};
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        if (action_for(filter, needed[i]) != ALLOWS)
            return false;
    for (uint32_t number = FIRST_CALL; number < UNUSED_CALL; number++) {
        uint32_t action = action_for(filter, number);
        if (action != ALLOWS && action != FAILS)
            return false;
    }
    return true;
}
