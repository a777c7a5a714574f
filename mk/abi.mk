# `make check-abi` compares the libraries with abi/. `make renew-abi` stores compatible additions.
ABI_BUILD := $(BUILD)/abi
ABI_NAMES := jitwriter jitsampler jithooks
ABI_INPUTS := $(patsubst $(BUILD)/%,$(ABI_BUILD)/%, \
    $(filter $(BUILD)/include/% $(foreach name,$(ABI_NAMES),%/lib$(name).so),$(PRODUCTS)))

# Compilers and their options describe the same types differently, so these are fixed.
.PHONY: check-abi renew-abi
check-abi renew-abi:
	$(MAKE) --no-print-directory BUILD=$(ABI_BUILD) CC=gcc CFLAGS='-O0 -g' $(ABI_INPUTS)
	python3 scripts/abi.py $(if $(filter renew-abi,$@),--renew) $(ABI_BUILD) abi $(ABI_NAMES)
