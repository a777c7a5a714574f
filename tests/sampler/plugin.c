/* Built twice, with two names for its function, to be loaded at the same address in turn. */
#include "tests/sampler/spin.h"

#define DEFINE(name) SPINNER(name)
DEFINE(PLUGIN_FUNCTION)
