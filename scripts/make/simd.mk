# Tests of lib/base/simd.h: on this machine's CPU targets, and on Arm and Wasm.
.PHONY: test-simd test-simd-cross test-simd-neon test-simd-wasm

SIMD_TEST := tests/simd/test_simd.c
SIMD_HEADERS := lib/base/cpu.h $(wildcard lib/base/simd*.h)

test-unit: test-simd

test-simd: $(CPU_TARGETS:%=$(BUILD)/tests/simd/%)
	@$(foreach test,$^,$(test) &&) true

$(CPU_TARGETS:%=$(BUILD)/tests/simd/%): $(BUILD)/tests/simd/%: $(SIMD_TEST) $(SIMD_HEADERS) Makefile
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(ALL_CFLAGS) $(CPU_FLAGS_$*) $(LDFLAGS) $< -lm -o $@

CROSS_CC_neon := clang --target=aarch64-linux-gnu
CROSS_CC_wasm := clang --target=wasm32-wasi -msimd128 -isystem tests/simd/wasi
CROSS_LINK_neon := -static -fuse-ld=lld
CROSS_RUN_neon := qemu-aarch64
CROSS_RUN_wasm := node --no-warnings --experimental-wasi-unstable-preview1 tests/simd/run_wasi.js
CROSS_CFLAGS = -std=c11 -O2 -Ilib $(filter -ffp-% -fno-%-math -fno-math-%,$(CODE_FLAGS)) \
               $(WARNINGS) $(C_WARNINGS) -Wno-pass-failed

test-simd-cross:
	@scripts/install-packages cross
	@$(MAKE) --no-print-directory test-simd-neon test-simd-wasm

define CROSS_RULES
test-simd-$(1): $$(BUILD)/cross/$(1)/test_simd $$(KERNELS:%.c=$$(BUILD)/cross/$(1)/%.o)
	@$$(CROSS_RUN_$(1)) $$<

$$(BUILD)/cross/$(1)/test_simd: $$(SIMD_TEST) $$(SIMD_HEADERS) scripts/make/simd.mk
	@mkdir -p $$(@D)
	$$(QUIET)$$(CROSS_CC_$(1)) $$(CROSS_CFLAGS) $$(CROSS_LINK_$(1)) $$< -lm -o $$@

$$(BUILD)/cross/$(1)/%.o: %.c scripts/make/simd.mk
	@mkdir -p $$(@D)
	$$(QUIET)$$(CROSS_CC_$(1)) $$(CROSS_CFLAGS) -MMD -MP -c $$< -o $$@
endef
$(foreach system,neon wasm,$(eval $(call CROSS_RULES,$(system))))

-include $(shell find $(BUILD)/cross -name '*.d' 2>/dev/null)
