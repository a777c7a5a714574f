# The collector is preloaded into this, so it has no sanitizer.
BUFFERED_JIT := $(BUILD)/tests/record/buffered_jit
TEST_PROGRAMS += $(BUFFERED_JIT)

$(BUFFERED_JIT): SANITIZE_FLAGS :=
$(BUFFERED_JIT): tests/record/buffered_jit.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $< -o $@

REMAPS := $(BUILD)/tests/record/remaps
TEST_PROGRAMS += $(REMAPS)

$(REMAPS): SANITIZE_FLAGS :=
$(REMAPS): tests/record/remaps.c $(BUILD)/copy-in/jitwriter.c | $(BUILD)/include/jitwriter.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -I$(BUILD)/include $(ALL_CFLAGS) -Wno-pedantic $^ -o $@

tidy/tests/record/remaps.c: TIDY_FLAGS += -Ilibjitwriter
