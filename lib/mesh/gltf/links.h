/* The files that a written model refers to. */
#ifndef NMTI_MESH_GLTF_LINKS_H
#define NMTI_MESH_GLTF_LINKS_H

#include "base/output.h"
#include "mesh/gltf/json.h"

typedef struct nmti_links {
    nmti_model *model;
    const char *output; /* NULL for standard output, where nothing can lie beside the model */
    bool binary;        /* the output is .glb */
    json_t *taken;      /* as keys: the URIs that a new file must not have */
    size_t linked_images;
} nmti_links;

/* Makes each URI right for the output, writes replaced images, and embeds the images that the
 * model asks for, or all of them in a pipe. */
bool nmti_links_update(nmti_links *links);

/* Writes a file beside the output, named after it and `suffix`, and makes it `owner`'s "uri".
 * A file that exists is never given other content. */
bool nmti_links_add(nmti_links *links, json_t *owner, const char *suffix, const char *extension,
                    nmti_bytes content);

#endif
