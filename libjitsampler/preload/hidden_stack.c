/* Runtimes install a signal stack only if there is none, or free what they find. Ours is hidden. */
#include "base/interpose.h"
#include "libjitsampler/sigprof/signal_stack.h"

INTERPOSE(int, sigaltstack, const stack_t *wanted, stack_t *before)
{
    int result = next_sigaltstack()(wanted, before);
    if (result == 0 && before && jsmp_signal_stack_is_ours(before))
        *before = (stack_t){.ss_flags = SS_DISABLE};
    if (result == 0 && wanted)
        jsmp_signal_stack_install_if_none();
    return result;
}
