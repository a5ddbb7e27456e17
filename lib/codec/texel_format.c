#include "codec/texel_format.h"

#define CODE NMTI_FOURCC

/* clang-format off */
#define R(bits)    {{0, bits}}
#define RG(bits)   {{0, bits}, {bits, bits}}
#define RGB(bits)  {{0, bits}, {bits, bits}, {2 * (bits), bits}}
#define RGBA(bits) {{0, bits}, {bits, bits}, {2 * (bits), bits}, {3 * (bits), bits}}
#define ALPHA_THEN_COLOUR {{64, 64}, {64, 64}, {64, 64}, {0, 64}}
#define WHOLE(bits) {{0, bits}, {0, bits}, {0, bits}, {0, bits}}

/* A format without a FourCC is listed by its Direct3D 9 number. */
static const nmti_texel_format formats[] = {
    {"BC1", NMTI_BC1, 8, false, WHOLE(64), {CODE('D', 'X', 'T', '1')}, {71, 72, 70}, {133, 134}},
    {"BC1", NMTI_BC1, 8, false, {{0, 64}, {0, 64}, {0, 64}}, {0}, {0}, {131, 132}},
    {"BC2", NMTI_BC2, 16, false, ALPHA_THEN_COLOUR,
     {CODE('D', 'X', 'T', '3'), CODE('D', 'X', 'T', '2')}, {74, 75, 73}, {135, 136}},
    {"BC3", NMTI_BC3, 16, false, ALPHA_THEN_COLOUR,
     {CODE('D', 'X', 'T', '5'), CODE('D', 'X', 'T', '4')}, {77, 78, 76}, {137, 138}},
    {"BC4", NMTI_BC4, 8, false, R(64),
     {CODE('A', 'T', 'I', '1'), CODE('B', 'C', '4', 'U')}, {80, 79}, {139}},
    {"signed BC4", NMTI_BC4, 8, true, R(64), {CODE('B', 'C', '4', 'S')}, {81}, {140}},
    {"BC5", NMTI_BC5, 16, false, RG(64),
     {CODE('A', 'T', 'I', '2'), CODE('B', 'C', '5', 'U')}, {83, 82}, {141}},
    {"signed BC5", NMTI_BC5, 16, true, RG(64), {CODE('B', 'C', '5', 'S')}, {84}, {142}},
    {"BC7", NMTI_BC7, 16, false, WHOLE(128), {0}, {98, 99, 97}, {145, 146}},

    {"R8",            NMTI_INTEGERS, 1, false, R(8),     {0},   {61, 60},     {9, 15}},
    {"signed R8",     NMTI_INTEGERS, 1, true,  R(8),     {0},   {63},         {10}},
    {"RG8",           NMTI_INTEGERS, 2, false, RG(8),    {0},   {49, 48},     {16, 22}},
    {"signed RG8",    NMTI_INTEGERS, 2, true,  RG(8),    {117}, {51},         {17}},
    {"RGB8",          NMTI_INTEGERS, 3, false, RGB(8),   {0},   {0},          {23, 29}},
    {"RGBA8",         NMTI_INTEGERS, 4, false, RGBA(8),  {0},   {28, 29, 27}, {37, 43}},
    {"signed RGBA8",  NMTI_INTEGERS, 4, true,  RGBA(8),  {0},   {31},         {38}},
    {"R16",           NMTI_INTEGERS, 2, false, R(16),    {0},   {56},         {70}},
    {"signed R16",    NMTI_INTEGERS, 2, true,  R(16),    {0},   {58},         {71}},
    {"RG16",          NMTI_INTEGERS, 4, false, RG(16),   {0},   {35},         {77}},
    {"signed RG16",   NMTI_INTEGERS, 4, true,  RG(16),   {0},   {37},         {78}},
    {"RGB16",         NMTI_INTEGERS, 6, false, RGB(16),  {0},   {0},          {84}},
    {"RGBA16",        NMTI_INTEGERS, 8, false, RGBA(16), {36},  {11},         {91}},
    {"signed RGBA16", NMTI_INTEGERS, 8, true,  RGBA(16), {110}, {13},         {92}},
    {"half R",        NMTI_FLOATS,   2, true,  R(16),    {111}, {54},         {76}},
    {"half RG",       NMTI_FLOATS,   4, true,  RG(16),   {112}, {34},         {83}},
    {"half RGBA",     NMTI_FLOATS,   8, true,  RGBA(16), {113}, {10},         {97}},
    {"float R",       NMTI_FLOATS,   4, true,  R(32),    {114}, {41},         {100}},
    {"float RG",      NMTI_FLOATS,   8, true,  RG(32),   {115}, {16},         {103}},
    {"float RGB",     NMTI_FLOATS,  12, true,  RGB(32),  {0},   {6},          {106}},
    {"float RGBA",    NMTI_FLOATS,  16, true,  RGBA(32), {116}, {2},          {109}},

    {"BGRA8", NMTI_INTEGERS, 4, false, {{16, 8}, {8, 8}, {0, 8}, {24, 8}}, {0}, {87, 91, 90},
     {44, 50}},
    {"BGRX8", NMTI_INTEGERS, 4, false, {{16, 8}, {8, 8}, {0, 8}}, {0}, {88, 93, 92}, {0}},
    {"RGB10A2", NMTI_INTEGERS, 4, false, {{0, 10}, {10, 10}, {20, 10}, {30, 2}}, {0}, {24}, {64}},
    {"B5G6R5", NMTI_INTEGERS, 2, false, {{11, 5}, {5, 6}, {0, 5}}, {0}, {85}, {4}},
    {"BGR5A1", NMTI_INTEGERS, 2, false, {{10, 5}, {5, 5}, {0, 5}, {15, 1}}, {0}, {86}, {8}},
    {"BGRA4", NMTI_INTEGERS, 2, false, {{8, 4}, {4, 4}, {0, 4}, {12, 4}}, {0}, {115}, {0}},
    {"A8", NMTI_INTEGERS, 1, false, R(8), {0}, {65}, {0}},
};
/* clang-format on */

