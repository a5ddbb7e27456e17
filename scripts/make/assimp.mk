# The import tests against other versions of Assimp, which micromamba installs from conda-forge.
# Only the importer is compiled again for each.
ASSIMP_VERSIONS ?= 5.4 6.0
MICROMAMBA ?= micromamba
IMPORT_SOURCES := $(filter lib/mesh/import/%,$(LIB_SOURCES))

.PHONY: test-assimp $(ASSIMP_VERSIONS:%=test-assimp-%)

test-assimp:
ifeq ($(shell command -v $(MICROMAMBA)),)
	@echo 'Skipped: the tests against Assimp $(ASSIMP_VERSIONS) need micromamba.'
else
	@scripts/install-packages build test
	@$(foreach version,$(ASSIMP_VERSIONS),$(MAKE) --no-print-directory test-assimp-$(version) &&) true
endif

# $(1) is a version, and $(2) its folder.
define ASSIMP_RULES
$(2)/prefix/lib/libassimp.so:
	$$(MICROMAMBA) create --quiet --yes --prefix $$(abspath $(2)/prefix) \
	    --override-channels --channel conda-forge assimp=$(1)

$(2)/obj/%.o: %.c Makefile | $(2)/prefix/lib/libassimp.so packages-present
	@mkdir -p $$(@D)
	$$(QUIET)$$(CC) -isystem $(2)/prefix/include $$(ALL_CFLAGS) \
	    -DNMTI_ASSIMP_SONAME='"libassimp.so"' -MMD -MP -c $$< -o $$@

$(2)/bin/%: $$(BUILD)/obj/cmd/%.o $$(IMPORT_SOURCES:%.c=$(2)/obj/%.o) $$(CLI_OBJECTS) $$(INTERNAL_LIB)
	@mkdir -p $$(@D)
	$$(QUIET)$$(LINK) $$^ $$(LIBS) -Wl,-rpath,$$(abspath $(2)/prefix/lib) -o $$@

test-assimp-$(1): $$(TOOL_NAMES:%=$(2)/bin/%)
	NMT_BUILD=$$(abspath $(2)) $$(RUN_PYTEST) tests/e2e/test_import_*.py

-include $$(wildcard $$(IMPORT_SOURCES:%.c=$(2)/obj/%.d))
endef
$(foreach version,$(ASSIMP_VERSIONS),$(eval $(call ASSIMP_RULES,$(version),$(BUILD)/assimp-$(version))))
