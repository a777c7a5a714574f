# make bench-inject CASES='typescript dwarf' ROUNDS=9 BENCH_FLAGS=--no-peers
WORKLOADS ?= $(BUILD)/bench/workloads

.PHONY: bench-inject
bench: bench-inject
bench: BENCH_FLAGS ?= --slow
bench-inject: $(BUILD)/bin/jitdump
	python3 -B -m bench.inject --jitdump $< --workloads $(WORKLOADS) --scratch $(BUILD)/bench \
	    $(if $(ROUNDS),--rounds $(ROUNDS)) $(BENCH_FLAGS) $(CASES)
