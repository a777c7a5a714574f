# libjitwriter for Linux. Windows and macOS use the copy-in build, which holds every platform.
JITWRITER_ALL_SOURCES := $(sort $(wildcard libjitwriter/*.c libjitwriter/unwinding/*.c))
JITWRITER_SOURCES := $(filter-out %_windows.c %_macos.c,$(JITWRITER_ALL_SOURCES))
JITWRITER_OBJECTS := $(call objects,$(JITWRITER_SOURCES))
JITWRITER_ARCHIVE := $(BUILD)/lib/libjitwriter.a
JITWRITER_SHARED := $(BUILD)/lib/libjitwriter.so

JITWRITER_COPY_IN := $(BUILD)/copy-in/jitwriter.c $(BUILD)/copy-in/jitwriter.h
JITHOOKS_PROVIDER := $(BUILD)/lib/jitdump/libjithooks.so

PRODUCTS += $(BUILD)/include/jitwriter.h $(JITWRITER_ARCHIVE) $(JITWRITER_SHARED) \
    $(BUILD)/include/jithooks.h $(JITHOOKS_PROVIDER) $(JITWRITER_COPY_IN)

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

$(JITHOOKS_PROVIDER): $(call objects,$(wildcard libjitwriter/hooks/*.c)) $(JITWRITER_ARCHIVE) \
        libjitwriter/hooks/provider.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,nodelete,--version-script=$(filter %.map,$^) $(filter-out %.map,$^) \
	    $(LDLIBS) -o $@

$(BUILD)/copy-in/jitwriter.c: libjitwriter/copy-in.sh $(JITWRITER_ALL_SOURCES) \
        $(wildcard libjitwriter/*.h libjitwriter/unwinding/*.h) jitdump/layout.h LICENSE
	@mkdir -p $(@D)
	sh $< $(VERSION) $(JITWRITER_ALL_SOURCES) >$@

$(BUILD)/copy-in/jitwriter.h: libjitwriter/jitwriter.h
	@mkdir -p $(@D)
	cp $< $@

tidy/libjitwriter/%_windows.c: TIDY_FLAGS += --target=x86_64-w64-mingw32
tidy/libjitwriter/system_macos.c:
	$(call tidy_with_zig,x86_64-apple-macos13,any-macos-any any-darwin-any)
