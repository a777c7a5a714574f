# `make lint` checks everything; `make lint FILES='a.c b.h'` checks those files alone.
FILES ?= $(shell find . \( -path ./build -o -path './$(BUILD)' -o -name .git -o -name __pycache__ \) \
    -prune -o -type f -print | cut -c 3- | sort)
C_FILES = $(filter %.c %.h,$(FILES))
SHELL_FILES = $(shell grep -lE '^\#!.*(ba)?sh$$' $(FILES) /dev/null)
TYPED_PYTHON_FILES = $(filter-out tests/%,$(filter %.py,$(FILES)))
OLD_FILES := $(shell grep -v '^\#' .ci/lint/older-files.txt)
GONE_FILES = $(filter-out $(wildcard $(OLD_FILES)),$(OLD_FILES))
NEW_PYTHON_FILES = $(filter-out $(OLD_FILES),$(filter %.py,$(FILES)))
NEW_JS_FILES = $(filter-out $(OLD_FILES),$(filter %.js %.mjs %.cjs,$(FILES)))
TYPED_JS_FILES = $(filter-out tests/% .ci/%,$(NEW_JS_FILES))
JS_TOOLS := $(BUILD)/tools/js/node_modules

# A module sets TIDY_FLAGS for files that need more: `tidy/x/%_windows.c: TIDY_FLAGS += ...`.
TIDY_FLAGS = -std=c11 $(BASE_CPPFLAGS) -I$(BUILD)/include

# The headers of macOS and the BSDs come with zig. Without it, their files are not linted.
ZIG_HEADERS = $(shell zig env 2>/dev/null | sed -n 's|.*lib_dir"* *[=:] *"\(.*\)".*|\1/libc/include|p')
tidy_with_zig = $(if $(ZIG_HEADERS),clang-tidy --quiet $(@:tidy/%=%) -- -std=c11 -I. -nostdlibinc \
    --target=$(1) $(addprefix -isystem $(ZIG_HEADERS)/,$(2)),@echo '$@: skipped, as zig is missing'; \
    [ -z "$$JITDUMP_CI" ])

.PHONY: format lint lint-format lint-scripts lint-list lint-python lint-js lint-js-types
format:
	clang-format -i $(C_FILES)

lint: lint-format lint-scripts lint-list lint-python lint-js lint-js-types \
    $(addprefix tidy/,$(filter %.c,$(FILES)))

lint-format:
	$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-scripts:
	$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))
	$(if $(TYPED_PYTHON_FILES),mypy --strict --cache-dir $(BUILD)/mypy $(TYPED_PYTHON_FILES))

lint-list:
	$(if $(GONE_FILES),@echo 'Rename or remove in .ci/lint/older-files.txt: $(GONE_FILES)'; exit 1)

lint-python:
	$(if $(NEW_PYTHON_FILES),ruff check --no-cache $(NEW_PYTHON_FILES))

$(JS_TOOLS)/.package-lock.json: .ci/lint/package.json .ci/lint/package-lock.json .ci/lint/.npmrc
	mkdir -p $(dir $(JS_TOOLS))
	cp $^ $(dir $(JS_TOOLS))
	cd $(dir $(JS_TOOLS)) && npm ci --include=dev

lint-js: $(if $(NEW_JS_FILES),$(JS_TOOLS)/.package-lock.json)
	$(if $(NEW_JS_FILES),NODE_PATH=$(abspath $(JS_TOOLS)) $(JS_TOOLS)/.bin/eslint --max-warnings 0 \
	    --config .ci/lint/eslint.config.cjs $(NEW_JS_FILES))

lint-js-types: $(if $(TYPED_JS_FILES),$(JS_TOOLS)/.package-lock.json)
	$(if $(TYPED_JS_FILES),$(JS_TOOLS)/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck \
	    --target es2022 --module nodenext --typeRoots $(JS_TOOLS)/@types --types node $(TYPED_JS_FILES))

tidy/%: $(filter %.h,$(PRODUCTS))
	clang-tidy --quiet $* -- $(TIDY_FLAGS)
