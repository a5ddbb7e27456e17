/* The statements of an OBJ file, read in parallel into flat arrays. */
#ifndef NMTI_MESH_IMPORT_OBJ_PARSE_H
#define NMTI_MESH_IMPORT_OBJ_PARSE_H

#include "base/vector.h"
#include "mesh/import/text.h"

/* Counted from 1 and in range; 0 where there is no UV or normal. */
typedef struct nmti_obj_corner {
    uint32_t position, uv, normal;
} nmti_obj_corner;

typedef enum nmti_obj_statement {
    NMTI_OBJ_POSITION,
    NMTI_OBJ_UV,
    NMTI_OBJ_NORMAL,
    NMTI_OBJ_FACE,
    NMTI_OBJ_LINE,
    NMTI_OBJ_POINT,
    NMTI_OBJ_OBJECT,
    NMTI_OBJ_GROUP,
    NMTI_OBJ_SMOOTHING,
    NMTI_OBJ_MATERIAL,
    NMTI_OBJ_LIBRARY,
    NMTI_OBJ_FREE_FORM,
    NMTI_OBJ_IGNORED,
    NMTI_OBJ_UNKNOWN,
} nmti_obj_statement;

/* A statement that governs the elements after it. */
typedef struct nmti_obj_setting {
    nmti_obj_statement statement;
    size_t first_element;
    const char *argument; /* up to the end of its line */
} nmti_obj_setting;

typedef struct nmti_obj {
    size_t position_count, uv_count, normal_count;
    nmti_vec3 *positions, *normals; /* item 0 of these arrays is zero, and the file's follow */
    nmti_vec2 *uvs;
    nmti_vec4 *colours; /* NULL if no position has one */

    size_t element_count;     /* faces, lines and points */
    uint8_t *topologies;      /* the nmti_topology of each */
    uint32_t *element_starts; /* into `corners`, with one more for the end */
    nmti_obj_corner *corners;

    nmti_obj_setting *settings;
    size_t setting_count;
} nmti_obj;

/* Of the line whose first word is at `word`. */
nmti_obj_statement nmti_obj_statement_at(const char *word);

bool nmti_obj_parse(nmti_task *task, nmti_text text, nmti_obj *obj);

#endif
