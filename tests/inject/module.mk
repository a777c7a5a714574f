SCRIPTED_JIT_OBJECT := $(call objects,tests/inject/scripted_jit.c)
TEST_PROGRAMS += $(BUILD)/tests/inject/scripted_jit

$(SCRIPTED_JIT_OBJECT): MODULE_CPPFLAGS += -I$(BUILD)/include
$(SCRIPTED_JIT_OBJECT): $(BUILD)/include/jitwriter.h

$(BUILD)/tests/inject/scripted_jit: $(SCRIPTED_JIT_OBJECT) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@

.PHONY: test-cross test-cross-inject
test-cross: test-cross-inject
test-cross-inject: all
	JITDUMP_BUILD=$(abspath $(BUILD)) $(PYTEST) tests/cross/test_cross_inject.py
