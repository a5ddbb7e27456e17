# FILES='a.c b.h' narrows the C checks.
FILES ?= $(shell find lib cmd tests scripts docs -name '*.[ch]' -o -name '*.cpp')
SHELL_SCRIPTS = $(shell grep -rlE '^\#!.*\b(ba)?sh$$' .ci docs scripts tests)

.PHONY: format lint lint-format lint-shell lint-python

format:
	@clang-format -i $(FILES)

lint: lint-format lint-shell lint-python $(addprefix tidy/,$(filter %.c %.cpp,$(FILES)))

lint-format:
	@clang-format --dry-run --Werror $(FILES)

lint-shell:
	@shellcheck $(SHELL_SCRIPTS)

lint-python:
	@$(if $(shell find scripts -name '*.py'),$(PYTHON) -m mypy --strict --cache-dir $(BUILD)/mypy scripts)

tidy/%:
	@clang-tidy --quiet $* -- $(if $(filter %.cpp,$*),-std=c++17,-std=c11) $(COMMON_FLAGS) -Itests \
	    -DFUZZED='"obj"' -fno-caret-diagnostics -w
