/* The table of engines. docs/engines.md gives the source for each row. */
#include "base/text.h"
#include "nmt.h"

/* clang-format off */
#define E(name) NMT_ENCODING_##name
#define SQUARE(side) (1u << NMT_BLOCK_##side##X##side)
#define U8 (1u << NMT_U8)
#define FLOATS (1u << NMT_F16 | 1u << NMT_F32)

/* An engine that lists a container, and does not say which codecs it may hold. */
static const nmt_engine_texture any_dds[] = {{.container = "dds"}, {0}};

static const nmt_engine_texture gltf[] = {
    {"ktx2", NMT_CODEC_UASTC, {E(RGB)}, .whole_blocks = true},
    {0},
};

static const nmt_engine_texture unity[] = {
    {"dds",  NMT_CODEC_BC5,  {E(RG)},  .whole_blocks = true},
    {"dds",  NMT_CODEC_BC3,  {E(AG)},  .whole_blocks = true},
    {"dds",  NMT_CODEC_BC7,  {E(RGB)}, .whole_blocks = true, .upside_down = true},
    {"dds",  NMT_CODEC_BC4,  .whole_blocks = true},
    {"dds",  NMT_CODEC_RAW,  {E(RGB), E(RG), E(AG)}, .samples = U8 | FLOATS},
    {"ktx",  NMT_CODEC_ASTC, {E(RGB), E(AG)}, .whole_blocks = true,
     .blocks = SQUARE(4) | SQUARE(5) | SQUARE(6) | SQUARE(8)},
    {"ktx",  NMT_CODEC_BC5,  {E(RG)},  .whole_blocks = true},
    {"ktx",  NMT_CODEC_BC3,  {E(AG)},  .whole_blocks = true},
    {"ktx",  NMT_CODEC_BC7,  {E(RGB)}, .whole_blocks = true},
    {"ktx",  NMT_CODEC_BC4,  .whole_blocks = true},
    {"ktx",  NMT_CODEC_RAW,  {E(RGB), E(RG), E(AG)}, .samples = U8},
    {"astc", NMT_CODEC_ASTC, {E(RGB), E(AG)}, .whole_blocks = true,
     .blocks = SQUARE(4) | SQUARE(5) | SQUARE(6) | SQUARE(8)},
    {0},
};

static const nmt_engine_texture godot[] = {
    {"dds",  NMT_CODEC_BC5,   {E(RG)},  .whole_blocks = true},
    {"dds",  NMT_CODEC_BC7,   {E(RGB)}, .whole_blocks = true},
    {"dds",  NMT_CODEC_BC4,   .whole_blocks = true},
    {"dds",  NMT_CODEC_RAW,   {E(RGB), E(RG)}, .samples = U8 | FLOATS},
    {"ktx2", NMT_CODEC_BC5,   .encodings = {E(RG)}},
    {"ktx2", NMT_CODEC_UASTC, .encodings = {E(RGB)}},
    {"ktx2", NMT_CODEC_ASTC,  {E(RGB)}, .blocks = SQUARE(4) | SQUARE(8)},
    {"ktx2", NMT_CODEC_BC7,   .encodings = {E(RGB)}},
    {"ktx2", .codec = NMT_CODEC_BC4},
    {"ktx2", NMT_CODEC_RAW,   {E(RGB), E(RG)}, .samples = FLOATS},
    {"ktx",  NMT_CODEC_ASTC,  {E(RGB)}, .blocks = SQUARE(4) | SQUARE(8)},
    {"ktx",  NMT_CODEC_BC5,   .encodings = {E(RG)}},
    {"ktx",  NMT_CODEC_BC7,   .encodings = {E(RGB)}},
    {"ktx",  .codec = NMT_CODEC_BC4},
    {"ktx",  NMT_CODEC_RAW,   {E(RGB), E(RG)}, .samples = U8 | FLOATS},
    {0},
};

