# The JVM agent, when there is a JDK: $(JAVA_HOME), or else the one that javac belongs to.
JDK_CANDIDATES := $(JAVA_HOME) $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
JDK_INCLUDE := $(firstword $(dir $(wildcard $(JDK_CANDIDATES:%=%/include/jvmticmlr.h))))
JDK_CPPFLAGS := -isystem $(JDK_INCLUDE) -isystem $(JDK_INCLUDE)linux

JVM_AGENT := $(BUILD)/lib/jitdump/libjitdump-jvm.so
JVM_AGENT_OBJECTS := $(call objects,$(wildcard agents/jvm/*.c))

ifneq ($(JDK_INCLUDE),)
PRODUCTS += $(JVM_AGENT)
endif

$(JVM_AGENT_OBJECTS): MODULE_CPPFLAGS += -I$(BUILD)/include $(JDK_CPPFLAGS)
$(JVM_AGENT_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden
$(JVM_AGENT_OBJECTS): $(BUILD)/include/jitwriter.h

# The agent has its own hidden copy of libjitwriter. Its callbacks must outlive a failed attach.
# `record -p` loads it again by its soname.
$(JVM_AGENT): $(JVM_AGENT_OBJECTS) $(JITWRITER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL,-z,nodelete,-soname,$(@F) $^ -ldl $(LDLIBS) -o $@

$(addprefix tidy/,$(wildcard agents/jvm/*.c)): TIDY_FLAGS += $(JDK_CPPFLAGS)
