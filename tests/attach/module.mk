SERVICE_OBJECT := $(call objects,tests/attach/service.c)
TEST_PROGRAMS += $(BUILD)/tests/attach/service

$(SERVICE_OBJECT): MODULE_CPPFLAGS += -I$(BUILD)/include
$(SERVICE_OBJECT): $(BUILD)/include/jitwriter.h

$(BUILD)/tests/attach/service: $(SERVICE_OBJECT) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@
