/* The steps that turn a level's stream into the texels that a texture stores. */
#ifndef NMTI_IMAGE_TEXTURE_ENCODE_LEVEL_H
#define NMTI_IMAGE_TEXTURE_ENCODE_LEVEL_H

#include "image/texture/writer.h"

/* Afterwards a band has rows of raw texels; or, for blocks, its `handoff` has all of them. */
bool nmti_stream_to_texels(nmti_stream *stream, nmti_texture_writer *writer);

#endif
