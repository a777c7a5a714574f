/* Each NAME_test.c defines unit_add_tests(); unit.c runs them, in a scratch directory. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <check.h>

void unit_add_tests(TCase *tests);

#endif
