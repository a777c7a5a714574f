# make bench-truth CASES='node26 julia' BENCH_FLAGS='--way root --cached'
.PHONY: bench-truth
bench: bench-truth
bench-truth: all
	python3 -B -m bench.truth --build $(BUILD) $(BENCH_FLAGS) $(CASES)

.PHONY: bench-truth-attach
bench: bench-truth-attach
bench-truth-attach: all
	python3 -B -m bench.truth --attach --build $(BUILD) $(BENCH_FLAGS) $(CASES)
