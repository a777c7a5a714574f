# The commands that install what they need first. Each then starts a second make, since the rules
# depend on what is installed. No other target installs anything.
INSTALL_PACKAGES = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' scripts/install-packages
ALL_CORES = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: demo test
demo:
	@$(INSTALL_PACKAGES) build --optional perf
	@echo Building in $(BUILD)/ ...
	@$(MAKE) $(ALL_CORES) --silent all
	@scripts/demo $(BUILD) $(BUILD)/demo

test:
	@$(INSTALL_PACKAGES) build test --optional perf judges
	@$(MAKE) $(ALL_CORES) run-tests
