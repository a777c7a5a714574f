#include "report/choice.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "perfdata/event_names.h"

#define MOST_LISTED 12u
#define LONGEST_TASK_NAME 15 /* in bytes: the kernel cuts the rest */

/* "a, b, c", cut short. Free the result. */
static char *list_briefly(const struct string_set *set)
{
    const char *words[MOST_LISTED + 1];
    size_t count = (size_t)min_u64(set->strings.count, LENGTH_OF(words));
    for (size_t i = 0; i < count; i++)
        words[i] = i == MOST_LISTED ? "..." : set->strings.items[i];
    return text_join(words, count, ", ");
}

/* "cycles" also chooses "cycles:u" and "cycles/period=9/". */
static bool names_event(const char *name, const char *wanted)
{
    size_t length = strlen(wanted);
    return strncmp(name, wanted, length) == 0 && strchr(":/", name[length]);
}

bool choice_find_event(const struct sample_choice *choice, const struct scan *scan, uint32_t *event,
                       struct error *error)
{
    const struct recording *recording = &scan->recording;
    struct string_set names = {0};
    *event = NO_INDEX;
    bool is_exact = false;
    for (uint32_t i = 0; i < recording->events.list.count && !is_exact; i++) {
        if (!scan->samples_by_event.items[i])
            continue;
        char *name = event_name(recording, i);
        string_set_add(&names, name);
        is_exact = !choice->event || strcmp(name, choice->event) == 0;
        if (is_exact || (*event == NO_INDEX && names_event(name, choice->event)))
            *event = i;
        free(name);
    }
    char *list = list_briefly(&names);
    if (!names.strings.count)
        error_describe(error, recording->name, NO_OFFSET,
                       "has no samples; record for longer, or at a higher rate");
    else if (*event == NO_INDEX)
        error_describe(error, recording->name, NO_OFFSET,
                       "has no samples of an event '%s'; its events are: %s", choice->event, list);
    free(list);
    string_set_free(&names);
    return *event != NO_INDEX;
}

/* The cut may split a character, which the profile then spells in bytes. */
static bool is_cut_to(const char *word, const char *name)
{
    char *start = string_format("%.*s", LONGEST_TASK_NAME, word);
    char *plain = text_copy_plain(start);
    bool is_same = strcmp(plain, name) == 0;
    free(plain);
    free(start);
    return is_same;
}

/* `id` is UNKNOWN_TASK for what has only a name. */
static bool is_among(const struct words *words, uint32_t id, const char *name)
{
    char digits[16];
    snprintf(digits, sizeof digits, "%" PRIu32, id);
    ARRAY_FOR_EACH(word, &words->list)
        if (strcmp(*word, name) == 0 ||
            (id != UNKNOWN_TASK && (strcmp(*word, digits) == 0 || is_cut_to(*word, name))))
            return true;
    return !words->list.count;
}

enum test {
    TEST_PROCESS,
    TEST_THREAD,
    TEST_STATE,
    TESTS_PASSED,
};

static enum test first_failed(const struct sample_choice *choice, const struct profile *profile,
                              const struct thread *thread)
{
    if (!is_among(&choice->processes, thread->pid, profile_text(profile, thread->command)))
        return TEST_PROCESS;
    if (!is_among(&choice->threads, thread->tid, profile_text(profile, thread->name)))
        return TEST_THREAD;
    return is_among(&choice->states, UNKNOWN_TASK, profile_text(profile, thread->state))
               ? TESTS_PASSED
               : TEST_STATE;
}

bool choice_takes(const struct sample_choice *choice, const struct profile *profile,
                  const struct thread *thread)
{
    return first_failed(choice, profile, thread) == TESTS_PASSED;
}

static void add_alternative(struct string_set *set, const struct profile *profile,
                            const struct thread *thread, enum test test)
{
    char *text = test == TEST_STATE    ? string_copy(profile_text(profile, thread->state))
                 : test == TEST_THREAD ? string_format("%" PRIu32 " (%s)", thread->tid,
                                                       profile_text(profile, thread->name))
                                       : string_format("%" PRIu32 " (%s)", thread->pid,
                                                       profile_text(profile, thread->command));
    if (*text)
        string_set_add(set, text);
    free(text);
}

void choice_describe_miss(const struct sample_choice *choice, const struct profile *profile,
                          const char *file, struct error *error)
{
    static const char *const options[] = {"--process", "--thread", "--state"};
    enum test furthest = TEST_PROCESS;
    ARRAY_FOR_EACH(thread, &profile->threads) {
        enum test failed = first_failed(choice, profile, thread);
        furthest = failed > furthest ? failed : furthest;
    }
    struct string_set alternatives = {0};
    ARRAY_FOR_EACH(thread, &profile->threads)
        if (first_failed(choice, profile, thread) == furthest)
            add_alternative(&alternatives, profile, thread, furthest);
    char *list = list_briefly(&alternatives);
    if (!profile->threads.count)
        error_describe(error, file, NO_OFFSET, "has no sample that can be read; record again");
    else if (furthest == TESTS_PASSED)
        error_describe(error, file, NO_OFFSET,
                       "no sample matches --time; the recording ends %.3f s after its first sample",
                       (double)(profile->duration - profile->first_sample) / 1e9);
    else if (!*list)
        error_describe(error, file, NO_OFFSET,
                       "has no VM states; only recordings by libjitsampler have them");
    else
        error_describe(error, file, NO_OFFSET, "no sample matches %s; there are samples of: %s",
                       options[furthest], list);
    free(list);
    string_set_free(&alternatives);
}
