# The programs that tests/writer/test_*.py run.
WRITER_TEST_PROGRAMS := \
    $(addprefix $(BUILD)/tests/writer/,busy_hooks calls ci_runtime faults frames lifetimes listening \
        objects processes single_step spin storm)
TEST_PROGRAMS += $(WRITER_TEST_PROGRAMS)

$(WRITER_TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/obj/tests/writer/host_unix.o \
        $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(WRITER_TEST_LIBS) $(LDLIBS) -o $@

$(BUILD)/tests/writer/frames: WRITER_TEST_LIBS := -ldw -lelf
$(BUILD)/tests/writer/busy_hooks: WRITER_TEST_LIBS := -ldl

# It includes the copy-in build, with each call that can fail redefined.
$(BUILD)/obj/tests/writer/faults.o tidy/tests/writer/faults.c: $(JITWRITER_COPY_IN)
$(BUILD)/obj/tests/writer/faults.o: MODULE_CPPFLAGS += -I$(BUILD)
$(BUILD)/obj/tests/writer/faults.o: MODULE_CFLAGS += -Wno-unused-value
tidy/tests/writer/faults.c: TIDY_FLAGS += -I$(BUILD) -Wno-unused-value
tidy/tests/writer/host_windows.c: TIDY_FLAGS += --target=x86_64-w64-mingw32

$(filter $(BUILD)/tests/unit/writer_%,$(UNIT_TESTS)): $(JITWRITER_ARCHIVE)

.PHONY: test-cross test-cross-writer
test-cross: test-cross-writer
test-cross-writer: $(JITWRITER_COPY_IN) $(BUILD)/bin/jitdump
	JITDUMP_BUILD=$(abspath $(BUILD)) $(PYTEST) tests/cross/test_writer_cross.py
