# `make check-dumps` uses jitdump on this project as docs/ci.md tells others to use it on theirs.
.PHONY: check-dumps
check-dumps: all
	tests/dump/check-dumps $(BUILD)
