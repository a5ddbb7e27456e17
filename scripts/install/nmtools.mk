# GNU Make rules for an asset tree. Set NMT_SOURCE and NMT_OUT, list the outputs, and include this:
#
#   $(NMT_OUT)/NAME.png, .dds, .ktx2, ...   from the image NAME.*           normalmap-convert
#   $(NMT_OUT)/NAME_normal.png, ...         from the image NAME_height.*    height-to-normal
#   $(NMT_OUT)/NAME.glb, .gltf              from the model NAME.*           bake-tangents
#   $(NMT_OUT)/FILE.checked                 if FILE passes                  normalmap-check
#   $(NMT_OUT)/checked                      if all of NMT_SOURCE passes     normalmap-check
#   $(NMT_OUT)/cooked                       all of NMT_SOURCE, into NMT_OUT cook-assets
#
# Each tool's options are a variable, which may be set for one target.

NMT_SOURCE ?= source
NMT_OUT ?= out
NMT_CONVERT_FLAGS ?=
NMT_HEIGHT_FLAGS ?=
NMT_TANGENTS_FLAGS ?=
NMT_CHECK_FLAGS ?=
NMT_COOK_FLAGS ?=

nmt_images := png tif tiff exr tga bmp webp jpg jpeg dds ktx2 ktx astc
nmt_models := glb gltf fbx obj dae ply
nmt_makefile := $(firstword $(MAKEFILE_LIST))
nmt_goal := $(.DEFAULT_GOAL)
nmt_quote = '$(subst ','\'',$(1))'
nmt_find = $(shell find $(call nmt_quote,$(1)) $(2) 2>/dev/null | sed 's/[[ *?:]/\\&/g')

# A map made from heights has the convention of the other maps, unless it is given its own.
nmt_space := $() $()
nmt_to = $(filter --to=%,$(subst --to$(nmt_space),--to=,$(strip $(1))))
nmt_height_flags = $(NMT_HEIGHT_FLAGS) \
    $(if $(call nmt_to,$(NMT_HEIGHT_FLAGS)),,$(call nmt_to,$(NMT_CONVERT_FLAGS)))

# A model takes its textures in, so that the output tree stands alone.
nmt_tangents_flags = $(NMT_TANGENTS_FLAGS) $(filter-out $(NMT_TANGENTS_FLAGS),--embed)

# A recipe for rules of your own: $(call nmt_run,TOOL,OPTIONS)
nmt_run = $(1) $(2) -o $(call nmt_quote,$@) --depfile $(call nmt_quote,$@.d) -- $(call nmt_quote,$<)

# Make takes brackets in a name for a wildcard, and so may find r1.png for r[1].png.
nmt_guard = $(if $(findstring $*,$<),,$(error Make takes $< for the source of $@; rename one of them))

# Outputs depend on your Makefile too, since it holds their options.
define nmt_rule
$$(NMT_OUT)/%$(1): $$(NMT_SOURCE)/%$(2) $$(nmt_makefile)
	$$(nmt_guard)$$(call nmt_run,$(3),$$($(4)))

endef

nmt_image_rules = $(foreach to,$(nmt_images),$(foreach from,$(nmt_images), \
    $(call nmt_rule,$(1).$(to),$(2).$(from),$(3),$(4))))

# Make prefers the longest pattern, then the first. So an artist's normal map wins over its heights.
$(eval $(call nmt_image_rules,_normal,_normal,normalmap-convert,NMT_CONVERT_FLAGS))
$(eval $(call nmt_image_rules,_normal,_height,height-to-normal,nmt_height_flags))
$(eval $(call nmt_image_rules,,,normalmap-convert,NMT_CONVERT_FLAGS))
$(eval $(foreach to,glb gltf,$(foreach from,$(nmt_models), \
    $(call nmt_rule,.$(to),.$(from),bake-tangents,nmt_tangents_flags))))

# The depfile of a check, or of a cooked folder, names itself as the target, so it is the stamp.
nmt_stamp = $(1) --depfile $(call nmt_quote,$@) -- $(call nmt_quote,$<) \
    && cp $(call nmt_quote,$@) $(call nmt_quote,$@.d) || { rm -f $(call nmt_quote,$@); exit 1; }
nmt_check = $(call nmt_stamp,normalmap-check $(NMT_CHECK_FLAGS))

$(NMT_OUT)/%.checked: $(NMT_SOURCE)/% $(nmt_makefile)
	$(nmt_guard)$(nmt_check)

# A folder's time changes when a file is added to it.
$(NMT_OUT)/checked: $(NMT_SOURCE) $(call nmt_find,$(NMT_SOURCE),-type d) $(nmt_makefile)
	$(nmt_check)

$(NMT_OUT)/cooked: $(NMT_SOURCE) $(nmt_makefile)
	$(call nmt_stamp,cook-assets $(NMT_COOK_FLAGS) -o $(call nmt_quote,$(NMT_OUT)/))

-include $(call nmt_find,$(NMT_OUT),-name '*.d')
.DEFAULT_GOAL := $(nmt_goal)
