SERVICE_OBJECT := $(call objects,tests/attach/service.c)
TEST_PROGRAMS += $(BUILD)/tests/attach/service

$(SERVICE_OBJECT): MODULE_CPPFLAGS += -I$(BUILD)/include
$(SERVICE_OBJECT): $(BUILD)/include/jitwriter.h

$(BUILD)/tests/attach/service: $(SERVICE_OBJECT) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(LDLIBS) -o $@

TEST_PROGRAMS += $(BUILD)/tests/attach/signal_in_dlopen.so

$(BUILD)/tests/attach/signal_in_dlopen.so: SANITIZE_FLAGS :=
$(BUILD)/tests/attach/signal_in_dlopen.so: tests/attach/signal_in_dlopen.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fPIC -shared $< -ldl -o $@
