# A JIT that reuses an address. Its code is x86-64's.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
TEST_PROGRAMS += $(BUILD)/tests/report/reuse
endif

$(BUILD)/obj/tests/report/reuse.o: MODULE_CPPFLAGS += -I$(BUILD)/include
$(BUILD)/obj/tests/report/reuse.o: $(BUILD)/include/jitwriter.h

$(BUILD)/tests/report/reuse: $(BUILD)/obj/tests/report/reuse.o $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@
