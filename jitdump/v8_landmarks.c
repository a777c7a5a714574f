#include "jitdump/v8_landmarks.h"

struct v8_landmarks v8_landmarks_find(const debug_entries *entries, uint64_t start,
                                      enum v8_tier tier)
{
    struct v8_landmarks found = {0};
    uint64_t previous = 0;
    ARRAY_FOR_EACH(entry, entries) {
        uint64_t position = debug_entry_position(entry);
        /* Turbofan's slow paths start with the stack check, which has the function's start. */
        if (position == start && tier == V8_TURBOFAN)
            found.exit = previous;
        previous = position > start ? position : 0;
        found.first = found.first ? found.first : previous;
    }
    found.last = tier == V8_TURBOFAN ? previous : 0;
    found.exit = found.exit ? found.exit : found.last;
    return found;
}

bool v8_landmarks_end_before(const struct v8_landmarks *marks, uint64_t position)
{
    return marks->exit && marks->exit < position && marks->last < position;
}

bool v8_landmarks_resume(const struct v8_landmarks *marks, uint64_t other_start, uint64_t position)
{
    const uint64_t all[] = {marks->first, marks->exit, marks->last};
    for (size_t i = 0; i < LENGTH_OF(all); i++) {
        bool has_own_line = v8_line_of(all[i]) > v8_line_of(other_start);
        uint64_t from = has_own_line ? v8_position(v8_line_of(all[i]), 0) : all[i];
        if (all[i] > other_start && from <= position)
            return true;
    }
    return false;
}
