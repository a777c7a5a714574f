# Each NAME_fuzzer.c is built twice: for `make fuzz` with libFuzzer, and for the tests with replay.c.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzzer.c,%,$(wildcard tests/fuzz/*_fuzzer.c))
FUZZ_SECONDS ?= 600
FUZZ_BUILD := build/fuzz
FUZZ_SUPPORT := $(call objects,$(addprefix tests/fuzz/,harness.c heap_mappings.c contents.c) \
    $(filter-out cli/main.c,$(wildcard cli/*.c))) $(CORE_ARCHIVE)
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

$(addprefix $(BUILD)/tests/fuzz/object_,replay fuzzer): $(call objects,agents/gdb/elf_view.c)

# `make fuzz FUZZ_TARGETS=dump FUZZ_SECONDS=60` runs one, for a minute.
.PHONY: fuzz
fuzz:
	$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang SANITIZE=address,undefined \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/tests/fuzz/%_fuzzer)
	PYTEST=$(PYTEST) tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)
