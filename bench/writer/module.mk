# BENCH_WRITER_DIR should be on a disk, not in memory.
BENCH_WRITER_DIR ?= $(BUILD)/bench

$(BUILD)/bench/writer-cost: $(BUILD)/obj/bench/writer/cost.o $(JITWRITER_SHARED)
	@mkdir -p $(@D)
	$(LINK) $< -L$(BUILD)/lib -ljitwriter '-Wl,-rpath,$$ORIGIN/../lib' $(LDLIBS) -o $@

.PHONY: bench-writer
bench: bench-writer
bench-writer: $(BUILD)/bench/writer-cost
	$< $(BENCH_WRITER_DIR)
