# make bench-sampler ROUNDS=101
.PHONY: bench-sampler
bench: bench-sampler

$(BUILD)/obj/bench/sampler/%.o: MODULE_CFLAGS += -fno-omit-frame-pointer

$(BUILD)/bench/sampler_bench: $(call objects,bench/sampler/sampler_bench.c) $(JITSAMPLER_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ -lrt -o $@

bench-sampler: $(BUILD)/bench/sampler_bench
	$< $(<D) $(ROUNDS)
