/* The machine that a dump's code is for. */
#ifndef INJECT_TARGET_H
#define INJECT_TARGET_H

#include "inject/image.h"
#include "perfdata/recording.h"

/* Sets the image's machine and class from its dump, and from the recording where that is silent. */
void target_choose(struct image *image, const struct recording *recording);
/* As far as the dump alone tells. */
bool dump_is_64_bit(const struct dump *dump);

#endif
