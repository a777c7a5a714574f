# The collector, which `jitdump record` preloads. It is loaded into programs that were built without
# sanitizers, so it has objects of its own.
COLLECTOR := $(BUILD)/lib/jitdump/libjitdump-collector.so
COLLECTOR_OBJECTS := $(patsubst %.c,$(BUILD)/obj/preload/%.o,$(wildcard agents/collector/*.c))

PRODUCTS += $(COLLECTOR) $(BUILD)/lib/jitdump/php-jitdump.ini

$(COLLECTOR) $(COLLECTOR_OBJECTS): SANITIZE_FLAGS :=
$(COLLECTOR_OBJECTS): MODULE_CFLAGS += -fPIC -fvisibility=hidden -fno-omit-frame-pointer
$(COLLECTOR_OBJECTS): $(BUILD)/obj/preload/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -U_FORTIFY_SOURCE -MMD -MP -c $< -o $@

$(COLLECTOR): $(COLLECTOR_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic-functions,--as-needed $^ -ldl $(LDLIBS) -o $@

# This only asks for a dump. Whether PHP compiles at all stays the user's choice.
$(BUILD)/lib/jitdump/php-jitdump.ini:
	@mkdir -p $(@D)
	echo opcache.jit_debug=0x20 >$@
