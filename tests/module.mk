# Each tests/unit/NAME_test.c is a Check program. pytest runs those and the end-to-end tests.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(call objects,$(filter-out %_test.c,$(wildcard tests/unit/*.c)))
CHECK_LIBS = $(shell $(PKG_CONFIG) --libs check)
PYTEST = $(shell command -v pytest-3 || command -v pytest)

# Check's macros convert freely and use a GNU extension.
$(BUILD)/obj/tests/%.o: MODULE_CFLAGS += -Wno-conversion -Wno-pedantic -Wno-format-extra-args

$(BUILD)/tests/unit/%_test: $(BUILD)/obj/tests/unit/%_test.o $(UNIT_SUPPORT) $(CORE_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CORE_LIBS) $(CHECK_LIBS) $(LDLIBS) -o $@

TEST_PROGRAMS += $(UNIT_TESTS)

.PHONY: test-programs run-tests test-slow

.SECONDEXPANSION:
test-programs: all $$(TEST_PROGRAMS)

# TESTS='tests/e2e/test_lines.py -k node' runs a part, one test at a time.
RUN_PYTEST = JITDUMP_BUILD=$(abspath $(BUILD)) $(PYTEST)
run-tests: PART := $(if $(SANITIZE),(not slow or sanitized),not slow)
test-slow: PART := slow
run-tests test-slow: test-programs
ifdef TESTS
	$(RUN_PYTEST) $(TESTS)
else
	$(RUN_PYTEST) tests -m '$(PART) and not alone' -n $$(($$(nproc) < 8 ? $$(nproc) + 1 : 8)); \
	    first=$$?; $(RUN_PYTEST) tests -m '$(PART) and alone' && exit $$first
endif
