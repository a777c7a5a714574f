# Everything is written under $(BUILD). Each part's rules are in its own module.mk.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

include mk/config.mk
include $(wildcard lib*/module.mk) cli/module.mk
include $(wildcard examples/module.mk agents/*/module.mk tests/module.mk tests/*/module.mk)
include $(wildcard bench/module.mk bench/*/module.mk)
include mk/setup.mk mk/package.mk mk/abi.mk mk/lint.mk

.PHONY: all clean
all: $(PRODUCTS)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
