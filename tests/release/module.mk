# Compares today's build with the last release, which it takes from git.
LAST_RELEASE := ab2f479
RELEASE_TREE := $(abspath $(BUILD))/release-$(LAST_RELEASE)

$(RELEASE_TREE)/Makefile:
	mkdir -p $(@D)
	git archive --output $(@D).tar $(LAST_RELEASE)
	tar --extract --file $(@D).tar --directory $(@D)

.PHONY: test-release
test-release: $(RELEASE_TREE)/Makefile
	$(MAKE) -s -C $(RELEASE_TREE) install BUILD=build SANITIZE= WERROR= PREFIX=$(RELEASE_TREE)/installed
	$(MAKE) -s install PREFIX=$(RELEASE_TREE)/successor
	JITDUMP_RELEASE=$(RELEASE_TREE) $(RUN_PYTEST) tests/release $(PYTEST_FLAGS)
