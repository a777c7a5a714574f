# The jitdump command, and the archive of everything under it, which tests link too.
CORE_FOLDERS := base jitdump sourcemap perfdata analysis native unwind inject report inspect record
CORE_SOURCES := $(wildcard $(CORE_FOLDERS:%=%/*.c) $(CORE_FOLDERS:%=%/*/*.c) record/attach/*/*.c) \
    agents/collector/preloads.c agents/collector/program.c agents/collector/stubs.c \
    $(BUILD)/every_warning_kind.c $(BUILD)/page/viewer.c
CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c)
CORE_ARCHIVE := $(BUILD)/obj/core.a
CORE_LIBS ?= -ldw -lelf -liberty -ljansson -ldl -ldeflate -lzstd -lz -lm -lrt

PRODUCTS += $(BUILD)/bin/jitdump

include report/page/module.mk

$(BUILD)/every_warning_kind.c: $(wildcard */warning_kinds.c)
	@mkdir -p $(@D)
	@{ printf '#include "%s"\n' $(^:.c=.h); \
	    echo 'const struct warning_kind *const every_warning_kind[] = {'; \
	    sed -n 's/^const struct warning_kind \([a-z0-9_]*\) =.*/\&\1,/p' $^; echo '0};'; } >$@

$(call objects,record/attach/node/node.c): record/attach/node/start.js
$(call objects,record/attach/python/python.c): record/attach/python/start.py

$(CORE_ARCHIVE): $(call objects,$(CORE_SOURCES))
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/jitdump: $(call objects,$(CLI_SOURCES)) $(CORE_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CORE_LIBS) $(LDLIBS) -o $@
