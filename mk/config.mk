# Flags, and the rule that every module shares.
VERSION := 1.1.0
RELEASE_DATE := 2026-12-31

# SANITIZE=address,undefined (or thread) builds beside the plain build.
comma := ,
BUILD ?= build$(if $(SANITIZE),/sanitize-$(subst $(comma),-,$(SANITIZE)))
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
WERROR ?= -Werror

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings $(WERROR)
SANITIZE_FLAGS := \
    $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# A module adds to these two for its own objects: `$(OBJECTS): MODULE_CFLAGS += -fPIC`.
MODULE_CPPFLAGS :=
MODULE_CFLAGS :=
BASE_CPPFLAGS := -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DJITDUMP_VERSION='"$(VERSION)"'
ALL_CPPFLAGS = $(BASE_CPPFLAGS) $(MODULE_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(SANITIZE_FLAGS) $(MODULE_CFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZE_FLAGS) $(CFLAGS) $(LDFLAGS)

# Modules append to these: what `make` builds, and what `make test` needs besides.
PRODUCTS :=
TEST_PROGRAMS :=

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

# Keeps the objects that only a chain of patterns names.
.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@
