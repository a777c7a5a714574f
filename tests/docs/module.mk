# `make reference` renews the pages of docs/reference/ that copy the code. A test compares them.
REFERENCE_PAGES := $(BUILD)/reference/commands.md $(BUILD)/reference/warnings.md
TEST_PROGRAMS += $(REFERENCE_PAGES)

$(BUILD)/reference/print: $(call objects,tests/docs/reference.c \
    $(filter-out cli/main.c,$(CLI_SOURCES))) $(CORE_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CORE_LIBS) $(LDLIBS) -o $@

$(REFERENCE_PAGES): $(BUILD)/reference/%.md: $(BUILD)/reference/print
	$< $* >$@

.PHONY: reference
reference: $(REFERENCE_PAGES)
	@mkdir -p docs/reference
	cp $^ docs/reference/
