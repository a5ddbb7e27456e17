# libastcenc is optional: ASTCENC= leaves it out. It is not linked, but loaded by this name when a
# file needs it.
ifeq ($(origin ASTCENC),undefined)
ASTCENC := $(shell objdump -p "$$($(CC) -print-file-name=libastcenc.so)" 2>/dev/null | \
                   awk '$$1 == "SONAME" { print $$2 }')
endif
ASTCENC_OBJECTS := $(BUILD)/obj/lib/codec/astc_library.o $(BUILD)/obj/lib/codec/astc_shim.o
$(ASTCENC_OBJECTS) tidy/lib/codec/astc_library.c tidy/lib/codec/astc_shim.cpp: \
    MODULE_DEFINES = $(if $(ASTCENC),-DNMTI_ASTCENC_SONAME='"$(ASTCENC)"')

# Recompiles them once the library has been installed or removed.
$(ASTCENC_OBJECTS): $(BUILD)/obj/astcenc$(ASTCENC).stamp
$(BUILD)/obj/astcenc$(ASTCENC).stamp:
	@mkdir -p $(@D) && rm -f $(@D)/astcenc*.stamp && touch $@
