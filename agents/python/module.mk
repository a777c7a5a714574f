# The agent that `record -p` loads into CPython, with its own hidden copy of libjitwriter.
PYTHON_AGENT := $(BUILD)/lib/jitdump/libjitdump-python.so
PYTHON_AGENT_OBJECTS := $(call objects,$(wildcard agents/python/*.c))

PRODUCTS += $(PYTHON_AGENT)

$(PYTHON_AGENT_OBJECTS): MODULE_CPPFLAGS += -I$(BUILD)/include
$(PYTHON_AGENT_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden
$(PYTHON_AGENT_OBJECTS): $(BUILD)/include/jitwriter.h

# With -z now, a Python that lacks a function refuses the agent, and does not die at the first call.
$(PYTHON_AGENT): $(PYTHON_AGENT_OBJECTS) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL,-z,nodelete,-z,now $^ $(LDLIBS) -o $@
