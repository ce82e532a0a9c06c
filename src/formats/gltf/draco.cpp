#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <new>

namespace {

ensue_status copy_attribute(ens_arena *arena, draco::PointAttribute *from, uint32_t vertex_count,
                            ens_draco_attribute *attribute) {
    const size_t width = from->num_components();
    float *values = static_cast<float *>(ens_alloc(arena, vertex_count, width * sizeof(float)));
    if (!values)
        return ENSUE_NO_MEMORY;
    from->set_normalized(false);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        const draco::AttributeValueIndex index = from->mapped_index(draco::PointIndex(vertex));
        if (index.value() >= from->size() || !from->ConvertValue(index, values + vertex * width))
            return ENSUE_BAD_INPUT;
    }
    *attribute = {from->unique_id(), static_cast<uint32_t>(width), values};
    return ENSUE_OK;
}

ensue_status decode(ens_arena *arena, const uint8_t *bytes, size_t size, ens_draco_mesh *mesh) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    draco::Decoder decoder;
    const auto result = decoder.DecodeMeshFromBuffer(&buffer);
    if (!result.ok() || result.value()->num_faces() > UINT32_MAX / 3)
        return ENSUE_BAD_INPUT;
    draco::Mesh &decoded = *result.value();
    mesh->vertex_count = decoded.num_points();
    mesh->index_count = 3 * decoded.num_faces();
    mesh->attribute_count = decoded.num_attributes();
    mesh->indices = ENS_NEW(arena, uint32_t, mesh->index_count);
    mesh->attributes = ENS_NEW(arena, ens_draco_attribute, mesh->attribute_count);
    if (!mesh->indices || !mesh->attributes)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->index_count; i++)
        mesh->indices[i] = decoded.face(draco::FaceIndex(i / 3))[i % 3].value();
    for (int i = 0; i < decoded.num_attributes(); i++)
        ENS_TRY(
            copy_attribute(arena, decoded.attribute(i), mesh->vertex_count, &mesh->attributes[i]));
    return ENSUE_OK;
}

// Counts became variable in length with different versions of each method.
bool read_count(draco::DecoderBuffer *buffer, bool is_varint, uint32_t *count) {
    return is_varint ? draco::DecodeVarint(count, buffer) : buffer->Decode(count);
}

ensue_status measure(const uint8_t *bytes, size_t size, size_t *claimed) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), size);
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        header.encoder_type != draco::TRIANGULAR_MESH)
        return ENSUE_BAD_INPUT;
    const int version = DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor);
    buffer.set_bitstream_version(version);
    draco::GeometryMetadata metadata;
    if (version >= DRACO_BITSTREAM_VERSION(1, 3) && (header.flags & METADATA_FLAG_MASK) &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return ENSUE_BAD_INPUT;
    const bool is_current = version >= DRACO_BITSTREAM_VERSION(2, 2);
    uint32_t faces = 0, points = 0, added = 0;
    bool is_whole;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
        is_whole =
            read_count(&buffer, is_current, &faces) && read_count(&buffer, is_current, &points);
    } else {
        const bool is_varint = version >= DRACO_BITSTREAM_VERSION(2, 0);
        uint8_t traversal;
        is_whole =
            buffer.Decode(&traversal) && (is_current || read_count(&buffer, is_varint, &added)) &&
            read_count(&buffer, is_varint, &points) && read_count(&buffer, is_varint, &faces);
    }
    *claimed = (size_t{faces} + points + added) * 3 * sizeof(float);
    return is_whole ? ENSUE_OK : ENSUE_BAD_INPUT;
}

template <typename Work> ensue_status catching(Work work) {
    try {
        return work();
    } catch (const std::bad_alloc &) {
        return ENSUE_NO_MEMORY;
    } catch (...) {
        return ENSUE_BAD_INPUT;
    }
}

} // namespace

ensue_status ens_draco_measure(const uint8_t *bytes, size_t size, size_t *claimed) {
    return catching([&] { return measure(bytes, size, claimed); });
}

ensue_status ens_draco_decode(ens_arena *arena, const uint8_t *bytes, size_t size,
                              ens_draco_mesh *mesh) {
    return catching([&] { return decode(arena, bytes, size, mesh); });
}
