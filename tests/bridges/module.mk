# The collector is preloaded into these, so they have no sanitizer.
GDB_JIT := $(BUILD)/tests/bridges/gdb_jit
GDB_INTERFACE := $(BUILD)/tests/bridges/libgdb_interface.so
TEST_PROGRAMS += $(GDB_JIT) $(GDB_INTERFACE)

$(GDB_JIT) $(GDB_INTERFACE): SANITIZE_FLAGS :=
$(GDB_JIT): tests/bridges/gdb_jit.c tests/bridges/gdb_interface.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $^ -ldl -o $@

$(GDB_INTERFACE): tests/bridges/gdb_interface.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fPIC -shared $^ -o $@
