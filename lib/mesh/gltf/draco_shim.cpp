#include "mesh/gltf/draco_shim.h"

#ifdef NMTI_HAVE_DRACO

#include <draco/compression/decode.h>

namespace
{

template <typename T>
bool convert(const draco::PointAttribute &attribute, size_t count, size_t stride, uint8_t *values)
{
    for (uint32_t v = 0; v < count; v++, values += stride) {
        draco::AttributeValueIndex index = attribute.mapped_index(draco::PointIndex(v));
        if (index.value() >= attribute.size() ||
            !attribute.ConvertValue(index, reinterpret_cast<T *>(values)))
            return false;
    }
    return true;
}

} // namespace

bool nmti_draco_decode(const uint8_t *data, size_t size, nmti_draco_mesh *mesh)
{
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        auto type = draco::Decoder::GetEncodedGeometryType(&buffer);
        auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!type.ok() || !result.ok())
            return false;
        draco::PointCloud *points = std::move(result).value().release();
        *mesh = {points, points->num_points(), 0};
        if (type.value() == draco::TRIANGULAR_MESH)
            mesh->triangle_count = static_cast<draco::Mesh *>(points)->num_faces();
        return true;
    } catch (const std::exception &) {
        return false;
    }
}

void nmti_draco_free(void *decoded)
{
    delete static_cast<draco::PointCloud *>(decoded);
}

bool nmti_draco_triangles(const nmti_draco_mesh *mesh, uint32_t *indices)
{
    const auto *points = static_cast<const draco::PointCloud *>(mesh->decoded);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        for (auto corner : static_cast<const draco::Mesh *>(points)->face(draco::FaceIndex(t))) {
            if (corner.value() >= mesh->vertex_count)
                return false;
            *indices++ = corner.value();
        }
    }
    return true;
}

bool nmti_draco_attribute(const nmti_draco_mesh *mesh, uint32_t id, size_t component, size_t width,
                          size_t stride, uint8_t *values)
{
    /* In the order of glTF's component types, which start at 5120. */
    static constexpr decltype(&convert<float>) converters[] = {
        convert<int8_t>,  convert<uint8_t>,  convert<int16_t>, convert<uint16_t>,
        convert<int32_t>, convert<uint32_t>, convert<float>};
    const draco::PointAttribute *attribute =
        static_cast<const draco::PointCloud *>(mesh->decoded)->GetAttributeByUniqueId(id);
    return attribute && attribute->num_components() == width &&
           converters[component - 5120](*attribute, mesh->vertex_count, stride, values);
}

#endif
