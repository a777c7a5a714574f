# Each NAME_fuzzer.c is built twice: for `make fuzz` with libFuzzer, and for the tests with replay.c.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzzer.c,%,$(wildcard tests/fuzz/*_fuzzer.c))
FUZZ_TARGETS := $(filter-out $(if $(JDK_INCLUDE),,class),$(FUZZ_TARGETS))
FUZZ_SECONDS ?= 600
FUZZ_BUILD := build/fuzz
FUZZ_SUPPORT := $(call objects,$(addprefix tests/fuzz/,harness.c heap_mappings.c contents.c functions.c) \
    $(filter-out cli/main.c,$(CLI_SOURCES))) $(CORE_ARCHIVE)
FUZZ_LINK = $(LINK) $(foreach call,mmap mmap64 munmap madvise,-Wl$(comma)--wrap=$(call)) \
    $^ $(CORE_LIBS) $(LDLIBS) -o $@

TEST_PROGRAMS += $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%_replay)

$(BUILD)/tests/fuzz/%_replay: $(BUILD)/obj/tests/fuzz/%_fuzzer.o $(BUILD)/obj/tests/fuzz/replay.o \
    $(FUZZ_SUPPORT)
	@mkdir -p $(@D)
	$(FUZZ_LINK)

$(BUILD)/tests/fuzz/%_fuzzer: $(BUILD)/obj/tests/fuzz/%_fuzzer.o $(FUZZ_SUPPORT)
	@mkdir -p $(@D)
	$(FUZZ_LINK) -fsanitize=fuzzer

fuzz_programs = $(addprefix $(BUILD)/tests/fuzz/$(1)_,replay fuzzer)
$(call fuzz_programs,build_id): $(call objects,libjitsampler/linux/build_id.c)
$(call fuzz_programs,filter): $(call objects,libjitsampler/preload/filters.c)
$(call fuzz_programs,elf): $(call objects,agents/gdb/elf_view.c) $(JITWRITER_ARCHIVE)
$(call fuzz_programs,v8_positions): $(call objects,$(addprefix agents/v8/,positions.c origins.c blocks.c))
$(BUILD)/obj/tests/fuzz/v8_positions_fuzzer.o: MODULE_CPPFLAGS += -I$(BUILD)/include
$(BUILD)/obj/tests/fuzz/v8_positions_fuzzer.o: $(BUILD)/include/jitwriter.h
$(call fuzz_programs,class): $(call objects,$(addprefix agents/jvm/,constant_pool.c hidden_class.c names.c))
$(BUILD)/obj/tests/fuzz/class_fuzzer.o: MODULE_CPPFLAGS += $(JDK_CPPFLAGS)
tidy/tests/fuzz/class_fuzzer.c: TIDY_FLAGS += $(JDK_CPPFLAGS)

# `make fuzz FUZZ_TARGETS=dump FUZZ_SECONDS=60` runs one, for a minute.
.PHONY: fuzz
fuzz:
	$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=address,undefined \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/fuzz/%_fuzzer)
	PYTEST=$(PYTEST) tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)
