# libjitwriter for Linux. Windows and macOS use the copy-in build, which holds every platform.
JITWRITER_ALL_SOURCES := $(sort $(wildcard libjitwriter/*.c))
JITWRITER_SOURCES := $(filter-out %_windows.c %_macos.c,$(JITWRITER_ALL_SOURCES))
JITWRITER_OBJECTS := $(call objects,$(JITWRITER_SOURCES))
JITWRITER_ARCHIVE := $(BUILD)/lib/libjitwriter.a
JITWRITER_SHARED := $(BUILD)/lib/libjitwriter.so

PRODUCTS += $(BUILD)/include/jitwriter.h $(JITWRITER_ARCHIVE) $(JITWRITER_SHARED)

$(BUILD)/obj/libjitwriter/%.o: MODULE_CFLAGS += -fPIC -fvisibility=hidden

$(BUILD)/include/jitwriter.h $(BUILD)/include/jithooks.h: $(BUILD)/include/%: libjitwriter/%
	@mkdir -p $(@D)
	cp $< $@

$(JITWRITER_ARCHIVE): $(JITWRITER_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(JITWRITER_SHARED).$(VERSION): $(JITWRITER_OBJECTS) libjitwriter/jitwriter.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,libjitwriter.so.1,-z,nodelete \
	    -Wl,--version-script=libjitwriter/jitwriter.map $(JITWRITER_OBJECTS) $(LDLIBS) -o $@

$(JITWRITER_SHARED): $(JITWRITER_SHARED).$(VERSION)
	ln -sf $(<F) $@.1
	ln -sf $(@F).1 $@
