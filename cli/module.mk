# The jitdump command, and the archive of everything under it, which tests link too.
CORE_SOURCES := $(wildcard base/*.c jitdump/*.c perfdata/*.c inject/*.c record/*.c inspect/*.c report/*.c) \
    agents/collector/program.c
CORE_ARCHIVE := $(BUILD)/obj/core.a
CORE_LIBS ?= -ldw -lelf -liberty -lzstd -lz -lm -lrt

PRODUCTS += $(BUILD)/bin/jitdump

$(call objects,report/flamegraph.c): report/flamegraph.html report/flamegraph.js

$(CORE_ARCHIVE): $(call objects,$(CORE_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/jitdump: $(call objects,$(wildcard cli/*.c)) $(CORE_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CORE_LIBS) $(LDLIBS) -o $@
