# make bench-attach CASES='node20 java' BENCH_FLAGS='--attaches 5'
.PHONY: bench-attach
bench: bench-attach
bench-attach: all
	python3 -B -m bench.attach --build $(BUILD) $(BENCH_FLAGS) $(CASES)
