# The add-on that `record -p` loads into Node, with its own hidden copy of libjitwriter.
V8_AGENT := $(BUILD)/lib/jitdump/libjitdump-v8.so
V8_AGENT_OBJECTS := $(call objects,$(wildcard agents/v8/*.c))

PRODUCTS += $(V8_AGENT)

$(V8_AGENT_OBJECTS): MODULE_CPPFLAGS += -I$(BUILD)/include
$(V8_AGENT_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden
$(V8_AGENT_OBJECTS): $(BUILD)/include/jitwriter.h

# With -z now, a Node that lacks a function refuses the add-on, and does not die at the first call.
$(V8_AGENT): $(V8_AGENT_OBJECTS) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL,-z,nodelete,-z,now $^ -ldl $(LDLIBS) -o $@
