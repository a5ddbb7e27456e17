#include "mesh/import/import.h"

#include "base/path.h"
#include "base/text.h"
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
