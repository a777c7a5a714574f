ifneq ($(JDK_INCLUDE),)
TEST_PROGRAMS += $(BUILD)/tests/jvm/other_jvm.so
endif

$(BUILD)/obj/tests/jvm/other_jvm.o: MODULE_CPPFLAGS += $(JDK_CPPFLAGS)
$(BUILD)/obj/tests/jvm/other_jvm.o: MODULE_CFLAGS += -fPIC

$(BUILD)/tests/jvm/other_jvm.so: $(BUILD)/obj/tests/jvm/other_jvm.o
	@mkdir -p $(@D)
	$(LINK) -shared $^ -ldl $(LDLIBS) -o $@

tidy/tests/jvm/other_jvm.c: TIDY_FLAGS += $(JDK_CPPFLAGS)
