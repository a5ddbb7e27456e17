/* The colours and factors of FBX's own materials, and of those of 3ds Max and Maya. */
#include "mesh/import/fbx/scene.h"

#define MAX_PHYSICAL "3dsMax|Parameters|" /* also its OpenPBR material */
#define MAX_PBR "3dsMax|main|"            /* also its glTF material */
#define TOP_SHININESS 100.0

/* A value, and the number by which it is multiplied. */
typedef struct source {
    const char *value, *factor;
} source;

/* In each list, the first that the material has counts. */
static const source colours[] = {{MAX_PHYSICAL "base_color", MAX_PHYSICAL "base_weight"},
                                 {MAX_PBR "baseColor", NULL},
                                 {MAX_PBR "basecolor", NULL},
                                 {"Maya|baseColor", "Maya|base"},
                                 {"Maya|base_color", NULL},
                                 {"DiffuseColor", "DiffuseFactor"},
                                 {"Diffuse", NULL},
                                 {NULL, NULL}};
static const source emissions[] = {{MAX_PHYSICAL "emit_color", MAX_PHYSICAL "emission"},
                                   {MAX_PHYSICAL "emission_color", MAX_PHYSICAL "emission_weight"},
                                   {MAX_PBR "emit_color", NULL},
                                   {MAX_PBR "emissionColor", NULL},
                                   {"Maya|emissionColor", "Maya|emission"},
                                   {"Maya|emissive", "Maya|emissive_intensity"},
                                   {"EmissiveColor", "EmissiveFactor"},
                                   {NULL, NULL}};
static const source metals[] = {{MAX_PHYSICAL "metalness", NULL},
                                {MAX_PHYSICAL "base_metalness", NULL},
                                {MAX_PBR "metalness", NULL},
                                {"Maya|metalness", NULL},
                                {"Maya|baseMetalness", NULL},
                                {"Maya|metallic", NULL},
                                {NULL, NULL}};
static const source roughnesses[] = {{MAX_PHYSICAL "roughness", NULL},
                                     {MAX_PHYSICAL "specular_roughness", NULL},
                                     {MAX_PBR "roughness", NULL},
                                     {MAX_PBR "glossiness", NULL},
                                     {"Maya|specularRoughness", NULL},
                                     {"Maya|roughness", NULL},
                                     {NULL, NULL}};

/* Leaves the values alone if the material states none. */
static bool read_first(const nmti_fbx_object *material, const source *list, float *values,
                       size_t count)
{
    for (; list->value; list++) {
        const nmti_fbx_record *property = nmti_fbx_property(material, list->value);
        if (isnan(nmti_fbx_number(property, NMTI_FBX_FIRST_VALUE + count - 1, NAN)))
            continue;
        double factor = list->factor ? nmti_fbx_scalar(material, list->factor, 1) : 1;
        for (size_t i = 0; i < count; i++)
            values[i] = (float)(factor * nmti_fbx_number(property, NMTI_FBX_FIRST_VALUE + i, 0));
        return true;
    }
    return false;
}

/* Exporters disagree on transparency, but most of them also state the opacity. */
static float opacity_of(const nmti_fbx_object *material)
{
    float clear[3] = {0};
    read_first(material, (const source[]){{"TransparentColor", "TransparencyFactor"}, {NULL, NULL}},
               clear, 3);
    return (float)nmti_fbx_scalar(material, "Opacity", 1 - (clear[0] + clear[1] + clear[2]) / 3);
}

static void read_factors(const nmti_fbx_scene *scene, const nmti_fbx_object *object,
                         nmti_material *material)
{
    read_first(object, colours, material->colour, 3);
    read_first(object, emissions, material->emissive, 3);
    material->colour[3] = opacity_of(object);
    material->double_sided = nmti_fbx_scalar(object, MAX_PBR "DoubleSided", 0) != 0;
    /* Blender exports its metalness under this name. */
    if (scene->base.from_blender)
        material->metallic = (float)nmti_fbx_number(
            nmti_fbx_own_property(object, "ReflectionFactor"), NMTI_FBX_FIRST_VALUE, -1);
    read_first(object, metals, &material->metallic, 1);
    if (read_first(object, roughnesses, &material->roughness, 1)) {
        if (nmti_fbx_is_glossy(object))
            material->roughness = 1 - material->roughness;
        return;
    }
    /* The file's defaults may be those of a Phong material. */
    nmti_bytes model = nmti_fbx_text(nmti_fbx_child(object->record, "ShadingModel"), 0);
    if (nmti_fbx_equal(model, "lambert") || nmti_fbx_equal(model, "Lambert"))
        return;
    double shininess =
        nmti_fbx_scalar(object, "ShininessExponent", nmti_fbx_scalar(object, "Shininess", -1));
    if (shininess >= 0)
        material->roughness = (float)fmax(1 - sqrt(shininess / TOP_SHININESS), 0);
    material->is_phong = material->metallic < 0 && shininess > 0;
}

unsigned nmti_fbx_material(nmti_fbx_scene *scene, const nmti_fbx_object *object,
                           const nmti_fbx_object *geometry)
{
    nmti_assimp_scene *base = &scene->base;
    size_t *made = &scene->states[object ? object->index : 0].material;
    if (*made)
        return (unsigned)*made - 1;
    base->materials = nmti_reserve(scene->task, base->materials, &scene->material_capacity,
                                   base->material_count + 1, sizeof *base->materials);
    if (!base->materials)
        return 0;
    nmti_material *material = &base->materials[base->material_count];
    *material = nmti_default_material(object ? nmti_fbx_string(scene->task, object->name)
                                             : "DefaultMaterial");
    if (object) {
        read_factors(scene, object, material);
        nmti_fbx_read_textures(scene, object, geometry, material);
    } else {
        material->colour[0] = material->colour[1] = material->colour[2] = 0.8f;
    }
    *made = ++base->material_count;
    return (unsigned)*made - 1;
}
