SOURCES += $(filter-out images/guest/%,$(wildcard images/*/*.c))
ASSETS += $(BUILD)/images/guest/probe

# The probe is part of every guest image, so its bytes must not depend on the checkout's path or
# on the flags of this build.
PROBE_SOURCES := $(sort $(wildcard images/guest/*.c)) base/buf.c base/mem.c base/text.c

$(BUILD)/images/guest/probe: $(PROBE_SOURCES) $(wildcard images/guest/*.h base/*.h) | tools
	@echo "link    $@"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -Os -static -s -ffunction-sections \
		-Wl,--gc-sections,--build-id=none -o $@ $(PROBE_SOURCES) -lcrypto