static const nmti_texel_format *find(size_t list_offset, size_t list_length, uint32_t code)
{
    for (size_t i = 0; code && i < NMTI_COUNT(formats); i++) {
        const uint32_t *list = (const uint32_t *)((const char *)&formats[i] + list_offset);
        for (size_t k = 0; k < list_length; k++)
            if (list[k] == code)
                return &formats[i];
    }
    return NULL;
}

#define FIND_IN(list, code) find(offsetof(nmti_texel_format, list), NMTI_COUNT(formats->list), code)

const nmti_texel_format *nmti_texels_of_fourcc(uint32_t code)
{
    return FIND_IN(fourcc, code);
}

const nmti_texel_format *nmti_texels_of_dxgi(uint32_t code)
{
    return FIND_IN(dxgi, code);
}

const nmti_texel_format *nmti_texels_of_vulkan(uint32_t code)
{
    return FIND_IN(vulkan, code);
}

const nmti_texel_format *nmti_texels_of_codec(nmt_codec codec, nmt_sample type)
{
    static const uint32_t dxgi_of_blocks[] = {
        [NMT_CODEC_BC5] = 83, [NMT_CODEC_BC5_SIGNED] = 84, [NMT_CODEC_BC3] = 77};
    static const uint32_t dxgi_of_rgba[] = {
        [NMT_U8] = 28, [NMT_U16] = 11, [NMT_F16] = 10, [NMT_F32] = 2};
    return nmti_texels_of_dxgi(codec == NMT_CODEC_RAW ? dxgi_of_rgba[type] : dxgi_of_blocks[codec]);
}

nmt_sample nmti_texels_sample_type(const nmti_texel_format *texels)
{
    if (texels->storage == NMTI_FLOATS)
        return texels->fields[0].bits == 16 ? NMT_F16 : NMT_F32;
    for (int c = 0; c < 4 && texels->storage == NMTI_INTEGERS; c++)
        if (texels->fields[c].bits > 8)
            return NMT_U16;
    return NMT_U8;
}
