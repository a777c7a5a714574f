# Installation, the source archive and the Debian package. docs/reference/install.md explains the variables.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/jitdump
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
# It prints the manual pages and the completion, so a cross build needs one that runs here.
RUN_JITDUMP ?= $(BUILD)/bin/jitdump

INSTALL_VARIABLES := BUILD VERSION RELEASE_DATE RUN_JITDUMP DESTDIR PREFIX BINDIR LIBDIR \
    INCLUDEDIR DATADIR MANDIR DOCDIR BASH_COMPLETION_DIR ZSH_COMPLETION_DIR
quoted = '$(subst ','\'',$(1))'

.PHONY: install uninstall dist deb test-packaging
install uninstall: all
	@$(foreach name,$(INSTALL_VARIABLES),$(name)=$(call quoted,$($(name)))) \
	    packaging/install $@ $(PRODUCTS)

# The files that git tracks, as they are now. The same files always give the same bytes.
dist:
	@mkdir -p $(BUILD)
	git ls-files -z --error-unmatch . >$(BUILD)/dist-files
	tar --create --file $(BUILD)/jitdump-$(VERSION).tar.gz --use-compress-program 'gzip -9n' \
	    --transform 's,^,jitdump-$(VERSION)/,S' --owner 0 --group 0 --numeric-owner \
	    --mode u+w,go-w,a+rX --mtime '$(RELEASE_DATE) UTC' --null --files-from $(BUILD)/dist-files

deb:
	MAKE='$(MAKE)' packaging/make-deb $(BUILD) $(VERSION) $(RELEASE_DATE)

test-packaging:
	$(PYTEST) tests/packaging
