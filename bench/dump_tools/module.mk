# make bench-dump-tools ROUNDS=5
.PHONY: bench-dump-tools
bench: bench-dump-tools
bench-dump-tools: $(BUILD)/bin/jitdump
	python3 -B -m bench.dump_tools --jitdump $< --scratch $(BUILD)/bench \
	    $(if $(ROUNDS),--rounds $(ROUNDS))
