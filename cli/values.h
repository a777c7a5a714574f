/* The kinds of value that options take. Each call reads the last option's, or exits. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/command.h"
#include "inspect/patterns.h"

uint64_t arguments_unsigned(const struct arguments *arguments, uint64_t lowest, uint64_t highest);
/* How many rows to list. 0 means all, and gives SIZE_MAX. */
size_t arguments_top(const struct arguments *arguments);
double arguments_percent(const struct arguments *arguments);
/* From seconds, such as 10 or 0.5. */
uint64_t arguments_milliseconds(const struct arguments *arguments);
/* Hexadecimal, with or without 0x, since perf prints addresses without it. */
uint64_t arguments_address(const struct arguments *arguments);
/* A whole number; or, with a point, seconds as `perf script` prints them; or "end". */
uint64_t arguments_time(const struct arguments *arguments);
int64_t arguments_line_bias(const struct arguments *arguments);

/* The index of one of `choices`. */
size_t arguments_choice(const struct arguments *arguments, const char *const *choices,
                        size_t count);
/* A bit for each of several, which have commas between them. */
unsigned arguments_choice_bits(const struct arguments *arguments, const char *const *choices,
                               size_t count);
/* An ELF class: 32 or 64. */
unsigned arguments_class_bits(const struct arguments *arguments);

/* One that exists. */
const char *arguments_directory(const struct arguments *arguments);
void arguments_pattern(const struct arguments *arguments, struct patterns *patterns);

#endif
