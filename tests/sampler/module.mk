# The programs that the sampler's tests run.
SAMPLER_TESTS := $(BUILD)/tests/sampler
SAMPLER_CLIENTS := $(addprefix $(SAMPLER_TESTS)/,split scenes stress)
SAMPLER_HOSTS := $(addprefix $(SAMPLER_TESTS)/,host waits deny_perf dodge)
SAMPLER_PLUGINS := $(SAMPLER_TESTS)/first_plugin.so $(SAMPLER_TESTS)/second_plugin.so
SAMPLER_UNITS := $(patsubst %.c,%,$(wildcard tests/unit/sampler_*_test.c))

TEST_PROGRAMS += $(SAMPLER_CLIENTS) $(SAMPLER_HOSTS) $(SAMPLER_PLUGINS)

$(BUILD)/obj/tests/sampler/%.o $(BUILD)/obj/tests/unit/sampler_%.o: \
    MODULE_CFLAGS += -Ilibjitsampler -fno-omit-frame-pointer -fno-optimize-sibling-calls
$(addprefix $(BUILD)/,$(SAMPLER_UNITS)): $(JITSAMPLER_ARCHIVE)

$(SAMPLER_CLIENTS): $(BUILD)/%: $(BUILD)/obj/%.o $(JITSAMPLER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ -lrt -ldl -o $@

# A sanitizer's runtime must be the first library, which it is not under preloading.
$(SAMPLER_HOSTS) $(SAMPLER_PLUGINS): SANITIZE_FLAGS :=
$(SAMPLER_HOSTS): $(BUILD)/%: %.c tests/sampler/spin.h tests/sampler/borrow.h tests/sampler/dodge.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Wno-pedantic -Wno-conversion $< -ldl -o $@

$(SAMPLER_PLUGINS): $(SAMPLER_TESTS)/%.so: tests/sampler/plugin.c tests/sampler/spin.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -DPLUGIN_FUNCTION=$* -fPIC -shared $< -o $@

tidy/tests/sampler/plugin.c: TIDY_FLAGS += -DPLUGIN_FUNCTION=plugin
tidy/tests/sampler/%: TIDY_FLAGS += -Ilibjitsampler
tidy/tests/cross/sampled_windows.c: TIDY_FLAGS += --target=x86_64-w64-mingw32

.PHONY: test-cross test-cross-sampler
test-cross: test-cross-sampler
test-cross-sampler: $(JITWRITER_COPY_IN) $(BUILD)/bin/jitdump
	JITDUMP_BUILD=$(abspath $(BUILD)) $(PYTEST) tests/cross/test_sampler_cross.py
