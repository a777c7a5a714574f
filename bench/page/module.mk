# make bench-page CASES=typescript ROUNDS=9
.PHONY: bench-page
bench: bench-page
bench-page: $(BUILD)/bin/jitdump
	python3 -B -m bench.page --jitdump $< --workloads $(WORKLOADS) \
	    --scratch $(BUILD)/bench $(if $(ROUNDS),--rounds $(ROUNDS)) $(CASES)
