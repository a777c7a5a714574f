# make bench-compare PAIRS=20, and make bench-scaling SAMPLES=100000
.PHONY: bench-compare bench-scaling
bench: bench-compare bench-scaling
bench-compare: all
	python3 -B -m bench.compare.verdicts --jitdump $(BUILD)/bin/jitdump --scratch $(BUILD)/bench \
	    $(if $(PAIRS),--pairs $(PAIRS))

bench-scaling: $(BUILD)/bin/jitdump
	python3 -B -m bench.compare.scaling --jitdump $< --scratch $(BUILD)/bench \
	    $(if $(SAMPLES),--samples $(SAMPLES)) $(if $(ROUNDS),--rounds $(ROUNDS)) $(BENCH_FLAGS)
