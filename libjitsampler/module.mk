# libjitsampler for Linux, and the library that preloads it. docs/reference/sampler.md lists the folders that
# other systems compile.
JITSAMPLER_SOURCES := $(wildcard $(addprefix libjitsampler/,*.c posix/*.c sigprof/*.c linux/*.c))
JITSAMPLER_OBJECTS := $(call objects,$(JITSAMPLER_SOURCES))
JITSAMPLER_ARCHIVE := $(BUILD)/lib/libjitsampler.a
JITSAMPLER_SHARED := $(BUILD)/lib/libjitsampler.so
JITSAMPLER_PRELOAD := $(BUILD)/lib/jitdump/libjitsampler-preload.so

PRODUCTS += $(BUILD)/include/jitsampler.h $(JITSAMPLER_ARCHIVE) $(JITSAMPLER_SHARED) \
    $(JITSAMPLER_PRELOAD)

# A signal handler may outlive dlclose(), and must not be the first to bind a symbol.
JITSAMPLER_LINK_FLAGS := -shared -Wl,-z,nodelete,-z,now,--as-needed

$(BUILD)/obj/libjitsampler/%.o: MODULE_CFLAGS += -fPIC -fvisibility=hidden -fno-omit-frame-pointer

$(BUILD)/include/jitsampler.h: libjitsampler/jitsampler.h
	@mkdir -p $(@D)
	cp $< $@

$(JITSAMPLER_ARCHIVE): $(JITSAMPLER_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(JITSAMPLER_SHARED).$(VERSION): $(JITSAMPLER_OBJECTS) libjitsampler/jitsampler.map
	@mkdir -p $(@D)
	$(LINK) $(JITSAMPLER_LINK_FLAGS) -Wl,-soname,libjitsampler.so.1 \
	    -Wl,--version-script=libjitsampler/jitsampler.map $(JITSAMPLER_OBJECTS) -lrt $(LDLIBS) -o $@

$(JITSAMPLER_SHARED): $(JITSAMPLER_SHARED).$(VERSION)
	ln -sf $(<F) $@.1
	ln -sf $(@F).1 $@

# It is loaded into programs that were built without sanitizers, so it has objects of its own.
JITSAMPLER_PRELOAD_OBJECTS := $(patsubst %.c,$(BUILD)/obj/preload/%.o, \
    $(JITSAMPLER_SOURCES) $(wildcard libjitsampler/preload/*.c))

$(JITSAMPLER_PRELOAD) $(JITSAMPLER_PRELOAD_OBJECTS): SANITIZE_FLAGS :=
$(JITSAMPLER_PRELOAD_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden -fno-omit-frame-pointer \
    -fplt -DIS_PRELOADED=1
$(JITSAMPLER_PRELOAD_OBJECTS): $(BUILD)/obj/preload/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# preload/sanitizers.c rewrites the table of imports. waits.c, new_stacks.c and pages.c wrap some.
$(JITSAMPLER_PRELOAD): $(JITSAMPLER_PRELOAD_OBJECTS) libjitsampler/preload/preload.map
	@mkdir -p $(@D)
	$(LINK) $(JITSAMPLER_LINK_FLAGS) -Wl,--version-script=libjitsampler/preload/preload.map \
	    -Wl,-z,norelro,--wrap=pthread_sigmask,--wrap=pthread_getattr_np \
	    -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	    $(JITSAMPLER_PRELOAD_OBJECTS) -lrt -ldl $(LDLIBS) -o $@

tidy/libjitsampler/windows/%: TIDY_FLAGS += --target=x86_64-w64-mingw32

tidy/libjitsampler/macos/%:
	$(call tidy_with_zig,x86_64-apple-macos13,any-macos-any any-darwin-any)
tidy/libjitsampler/bsd/%:
	$(call tidy_with_zig,x86_64-freebsd14,x86_64-freebsd-none generic-freebsd)
tidy/libjitsampler/bsd/netbsd.c:
	$(call tidy_with_zig,x86_64-netbsd10,x86_64-netbsd-none x86-netbsd-none generic-netbsd)
