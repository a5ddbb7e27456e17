/* Whether an engine loads a GPU texture, by the table of engines. `engine` may be NULL. */
#ifndef NMTI_PIPELINE_ENGINE_TEXTURES_H
#define NMTI_PIPELINE_ENGINE_TEXTURES_H

#include "image/texture/texture.h"

/* The engine's row for this codec in this format. NULL if it has none, or if nothing is known. */
const nmt_engine_texture *nmti_engine_texture(const nmt_engine *engine,
                                              const nmti_image_format *format, nmt_codec codec);

/* The first codec for normal maps that the engine loads from this format, or AUTO. `encoding` may
 * be AUTO. */
nmt_codec nmti_engine_codec(const nmt_engine *engine, const nmti_image_format *format,
                            nmt_encoding encoding);

/* Whether it loads these texels, and reads this encoding from them. `encoding` is AUTO for an image
 * that is no normal map. The image's size does not count. */
bool nmti_engine_loads(const nmt_engine *engine, const nmti_image_format *format,
                       const nmti_texel_format *texels, nmt_encoding encoding);

/* Whether the image's sides suit it. */
bool nmti_engine_takes_size(const nmt_engine *engine, const nmti_image_format *format,
                            const nmti_texture *texture);

/* NMT_ERR_ARGUMENT, saying what the engine takes instead, unless both of those hold. */
bool nmti_engine_require(nmti_task *task, const nmt_engine *engine, const nmti_image_format *format,
                         const nmti_texture *texture, nmt_encoding encoding);

#endif
