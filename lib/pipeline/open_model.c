#include "pipeline/open_model.h"

#include "image/format.h"
#include "mesh/import/texture.h"
#include "pipeline/analysis.h"

bool nmti_is_model(nmti_bytes file, const char *path)
{
    return nmti_is_gltf(file) || (!nmti_format_of_content(file) && nmt_is_model_name(path));
}

static bool examine(nmti_picture *picture, nmt_encoding *encoding)
{
    nmti_verdict verdict;
    if (!nmti_analyze(picture, (nmti_analysis_opts){.hints = NMTI_HINTS_OF_NORMAL_MAP}, &verdict))
        return false;
    *encoding = verdict.kind == NMT_KIND_TANGENT ? verdict.encoding : NMT_ENCODING_AUTO;
    return true;
}

static bool stream_as_rgb(nmti_picture *picture, nmt_encoding encoding, nmt_sample type,
                          nmti_stream *stream)
{
    nmti_map map;
    bool ok = nmti_map_from_picture(&map, picture, encoding) &&
              nmti_map_encode(&map, NMT_ENCODING_RGB, type, true);
    *stream = map.stream;
    return ok;
}

nmti_model *nmti_read_model(nmti_task *task, nmti_input file, const char *path,
                            nmti_model_opts opts)
{
    static const nmti_texture_analyzer analyzer = {examine, stream_as_rgb};
    opts.analyzer = &analyzer;
    return nmti_model_from_input(task, file, path, &opts);
}

nmti_model *nmti_open_model(nmti_task *task, const char *path, nmti_model_opts opts)
{
    nmti_input file;
    return nmti_input_open(task, path, &file) ? nmti_read_model(task, file, path, opts) : NULL;
}
