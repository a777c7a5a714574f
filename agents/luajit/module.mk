# The module that logs LuaJIT's traces, with its own hidden copy of libjitwriter.
LUAJIT_AGENT := $(BUILD)/lib/jitdump/libjitdump-luajit.so
LUAJIT_AGENT_OBJECTS := $(call objects,$(wildcard agents/luajit/*.c))

PRODUCTS += $(LUAJIT_AGENT)

$(LUAJIT_AGENT_OBJECTS): MODULE_CPPFLAGS += -I$(BUILD)/include
$(LUAJIT_AGENT_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden
$(LUAJIT_AGENT_OBJECTS): $(BUILD)/include/jitwriter.h

$(LUAJIT_AGENT): $(LUAJIT_AGENT_OBJECTS) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL,-z,nodelete $^ $(LDLIBS) -o $@
