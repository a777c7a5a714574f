TEST_PROGRAMS += $(BUILD)/tests/images/write_image

$(BUILD)/tests/images/write_image: $(BUILD)/obj/tests/images/write_image.o $(CORE_ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) $^ $(CORE_LIBS) $(LDLIBS) -o $@
