#include "mesh/import/import.h"

#include "base/path.h"
#include "base/text.h"
#include "mesh/files.h"
#include "mesh/import/assimp.h"
#include "mesh/import/obj.h"

bool nmti_can_import(const char *path)
{
    const char *extension = nmti_path_extension(path);
    return nmti_equal_nocase(extension, "obj") || nmti_assimp_reads_extension(extension);
}

bool nmti_model_import(nmti_model *model, nmti_input file, const nmti_model_opts *opts)
{
    nmti_document doc;
    nmti_text text;
    if (file.bytes.size == 0)
        return nmti_fail(model->task, nmti_can_import(model->path) ? NMT_ERR_INPUT : NMT_ERR_KIND,
                         "is empty; export the model again");
    if (!nmti_document_begin(&doc, model, opts) || !nmti_text_decode(doc.task, file.bytes, &text))
        return false;
    if (nmti_obj_recognise(doc.task, text, model->path))
        return nmti_obj_import(&doc, text);
    /* Assimp cannot read UTF-16 and byte order marks. */
    nmti_bytes content = {(const uint8_t *)text.begin, (size_t)(text.end - text.begin)};
    return nmti_running(doc.task) && nmti_assimp_import(&doc, content);
}

const nmti_source_file *nmti_model_source_textures(nmti_model *model, size_t *count)
{
    size_t listed = nmti_gltf_count(model, NMTI_SOURCE_TEXTURES);
    nmti_source_file *files = nmti_alloc(model->task, listed, sizeof *files);
    *count = 0;
    for (size_t i = 0; files && i < listed; i++) {
        json_t *entry = nmti_gltf_item(model, NMTI_SOURCE_TEXTURES, i);
        const char *uri = json_string_value(json_object_get(entry, "uri"));
        const char *path = model->imported ? nmti_find_file(model->task, model->path, uri) : NULL;
        if (path)
            files[(*count)++] =
                (nmti_source_file){path, (nmt_role)nmti_gltf_size(entry, "role", 0)};
    }
    return nmti_running(model->task) ? files : NULL;
}
