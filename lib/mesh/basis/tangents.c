#include "mesh/basis/tangents.h"

bool nmti_make_tangents(nmti_task *task, const nmti_geometry *geometry, nmt_tangents basis,
                        nmti_split *tangents)
{
    nmti_splitter splitter;
    if (!(basis == NMT_TANGENTS_LENGYEL ? nmti_lengyel_tangents(&splitter, task, geometry)
                                        : nmti_mikktspace_tangents(&splitter, task, geometry)) ||
        !nmti_splitter_flush(&splitter))
        return false;
    *tangents = nmti_splitter_end(&splitter);
    for (size_t v = 0; v < geometry->vertex_count; v++)
        if (tangents->values[v].w == 0)
            tangents->values[v] = nmti_any_tangent(geometry->normals[v], NMTI_DEFAULT_SIGN);
    return basis != NMT_TANGENTS_SEAMLESS || nmti_smooth_seams(task, geometry, tangents);
}
