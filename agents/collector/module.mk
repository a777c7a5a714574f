# The collector, which `jitdump record` preloads. It is loaded into programs that were built without
# sanitizers, so it has objects of its own.
COLLECTOR := $(BUILD)/lib/jitdump/libjitdump-collector.so
preload_objects = $(patsubst %.c,$(BUILD)/obj/preload/%.o,$(wildcard $(1)))
# The bridge for GDB's interface is part of it, since each further library slows every start.
COLLECTOR_OBJECTS := $(call preload_objects,agents/collector/*.c agents/gdb/*.c \
    agents/python/unhooking.c $(JITWRITER_SOURCES))
# The one for Intel's API is apart: its two exports have names that any program might use.
INTEL_COLLECTOR := $(BUILD)/lib/jitdump/libjitdump-intel.so
INTEL_OBJECTS := $(call preload_objects,agents/intel/*.c agents/collector/run.c $(JITWRITER_SOURCES))
PRELOAD_OBJECTS := $(sort $(COLLECTOR_OBJECTS) $(INTEL_OBJECTS))

PRODUCTS += $(COLLECTOR) $(INTEL_COLLECTOR) $(BUILD)/lib/jitdump/php-jitdump.ini

$(COLLECTOR) $(INTEL_COLLECTOR) $(PRELOAD_OBJECTS): SANITIZE_FLAGS :=
$(PRELOAD_OBJECTS): MODULE_CPPFLAGS += -I$(BUILD)/include -DJITWRITER_API=
$(PRELOAD_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden -fno-omit-frame-pointer
$(PRELOAD_OBJECTS): $(BUILD)/obj/preload/%.o: %.c | $(BUILD)/include/jitwriter.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -U_FORTIFY_SOURCE -MMD -MP -c $< -o $@

# To bind a symbol at its first use takes kilobytes of stack, which a signal handler may lack.
$(COLLECTOR): $(COLLECTOR_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic-functions,-z,now,--as-needed $^ -ldl $(LDLIBS) -o $@

$(INTEL_COLLECTOR): $(INTEL_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-z,nodelete $^ $(LDLIBS) -o $@

# record/preload.c says why these are preloaded in the libraries' place.
STUB_NAMES := stub-libjitdump-collector.so stub-libjitsampler-preload.so
# These folders are all that glibc makes of ${PLATFORM} on x86-64.
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
STUB_NAMES += $(foreach platform,x86_64 haswell xeon_phi i686,$(addprefix $(platform)/,$(STUB_NAMES)))
endif
PRELOAD_STUBS := $(addprefix $(BUILD)/lib/jitdump/,$(STUB_NAMES))
PRODUCTS += $(PRELOAD_STUBS)

$(PRELOAD_STUBS): SANITIZE_FLAGS :=
$(PRELOAD_STUBS): STUB_FLAGS = \
    -Wl,--auxiliary='$$ORIGIN/$(if $(findstring /,$*),../)$(patsubst stub-%,%,$(@F))'
$(filter $(BUILD)/lib/jitdump/i686/%,$(PRELOAD_STUBS)): STUB_FLAGS = -m32
$(PRELOAD_STUBS): $(BUILD)/lib/jitdump/%:
	@mkdir -p $(@D)
	$(LINK) -shared -nostdlib -w -x c /dev/null $(STUB_FLAGS) \
	    -Wl,-z,noexecstack,-z,noseparate-code -o $@

# This only asks for a dump. Whether PHP compiles at all stays the user's choice.
$(BUILD)/lib/jitdump/php-jitdump.ini:
	@mkdir -p $(@D)
	echo opcache.jit_debug=0x20 >$@