static const nmt_engine_texture threejs[] = {
    {"ktx2", NMT_CODEC_UASTC, {E(RGB)}, .whole_blocks = true},
    {"ktx2", NMT_CODEC_ASTC,  {E(RGB)}, .blocks = SQUARE(4) | SQUARE(6)},
    {"ktx2", NMT_CODEC_BC5,   {E(RG)},  .whole_blocks = true},
    {"ktx2", NMT_CODEC_BC7,   {E(RGB)}, .whole_blocks = true},
    {"ktx2", NMT_CODEC_BC4,   .whole_blocks = true},
    {"ktx2", NMT_CODEC_RAW,   .encodings = {E(RGB)}},
    {"ktx",  NMT_CODEC_ASTC,  .encodings = {E(RGB)}},
    {"ktx",  NMT_CODEC_BC5,   {E(RG)},  .whole_blocks = true},
    {"ktx",  NMT_CODEC_BC7,   {E(RGB)}, .whole_blocks = true},
    {"ktx",  NMT_CODEC_BC4,   .whole_blocks = true},
    {0},
};

static const nmt_engine_texture babylon[] = {
    {"ktx2", NMT_CODEC_UASTC, {E(RGB)}, .whole_blocks = true},
    {"ktx2", NMT_CODEC_RAW,   {E(RGB)}, .samples = U8},
    {"ktx",  NMT_CODEC_ASTC,  .encodings = {E(RGB)}},
    {"ktx",  NMT_CODEC_BC7,   {E(RGB)}, .whole_blocks = true},
    {"dds",  NMT_CODEC_RAW,   {E(RGB)}, .samples = U8 | FLOATS},
    {0},
};

static const nmt_engine_texture bevy[] = {
    {"ktx2", NMT_CODEC_BC5,   {E(RG)},  .whole_blocks = true},
    {"ktx2", NMT_CODEC_UASTC, {E(RGB)}, .whole_blocks = true},
    {"ktx2", NMT_CODEC_ASTC,  {E(RGB)}, .whole_blocks = true},
    {"ktx2", NMT_CODEC_BC7,   {E(RGB)}, .whole_blocks = true},
    {"ktx2", NMT_CODEC_BC4,   .whole_blocks = true},
    {"ktx2", NMT_CODEC_RAW,   .encodings = {E(RGB)}},
    {"dds",  NMT_CODEC_BC5,   {E(RG)},  .whole_blocks = true},
    {"dds",  NMT_CODEC_BC7,   {E(RGB)}, .whole_blocks = true},
    {"dds",  NMT_CODEC_BC4,   .whole_blocks = true},
    {"dds",  NMT_CODEC_RAW,   .encodings = {E(RGB)}},
    {0},
};

static const nmt_engine_texture filament[] = {
    {"ktx2", NMT_CODEC_UASTC, {E(RGB)}, .whole_blocks = true},
    {"ktx",  NMT_CODEC_ASTC,  .encodings = {E(RGB)}},
    {"ktx",  NMT_CODEC_BC7,   .encodings = {E(RGB)}},
    {"ktx",  .codec = NMT_CODEC_BC4},
    {0},
};

const nmt_engine nmt_engines[] = {
    {"gl",            NMT_GL, NMT_FRAME_AUTO,       NULL},
    {"dx",            NMT_DX, NMT_FRAME_AUTO,       NULL},
    {"gltf",          NMT_GL, NMT_FRAME_AUTO,       gltf},
    {"blender",       NMT_GL, NMT_FRAME_PIXEL,      NULL},
    {"unity",         NMT_GL, NMT_FRAME_PIXEL,      unity},
    {"unity-builtin", NMT_GL, NMT_FRAME_VERTEX,     unity},
    {"godot",         NMT_GL, NMT_FRAME_VERTEX,     godot},
    {"threejs",       NMT_GL, NMT_FRAME_NORMALIZED, threejs},
    {"babylon",       NMT_GL, NMT_FRAME_VERTEX,     babylon},
    {"bevy",          NMT_GL, NMT_FRAME_PIXEL,      bevy},
    {"filament",      NMT_GL, NMT_FRAME_PIXEL,      filament},
    {"maya",          NMT_GL, NMT_FRAME_AUTO,       NULL},
    {"unreal",        NMT_DX, NMT_FRAME_AUTO,       any_dds},
    {"source",        NMT_DX, NMT_FRAME_AUTO,       NULL},
    {"cryengine",     NMT_DX, NMT_FRAME_AUTO,       NULL},
    {"3dsmax",        NMT_DX, NMT_FRAME_AUTO,       NULL},
    {0},
};
/* clang-format on */

const nmt_engine *nmt_engine_find(const char *name)
{
    for (const nmt_engine *engine = nmt_engines; engine->name; engine++)
        if (nmti_equal_nocase(name, engine->name))
            return engine;
    return NULL;
}
