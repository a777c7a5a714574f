# Each bench/NAME/module.mk adds its own `bench-NAME` to this.
.PHONY: bench

# Benchmarks that run at once would time each other.
ifneq ($(filter bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
