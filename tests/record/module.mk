# The collector is preloaded into this, so it has no sanitizer.
BUFFERED_JIT := $(BUILD)/tests/record/buffered_jit
TEST_PROGRAMS += $(BUFFERED_JIT)

$(BUFFERED_JIT): SANITIZE_FLAGS :=
$(BUFFERED_JIT): tests/record/buffered_jit.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $< -o $@
