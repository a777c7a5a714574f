# The example JIT, on the CPUs that it generates code for. It sees only the public header.
TOYJIT_OBJECTS := $(call objects,$(wildcard examples/*.c))

ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
PRODUCTS += $(BUILD)/examples/toyjit
endif

$(TOYJIT_OBJECTS): MODULE_CPPFLAGS += -I$(BUILD)/include
$(TOYJIT_OBJECTS): $(BUILD)/include/jitwriter.h

$(BUILD)/examples/toyjit: $(TOYJIT_OBJECTS) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@

tidy/examples/emit_x86_64.c: TIDY_FLAGS += --target=x86_64-linux-gnu -ffreestanding
tidy/examples/emit_aarch64.c: TIDY_FLAGS += --target=aarch64-linux-gnu -ffreestanding
