NMT_SOURCE := source
NMT_OUT := out
NMT_CONVERT_FLAGS := --fix --to unity
NMT_CHECK_FLAGS := --strict

all: out/bricks.dds out/floor_normal.png out/crate.glb out/crate_object.png

.PHONY: all check
check: out/checked

out/floor_normal.png: NMT_HEIGHT_FLAGS += --scale 4

# A rule of your own. Its depfile lists the mesh and all that the mesh reads.
out/crate_object.png: source/crate_normal.png
	$(call nmt_run,normalmap-convert,--mesh source/crate.obj --to-space object)

include $(shell pkg-config --variable=makerules nmt)
