#include "sourcemap/fit.h"

#include "jitdump/v8_names.h"

/* Tools misplace a few mappings; text that has moved misplaces about every other one. */
#define TOLERATED_PERCENT 2u
/* Of 32 in a row. An edit moves only what follows it, which may be little of the whole. */
#define TOLERATED_IN_STRETCH 7

/* At its parameters, or at "async"; a class's initialiser, at the class, its body or a member. */
void fit_add_function(struct fit *fit, const struct code *code, uint64_t start)
{
    const char *at = code_at(code, start);
    bool fits =
        at && (is_word_letter(*at) ? !is_word_letter(at[-1]) : *at && strchr("(<{[\"'", *at));
    fit->count++;
    fit->misfits += !fits && start != v8_position(1, 1);
}

/* Some tools map every character, and so follow one position with the next inside a word. */
void fit_add_token(struct fit *fit, const struct code *code, uint64_t position)
{
    const char *at = code_at(code, position);
    bool is_misfit =
        !at || (position - fit->previous > 1 && is_word_letter(*at) && is_word_letter(at[-1]));
    fit->count++;
    fit->misfits += is_misfit;
    fit->recent = fit->recent << 1 | is_misfit;
    fit->has_bad_stretch |= __builtin_popcount(fit->recent) > TOLERATED_IN_STRETCH;
    fit->previous = position;
}

bool fit_holds(const struct fit *fit)
{
    return !fit->has_bad_stretch && fit->misfits * 100 <= fit->count * TOLERATED_PERCENT;
}
