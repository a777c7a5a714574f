# `make reference` renews the pages of docs/reference/ that copy the code. A test compares them.
REFERENCE_PAGES := $(BUILD)/reference/commands.md $(BUILD)/reference/warnings.md
TEST_PROGRAMS += $(REFERENCE_PAGES)

$(BUILD)/reference/kinds.c: $(CORE_SOURCES) $(wildcard cli/*.c)
	@mkdir -p $(@D)
	@kinds=$$(sed -n 's/^const struct warning_kind \([a-z0-9_]*\) =.*/\1/p' $^) && { \
	    echo '#include "base/warnings.h"'; \
	    printf 'extern const struct warning_kind %s;\n' $$kinds; \
	    echo 'const struct warning_kind *const every_warning_kind[] = {'; \
	    printf '&%s,\n' $$kinds; echo '0};'; } >$@

$(BUILD)/reference/print: $(call objects,tests/docs/reference.c $(BUILD)/reference/kinds.c \
    $(filter-out cli/main.c,$(wildcard cli/*.c))) $(CORE_ARCHIVE)
	$(LINK) $^ $(CORE_LIBS) $(LDLIBS) -o $@

$(REFERENCE_PAGES): $(BUILD)/reference/%.md: $(BUILD)/reference/print
	$< $* >$@

.PHONY: reference
reference: $(REFERENCE_PAGES)
	@mkdir -p docs/reference
	cp $^ docs/reference/
