# `make lint` checks everything; `make lint FILES='a.c b.h'` checks those files alone.
FILES ?= $(shell git ls-files --cached --others --exclude-standard 2>/dev/null)
C_FILES = $(filter %.c %.h,$(FILES))
SHELL_FILES = $(shell grep -lE '^\#!.*(ba)?sh$$' $(FILES) /dev/null)
TYPED_PYTHON_FILES = $(filter-out tests/%,$(filter %.py,$(FILES)))

# A module sets TIDY_FLAGS for files that need more: `tidy/x/%_windows.c: TIDY_FLAGS += ...`.
TIDY_FLAGS = -std=c11 $(BASE_CPPFLAGS) -I$(BUILD)/include

# The headers of macOS and the BSDs come with zig. Without it, their files are not linted.
ZIG_HEADERS = $(shell zig env 2>/dev/null | sed -n 's|.*lib_dir"* *[=:] *"\(.*\)".*|\1/libc/include|p')
tidy_with_zig = $(if $(ZIG_HEADERS),clang-tidy --quiet $(@:tidy/%=%) -- -std=c11 -I. -nostdlibinc \
    --target=$(1) $(addprefix -isystem $(ZIG_HEADERS)/,$(2)),@echo '$@: skipped, as zig is missing')

.PHONY: format lint lint-format lint-scripts
format:
	clang-format -i $(C_FILES)

lint: lint-format lint-scripts $(addprefix tidy/,$(filter %.c,$(FILES)))

lint-format:
	$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-scripts:
	$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))
	$(if $(TYPED_PYTHON_FILES),mypy --strict --cache-dir $(BUILD)/mypy $(TYPED_PYTHON_FILES))

tidy/%: $(filter %.h,$(PRODUCTS))
	clang-tidy --quiet $* -- $(TIDY_FLAGS)
