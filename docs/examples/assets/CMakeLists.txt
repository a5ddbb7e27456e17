cmake_minimum_required(VERSION 3.20)
project(assets NONE)
find_package(nmtools REQUIRED)

nmt_add_asset(TOOL normalmap-convert INPUT source/bricks.png OUTPUT out/bricks.dds
              OPTIONS --fix --to unity)
nmt_add_asset(TOOL height-to-normal INPUT source/floor_height.png OUTPUT out/floor_normal.png
              OPTIONS --to unity --scale 4)
nmt_add_asset(TOOL bake-tangents INPUT source/crate.obj OUTPUT out/crate.glb)
nmt_add_asset(TOOL normalmap-convert INPUT source/crate_normal.png OUTPUT out/crate_object.png
              OPTIONS --mesh source/crate.obj --to-space object)

add_custom_target(assets ALL
                  DEPENDS out/bricks.dds out/floor_normal.png out/crate.glb out/crate_object.png)

nmt_add_check(INPUTS source OUTPUT checked OPTIONS --strict)
add_custom_target(check DEPENDS checked)
